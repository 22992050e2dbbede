import pytest
import shapely

from placeweave import sources
from placeweave.errors import InputError
from placeweave.project.tables import TableSettings

EXTRACT = """<osm version="0.6">
<node id="1" lon="1" lat="1"/><node id="2" lon="2" lat="1"/><node id="3" lon="2" lat="2"/>
<way id="10"><nd ref="1"/><nd ref="2"/><nd ref="3"/><nd ref="1"/>
  <tag k="building" v="yes"/><tag k="height" v="100 ft"/><tag k="building:levels" v="many"/>
  <tag k="shop" v="second_hand;books"/><tag k="name" v="Whole"/><tag k="historic" v="no"/></way>
<way id="11"><nd ref="1"/><nd ref="2"/><nd ref="99"/><nd ref="1"/>
  <tag k="building" v="yes"/><tag k="heritage" v="2"/><tag k="name" v="Cut"/>
  <tag k="wikipedia" v="en:Old Mill?"/><tag k="wikidata" v="none"/></way>
</osm>"""


def layer(path, name):
    return sources.load(TableSettings(file=str(path), layer=name))


def test_a_cut_outline_leaves_a_place_but_no_footprint(write, caplog):
    caplog.set_level("INFO", "placeweave")
    path = write(EXTRACT, "town.osm")
    assert layer(path, "footprints").frame.rows() == [("way-10", None, "30.48", 1)]
    assert "such as way-11, are broken or cut" in caplog.text
    historic = layer(path, "historic-buildings")
    assert historic.frame.select("name", "wikidata", "wikipedia").rows() == [
        ("Cut", None, "https://en.wikipedia.org/wiki/Old_Mill%3F")
    ]
    assert historic.geometries[0].bounds == (1, 1, 2, 1)


def test_a_shop_becomes_a_point_with_two_categories(write):
    pois = layer(write(EXTRACT, "town.osm"), "pois")
    assert pois.frame.select("category", "subcategory").rows() == [("shop", "second hand")]
    assert pois.geometries[0].geom_type == "Point"


def test_an_empty_layer_has_its_columns(write):
    sites = layer(write(EXTRACT, "town.osm"), "historic-sites")
    assert (len(sites), sites.find("architect")) == (0, "architect")


def test_a_wrong_layer_or_file_is_explained(write):
    with pytest.raises(InputError, match='Did you mean "pois"'):
        layer(write(EXTRACT, "town.osm"), "poi")
    with pytest.raises(InputError, match="cannot be read as OpenStreetMap data"):
        layer(write("<html>", "town.osm.pbf"), "pois")


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
def test_helsinki_has_the_footprints_that_gdal_assembles(helsinki):
    import pyogrio

    ours = layer(helsinki, "footprints")
    gdal = pyogrio.read_dataframe(
        helsinki, layer="multipolygons", where="building IS NOT NULL", on_invalid="ignore"
    )
    ids = ("relation-" + gdal["osm_id"]).fillna("way-" + gdal["osm_way_id"])
    theirs = dict(zip(ids, gdal.geometry, strict=True))
    pairs = [
        (shape, theirs[id])
        for id, shape in zip(ours.frame["id"], ours.geometries, strict=True)
        if id in theirs
    ]
    assert len(pairs) > 0.95 * len(ours) > 400
    assert all(shapely.equals(*pair) for pair in pairs)
