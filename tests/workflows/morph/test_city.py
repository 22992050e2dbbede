import numpy as np
import pytest
import shapely
from shapely import affinity

from placeweave.errors import InputError
from placeweave.project.morphology import FootprintSettings, GapSettings
from placeweave.workflows.morph.city import read_city
from tests.workflows.morph.layers import CRS, ORIGIN, save

X, Y = ORIGIN
THREE = shapely.box(X + np.array([0, 30, 60]), Y, X + np.array([20, 50, 80]), Y + 10)


def read(path, **settings):
    return read_city(FootprintSettings(file=str(path), **settings))


@pytest.mark.parametrize("crs", ["EPSG:4326", "EPSG:3857", "EPSG:3035"])
def test_any_coordinate_system_gives_true_metres(tmp_path, crs):
    city = read(save(tmp_path / "b.gpkg", THREE, crs, Levels=[1, 2, 3]))
    assert city.projection.crs == CRS
    assert shapely.area(city.footprints.shapes) == pytest.approx([200] * 3, rel=1e-4)
    assert city.footprints.floors.tolist() == [1, 2, 3]


def test_floors_come_first_then_heights_then_neighbours(tmp_path):
    path = save(tmp_path / "b.gpkg", THREE, n=[4, None, 0], feet=[990, 61, -9999])
    city = read(path, floors="n", height="feet", floor_height=10)
    assert (city.footprints.floors.tolist(), city.estimated_floors) == ([4, 6, 5], 1)


def test_a_crossed_outline_is_repaired_and_what_has_no_area_is_left_out(tmp_path):
    bow_tie = shapely.Polygon([(X, Y), (X + 10, Y + 10), (X + 10, Y), (X, Y + 10)])
    shapes = [bow_tie, shapely.Point(X, Y), None]
    city = read(save(tmp_path / "b.gpkg", shapes, floors=[1, 2, 3]))
    assert shapely.area(city.footprints.shapes).sum() == pytest.approx(50)


def test_each_part_of_a_multipolygon_is_a_building(tmp_path):
    rows = read(save(tmp_path / "rows.gpkg", THREE, floors=[2, 2, 5]))
    shapes = [shapely.multipolygons(THREE[:2]), THREE[2]]
    parts = read(save(tmp_path / "parts.gpkg", shapes, floors=[2, 5]))
    assert parts.footprints.digest == rows.footprints.digest


def test_a_point_with_a_margin_masks_a_square(tmp_path):
    gaps = GapSettings(file=str(save(tmp_path / "g.gpkg", [shapely.Point(X, Y)])), margin=50)
    settings = FootprintSettings(file=str(save(tmp_path / "b.gpkg", THREE, floors=[1, 2, 3])))
    assert shapely.area(read_city(settings, gaps=gaps).footprints.gaps) == pytest.approx([10_000])


@pytest.mark.parametrize(
    ("shapes", "columns", "message"),
    [
        (THREE, {"h": [1, 2, 3]}, "--floors or --height.*It has: .*h"),
        (THREE, {"floors": ["2", "tall", "3"]}, '2, column "floors": "tall" is not a number'),
        (THREE, {"floors": [0, 0, 0]}, "has no number above zero"),
        (shapely.centroid(THREE), {"floors": [1, 2, 3]}, "has no polygons"),
        ([*THREE[:2], affinity.translate(THREE[2], 0, 4e5)], {"floors": [1] * 3}, r"3 lies \d+ km"),
    ],
)
def test_footprints_that_cannot_be_used_are_named(tmp_path, shapes, columns, message):
    with pytest.raises(InputError, match=message):
        read(save(tmp_path / "b.gpkg", shapes, **columns))
