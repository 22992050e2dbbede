import geopandas
import momepy
import numpy as np
import pytest
import shapely
from shapely import affinity

from placeweave.morphology.footprints import Footprints
from placeweave.morphology.lattice import Windows
from placeweave.morphology.metrics import NAMES, measure
from tests.morphology.towns import boxes, irregular_town, square_of_windows

WINDOW = Windows(100, 100, np.array([0]), np.array([0]))


def measured(shapes, floors):
    (row,) = measure(Footprints(np.array(shapes), np.array(floors, float)), WINDOW)
    return dict(zip(NAMES, row, strict=True))


def test_every_metric_on_a_worked_case():
    # Two attached squares of 2 and 12 floors, and a slab of 4 floors, 30 m north of them.
    shapes = shapely.box([10, 20, 10], [10, 10, 50], [20, 30, 50], [20, 20, 60])
    expected = {
        "coverage_ratio": 0.06,
        "building_density": 3,
        "floor_area_ratio": 0.3,
        "open_space_ratio": 9400 / 3000,
        "mean_floors": 5,
        "floor_deviation": np.sqrt((9 + 49 + 4 * 1) / 6),
        "high_rise_share": 1 / 6,
        "mean_footprint_area": 200,
        "footprint_area_variation": np.sqrt(20_000) / 200,
        "square_compactness": (1 + 1 + 0.64) / 3,
        "convexity": 1,
        "elongation": (1 + 1 + 0.25) / 3,
        "mean_volume": 3000,
        "slenderness": (0.6 + 3.6 + 0.6) / 3,
        "form_factor": (340 / 600 ** (2 / 3) + 1540 / 3600 ** (2 / 3) + 1600 / 4800 ** (2 / 3)) / 3,
        "mean_gap": 10,
        "attached_share": 2 / 3,
        "orientation_order": 1,
        "dispersion": np.sqrt(np.var([15, 25, 30]) + np.var([15, 15, 55])) / 100,
        "floor_contrast": (10 + 10 + 8) / 3,
        "frontal_area_index": (40 * 6 + 40 * 36 + 100 * 12) / np.pi / 10_000,
        "mass_offset": np.hypot(81_000 / 3000 - 50, 109_000 / 3000 - 50) / 100,
    }
    assert measured(shapes, [2, 12, 4]) == pytest.approx(expected)


def test_two_grids_at_45_degrees_have_no_order():
    shapes = [shapely.box(10, 10, 30, 20), affinity.rotate(shapely.box(60, 60, 80, 70), 45)]
    assert measured(shapes, [1, 1])["orientation_order"] == pytest.approx(0, abs=1e-9)


def test_a_window_without_a_centroid_has_area_but_no_buildings():
    found = measured([shapely.box(50, 0, 400, 100)], [2])
    assert (found["coverage_ratio"], found["building_density"]) == (0.5, 0)
    assert np.isnan(found["mean_footprint_area"])


def test_metrics_agree_with_momepy_window_by_window():
    city, windows = irregular_town(600), square_of_windows(3, stride=130)
    frame = geopandas.GeoDataFrame({"floors": city.floors}, geometry=city.shapes)
    for outline, row in zip(boxes(windows), measure(city, windows), strict=True):
        cut, whole = frame.clip(outline), frame[frame.centroid.within(outline)]
        heights = whole.floors * 3
        expected = {
            "coverage_ratio": cut.area.sum() / outline.area,
            "floor_area_ratio": momepy.floor_area(cut.area, cut.floors * 3).sum() / outline.area,
            "square_compactness": momepy.square_compactness(whole).mean(),
            "convexity": momepy.convexity(whole).mean(),
            "elongation": momepy.elongation(whole).mean(),
            "mean_volume": momepy.volume(whole.area, heights).mean(),
            "form_factor": momepy.form_factor(whole, heights).mean(),
        }
        assert {name: row[NAMES.index(name)] for name in expected} == pytest.approx(expected)
