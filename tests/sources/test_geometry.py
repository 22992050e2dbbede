import pytest

from placeweave.errors import InputError
from placeweave.sources import locate

NEW_YORK = (-74.3, 40.4, -73.6, 41.0)


@pytest.mark.parametrize(
    ("cells", "crs"),
    [
        ("-73.985;40.75", None),
        ("-73,985;40,75", "EPSG:4326"),
        ("73°59′06″W;40°45'N", "WGS 84"),
        ("-73.985°;N 40.75", None),
        ("-8.235.972,53;4.975.538,70", 3857),
    ],
)
def test_points_in_any_notation(load, cells, crs):
    point = load(f"x;y\n{cells}\n", x="x", y="y", crs=crs).geometries[0]
    assert (point.x, point.y) == pytest.approx((-73.985, 40.75), abs=1e-4)


def test_a_grid_whose_x_is_the_northing_is_refused_unless_an_area_says_so(load):
    warsaw = "X,Y\n5790200,7501050\n"
    with pytest.raises(InputError, match="look swapped"):
        load(warsaw, x="X", y="Y", crs=2178)
    table = load(warsaw, x="Y", y="X", crs=2178)
    assert table.geometries[0].x == pytest.approx(21.015, abs=1e-3)
    assert locate(table, x="X", y="Y", crs="EPSG:2178", area=(-15, 63, -14, 64))[0].x < 0


def test_only_an_edge_across_the_antimeridian_is_refused(load):
    islands = "MULTILINESTRING ((179 1, 179.5 1), (-179 1, -179.5 1))"
    assert load(f"id;shape\n1;{islands}\n", wkt="shape").geometries[0].length == 1
    with pytest.raises(InputError, match="row 2: its geometry crosses the 180th"):
        load("id;shape\n1;LINESTRING (179.9 1, -179.9 1)\n", wkt="shape")


def test_rows_without_a_position_are_kept_and_named(load, caplog):
    table = load("id,x,y\n1,,\n2,0,0\n3,5,\n4,0,51.5\n", x="x", y="y")
    assert [point and point.wkt for point in table.geometries] == [None] * 3 + ["POINT (0 51.5)"]
    assert "0, 0, taken as no position (3)" in caplog.text
    assert "only one coordinate, so no position (4)" in caplog.text


def test_a_second_pair_of_columns_gives_more_points(load):
    table = load("x,y,to x,to y\n1,2,3,4\n", x="x", y="y")
    assert locate(table, x="To X", y="To Y")[0].wkt == "POINT (3 4)"


def test_outlines_are_closed_repaired_and_flattened(load, caplog):
    shapes = [
        "POLYGON ((1 1, 3 3, 3 1, 1 3, 1 1))",
        "POLYGON ((1 1, 2 1, 2 2, 1 2))",
        "Point Z(1 2 3)",
        "POINT EMPTY",
    ]
    table = load("id;shape\n" + "".join(f"1;{shape}\n" for shape in shapes), wkt="shape")
    bow_tie, square, point, empty = table.geometries
    assert bow_tie.is_valid
    assert (bow_tie.area, square.area, point.wkt, empty) == (2, 1, "POINT (1 2)", None)
    assert "invalid outline, now repaired (2)" in caplog.text


@pytest.mark.parametrize(
    ("rows", "settings", "message"),
    [
        ("23.1,113.2", {}, "row 2: x = 23.1, y = 113.2 look swapped"),
        ("40.7,-74", {"area": NEW_YORK}, "row 2: .* look swapped"),
        ("988000,212000\n988001,212001", {}, r"row 2 \(and 1 more\).* not degrees. Set crs"),
        ("-74,40.7", {"crs": 2263}, "look like degrees"),
        ("1,1\n2,2\n-740,40.7", {}, "row 4: .* not a longitude and latitude"),
        ("1,1", {"crs": "Mars"}, 'sites.csv: "Mars" is not a known coordinate system'),
        ("1e30,1e30", {"crs": 32649}, "outside its coordinate system"),
        ("1,north", {}, 'row 2, column "y": "north" is not a number'),
    ],
)
def test_wrong_coordinates_are_refused_with_their_cause(load, rows, settings, message):
    with pytest.raises(InputError, match=message):
        load(f"x,y\n{rows}\n", x="x", y="y", **settings)


def test_swapped_columns_are_known_by_their_names(load):
    with pytest.raises(InputError, match='Set x = "Longitude"'):
        load("Latitude,Longitude\n40,-74\n", x="latitude", y="longitude")


def test_a_few_swapped_rows_are_named(load, caplog):
    load("x,y\n-74,40.7\n40.7,-74\n-74,40.8\n", x="x", y="y", area=NEW_YORK)
    assert "look swapped (3)" in caplog.text


def test_broken_wkt_is_named(load):
    with pytest.raises(InputError, match=r'row 2, column "shape": "POINT .1" is not a geometry'):
        load("id,shape\n1,POINT (1\n", wkt="shape")
