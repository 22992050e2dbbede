import geopandas
import polars as pl
import pytest
from shapely import Point, box

from placeweave.errors import InputError
from placeweave.workflows.link.sheet import link_sheet, reviewing_sheet
from tests.workflows.link.names import AUTHORITY, ZEBULON, decide

NORTH, SOUTH = Point(10.81, 54.1), Point(8.15, 49.35)


def layer(path, shapes, crs=4326, name=None, **columns):
    frame = geopandas.GeoDataFrame({"name": name, **columns}, geometry=shapes, crs=4326)
    frame.to_crs(crs).to_file(path)
    return path


@pytest.fixture
def gazetteer(tmp_path):
    return layer(tmp_path / "g.gpkg", [NORTH, SOUTH], 25832, ["Neustadt"] * 2, id=["x:n", "x:s"])


def results(path):
    return pl.read_csv(path).select("status", "match_id").rows()


@pytest.mark.parametrize("file", ["towns.gpkg", "towns.geojson", "towns.shp"])
def test_geometry_tells_namesakes_apart_in_link_and_in_review(tmp_path, gazetteer, file):
    shapes = [SOUTH.buffer(0.01), NORTH.buffer(0.01), None]
    towns = layer(tmp_path / file, shapes, 3035, ["Neustadt", "Neustadt", "Altdorf"])
    link_sheet(towns, gazetteer, out := tmp_path / "out.csv")
    expected = [("accepted", "x:s"), ("accepted", "x:n"), ("absent", None)]
    assert results(out) == expected
    assert pl.read_csv(out)["latitude"][0] == pytest.approx(SOUTH.y, abs=0.01)

    with reviewing_sheet(out) as worklist:
        decide(worklist, "Neustadt", "none")
    expected[0] = ("absent", None)
    assert results(out) == expected
    link_sheet(towns, gazetteer, out)
    assert results(out) == expected


def test_of_two_namesakes_in_one_street_the_nearer_comes_first(tmp_path):
    here, next_door = Point(25, 60), Point(25, 60.0005)
    both = layer(tmp_path / "g.gpkg", [next_door, here], name=["Kiosk"] * 2, id=["x:1", "x:2"])
    sheet = layer(tmp_path / "kiosks.gpkg", [here], name=["Kiosk"])
    (found,) = link_sheet(sheet, both, tmp_path / "out.csv")
    assert [each.evidence[-1].words for each in found.candidates] == ["0 m apart", "56 m apart"]


def test_a_distant_point_counts_against_an_area_only_outside_it(tmp_path, gazetteer):
    areas = [box(7, 49.2, 12, 52), box(20, 40, 25, 43)]
    sheet = layer(tmp_path / "areas.gpkg", areas, name=["Neustadt"] * 2)
    around, elsewhere = link_sheet(sheet, gazetteer, tmp_path / "out.csv")
    assert around.best.record.id == "x:s"
    assert around.best.evidence[-1].weight == 0
    assert elsewhere.status == "absent"


@pytest.mark.parametrize(
    ("columns", "options"),
    [
        ({"name": ["Old Mill"], "Architect": ["Z. Quillfeather"]}, {"name": "Architect"}),
        ({"title": ["Old Mill"], "she_ji_zhe": ["Z. Quillfeather"]}, {"name": "she_ji_zhe"}),
        ({"name": ["Z. Quillfeather"], "born": ["1850"]}, {}),
        ({"name": ["Z. Quillfeather"]}, {"kind": "person"}),
    ],
)
def test_a_position_does_not_make_a_place_of_a_person(tmp_path, columns, options):
    (authority := tmp_path / "people.csv").write_text(AUTHORITY)
    sheet = layer(tmp_path / "works.gpkg", [NORTH], **columns)
    (found,) = link_sheet(sheet, authority, tmp_path / "out.csv", **options)
    assert (found.query.point, found.best.record.id) == (None, ZEBULON)


def test_the_coordinates_of_a_building_are_not_its_architects(tmp_path):
    (authority := tmp_path / "people.csv").write_text(AUTHORITY)
    sheet = tmp_path / "works.csv"
    sheet.write_text("Name,Architect,Borough,Lat,Lon\nMill,Zebulon Quillfeather,East,60,25\n")
    (found,) = link_sheet(sheet, authority, tmp_path / "out.csv", name="Architect")
    assert (found.status, found.query.places) == ("accepted", ())


def test_a_monuments_other_name_and_id_are_not_its_sculptors(tmp_path):
    (authority := tmp_path / "people.csv").write_text(AUTHORITY)
    sheet = tmp_path / "works.csv"
    sheet.write_text(
        "name,alt_name,end_date,wikidata,artist_name,born\n"
        "The Poet,Zebulon Quillfeather,1990,Q1,Ottilie Marblewright,\n"
        "The Mill,,1990,Q2,Zebulon Quillfeather,1850\n"
    )
    statue, mill = link_sheet(sheet, authority, tmp_path / "out.csv", name="artist_name")
    assert (statue.status, mill.status) == ("absent", "accepted")
    assert not mill.query.identifiers
    assert not mill.query.death
    assert mill.query.birth


def test_a_layer_that_has_lost_its_coordinate_system_is_linked_by_name(tmp_path, gazetteer, caplog):
    towns = layer(tmp_path / "towns.shp", [NORTH], 3035, ["Neustadt"])
    towns.with_suffix(".prj").unlink()
    (found,) = link_sheet(towns, gazetteer, tmp_path / "out.csv")
    assert found.status == "review"
    assert "its geometry is not used" in caplog.text


def test_one_of_several_layers(cli, tmp_path, gazetteer):
    both, out = tmp_path / "both.gpkg", tmp_path / "out.csv"
    for name, shape in {"north": NORTH, "south": SOUTH}.items():
        frame = geopandas.GeoDataFrame({"name": ["Neustadt"]}, geometry=[shape], crs=4326)
        frame.to_file(both, layer=name)
    cli("link", both, "--layer", "south", "--authority", gazetteer, "-o", out)
    assert results(out) == [("accepted", "x:s")]
    with pytest.raises(InputError, match="several layers"):
        link_sheet(out, both, out)
