import math
from xml.etree import ElementTree

import pyoxigraph as ox
import pytest
import shapely
from hypothesis import given
from hypothesis import strategies as st
from pyproj import Transformer

from placeweave.store.engine import Engine
from placeweave.store.geo import literals, measures
from placeweave.vocabulary import GEO, XSD
from tests.querying import stored

EPSG = "http://www.opengis.net/def/crs/EPSG/0/"
BLOCK = "POLYGON((10 50, 10.01 50, 10.01 50.01, 10 50.01, 10 50))"
GML = 'xmlns="http://www.opengis.net/gml/3.2"'
NESTED = "GEOMETRYCOLLECTION(" * 50_000 + "POINT(1 2)" + ")" * 50_000


@pytest.fixture(scope="module")
def value(tmp_path_factory):
    engine = Engine(stored("", tmp_path_factory.mktemp("empty")).open())

    def evaluate(expression, **geometries):
        wkt = ox.NamedNode(GEO.wktLiteral)
        terms = {name: ox.Literal(text, datatype=wkt) for name, text in geometries.items()}
        return engine.query(f"SELECT ({expression} AS ?x) {{}}", terms).rows()[0]["x"]

    return evaluate


def test_each_crs_has_its_own_axis_order(value):
    for point in (f"<{EPSG}4326> POINT(50.005 10.005)", f"<{EPSG}32632> POINT(572000 5539700)"):
        assert value("geof:sfWithin(?a, ?b)", a=point, b=BLOCK) is True
    assert value("geof:sfWithin(?a, ?b)", a=f"<{EPSG}4326> POINT(10.005 50.005)", b=BLOCK) is False


def test_a_result_is_in_the_first_arguments_crs(value):
    text = value("geof:buffer(?a, 100, uom:metre)", a=f"<{EPSG}32632> POINT(500000 5500000)")
    crs, _, wkt = text.partition(" ")
    assert crs == f"<{EPSG}32632>"
    assert shapely.from_wkt(wkt).bounds == pytest.approx(
        (499900, 5499900, 500100, 5500100), abs=0.1
    )


def test_measures_are_metric(value):
    assert value("geof:distance(?a, ?b, uom:metre)", a="POINT(0 0)", b="POINT(1 0)") == (
        pytest.approx(6_378_137 * math.pi / 180)
    )
    assert value("geof:metricArea(geof:metricBuffer(?a, 300))", a="POINT(10 60)") == (
        pytest.approx(math.pi * 300**2, rel=0.002)
    )
    assert value("geof:metricDistance(?a, ?b)", a="POINT(10.005 50.005)", b=BLOCK) == 0


def test_a_hole_counts_against_area_and_towards_perimeter(value):
    hole = shapely.box(10.002, 50.002, 10.004, 50.004)
    holed = shapely.Polygon(shapely.from_wkt(BLOCK).exterior, [hole.exterior]).wkt
    assert value("geof:metricArea(?a) / geof:metricArea(?b)", a=holed, b=BLOCK) == (
        pytest.approx(0.96, rel=1e-4)
    )
    assert value("geof:metricPerimeter(?a) / geof:metricPerimeter(?b)", a=holed, b=BLOCK) == (
        pytest.approx(1.2, rel=1e-4)
    )


@pytest.mark.parametrize(
    "text", ["POINT(1)", "<urn:x:mars> POINT(1 2)", "POINT EMPTY", NESTED], ids=lambda it: it[:20]
)
def test_what_has_no_place_has_no_distance(value, text):
    assert value("geof:distance(?a, ?b, uom:metre)", a=text, b=BLOCK) is None


offsets = st.lists(st.tuples(*[st.integers(-200, 200)] * 2), min_size=1, max_size=4, unique=True)


@given(st.integers(-70, 70), offsets, offsets)
def test_distance_agrees_with_a_local_projection(latitude, first, second):
    shapes = [
        shapely.MultiPoint([(20 + x / 1e4, latitude + y / 1e4) for x, y in points]).convex_hull
        for points in (first, second)
    ]
    plane = f"+proj=tmerc +lat_0={latitude} +lon_0=20 +ellps=WGS84"
    project = Transformer.from_pipeline(plane).transform
    flat = shapely.transform(shapely.segmentize(shapes, 1e-3), project, interleaved=False)
    assert measures.distance(*shapes) == pytest.approx(
        flat[0].distance(flat[1]), rel=1e-4, abs=0.02
    )


@pytest.mark.parametrize(
    ("gml", "wkt"),
    [
        (
            f'<Point {GML} srsName="urn:ogc:def:crs:EPSG::4326"><pos>50 10</pos></Point>',
            "POINT(10 50)",
        ),
        (
            f'<LineString {GML}><posList srsDimension="3">1 2 9 3 4 9</posList></LineString>',
            "LINESTRING(1 2, 3 4)",
        ),
        (
            f"<MultiPoint {GML}><pointMember><Point><coordinates>1,2</coordinates></Point>"
            "</pointMember></MultiPoint>",
            "MULTIPOINT(1 2)",
        ),
    ],
)
def test_gml(gml, wkt):
    assert literals.read(gml, GEO.gmlLiteral).shape == shapely.from_wkt(wkt)


def _expected(path):
    """Oxigraph's parser refuses the CDATA that these files hold."""
    plain = ElementTree.tostring(ElementTree.parse(path).getroot())
    return [
        {v.value: row[v] for v in rows.variables}
        for rows in [ox.parse_query_results(plain, ox.QueryResultsFormat.XML)]
        for row in rows
    ]


def _same(ours, theirs):
    if not (isinstance(ours, ox.Literal) and isinstance(theirs, ox.Literal)):
        return ours == theirs
    if theirs.datatype.value in (GEO.wktLiteral, GEO.gmlLiteral):
        one, other = literals.shapes(
            *zip(*[(it.value, it.datatype.value) for it in (ours, theirs)], strict=True)
        )
        return other is not None and shapely.equals(one, other)
    if theirs.datatype.value == XSD.double:
        return math.isclose(float(ours.value), float(theirs.value), rel_tol=1e-6)
    return (
        ours.value.strip() == {"1": "true", "0": "false"}.get(theirs.value, theirs.value.strip())
        or ours == theirs
    )


def _matches(rows, expected):
    return len(rows) == len(expected) and all(
        _same(row.get(name), term)
        for row, other in zip(rows, expected, strict=True)
        for name, term in other.items()
    )


def test_the_geosparql_benchmark(shared, tmp_path):
    suite = shared / "suites" / "geosparql-benchmark"
    data = ox.serialize(
        ox.parse(path=suite / "gsb_dataset" / "dataset.rdf"), format=ox.RdfFormat.TRIG
    )
    engine = Engine(stored(data.decode(), tmp_path).open())
    queries = sorted((suite / "gsb_queries").glob("query-r*.rq"))
    failed = []
    for query in queries:
        answers = suite / "gsb_answers"
        files = [*answers.glob(f"{query.stem}.srx"), *answers.glob(f"{query.stem}-alternative-*")]
        rows = engine.query(query.read_text()).terms()
        if not any(_matches(rows, _expected(file)) for file in files):
            failed.append(query.stem.removeprefix("query-"))
    assert len(queries) == 206
    assert len(queries) - len(failed) >= 165, failed
