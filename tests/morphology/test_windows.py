from dataclasses import replace

import numpy as np
import pytest
import shapely

from placeweave.morphology.footprints import Footprints
from placeweave.morphology.lattice import Windows
from placeweave.morphology.windows import blocks, draw, select
from placeweave.project.morphology import WindowSettings
from tests.morphology.towns import SMALL_PICTURES, boxes, irregular_town, town


def test_filters_agree_with_clipping_each_window():
    city = town(900)
    city.floors[40] = 41
    city = replace(city, gaps=np.array([shapely.box(700, 700, 720, 720)]))
    every = Windows.over(city.bounds, size=300, stride=100)
    outlines = boxes(every)

    def area_of(shape):
        return shapely.area(shapely.intersection(outlines, shape))

    built, gap = area_of(shapely.union_all(city.shapes)), area_of(city.gaps[0]) > 0
    sparse, tall = ~gap & (built > 0) & (built < 9000), ~gap & (area_of(city.shapes[40]) > 0)
    selection = select(city, SMALL_PICTURES)
    assert selection.removed == {
        "missing data": gap.sum(),
        "coverage under 0.1": sparse.sum(),
        "over 40 floors": (tall & ~sparse).sum(),
    }
    assert all(selection.removed.values())
    kept = every.corners[(built >= 9000) & ~gap & ~tall]
    assert sorted(selection.windows.corners.tolist()) == sorted(kept.tolist())


def test_grey_is_floors_with_north_up_and_the_tallest_on_top():
    shapes = shapely.box([0, 0, 200], [200, 150, 0], [50, 150, 300], [300, 300, 100])
    window = Windows(300, 50, np.array([0]), np.array([0]))
    (picture,) = draw(Footprints(shapes, np.array([40.0, 4, 1])), window, WindowSettings())
    assert picture.shape == (512, 512)
    assert [picture[at] for at in [(5, 5), (200, 200), (500, 500), (500, 5)]] == [255, 26, 6, 0]


@pytest.mark.parametrize("stride", [50, 130])
def test_windows_cut_from_blocks_equal_windows_tested_pixel_by_pixel(stride):
    city, settings = irregular_town(720), WindowSettings(pixels=64, stride=stride, min_coverage=0)
    city = replace(city, shapes=shapely.transform(city.shapes, lambda xy: xy + 1500))
    windows = select(city, settings).windows[::9]
    assert len(list(blocks(windows))) > 1
    metres, steps = 300 / 64, np.arange(64) + 0.5
    for corner, picture in zip(windows.corners, draw(city, windows, settings), strict=True):
        x, y = np.rint(corner / metres)
        centres = shapely.points(*np.meshgrid((x + steps) * metres, (y + steps[::-1]) * metres))
        pixel, building = city.tree.query(centres.ravel(), "within")
        expected = np.zeros(64 * 64)
        expected[pixel] = np.rint(city.floors[building] / 40 * 255)
        assert np.array_equal(picture.ravel(), expected)
