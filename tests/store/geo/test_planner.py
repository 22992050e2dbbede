"""The rewritten query gives the rows that the query itself gives, with the same functions."""

import random
from collections import Counter

import pyoxigraph as ox
import pytest
import shapely
from hypothesis import given, settings
from hypothesis import strategies as st

from placeweave.store.geo.functions import FUNCTIONS, MEETING
from placeweave.store.geo.index import SpatialIndex, bounds
from placeweave.store.geo.planner import indexed
from placeweave.vocabulary import GEO, PREFIXES
from tests.querying import BASE, HEAD

EPSG = "http://www.opengis.net/def/crs/EPSG/0/"
ODD = [
    "", "POINT EMPTY", "not a shape", "POINT(370.002 50.002)", "POINT(179.9999 0)",
    f"<{EPSG}4326> POINT(50.002 10.003)",
    f"<{EPSG}32632> LINESTRING(571700 5539200, 572100 5539600)",
]  # fmt: skip


def shape(corners):
    return shapely.MultiPoint([(10 + x / 1000, 50 + y / 1000) for x, y in corners]).convex_hull.wkt


def literal(wkt):
    return f'"{wkt}"^^geo:wktLiteral'


@pytest.fixture(scope="module")
def city(tmp_path_factory):
    chance = random.Random(0)
    corners = [
        [(chance.randrange(9), chance.randrange(9)) for _ in range(1 + n % 3)] for n in range(30)
    ]
    store = ox.Store()
    for n, wkt in enumerate([*map(shape, corners), *ODD, shape(corners[0])]):
        thing = f':t{n} a :K{n % 4} ; rdfs:label "{n % 5}" ; geo:hasGeometry :g{n} .'
        thing += f" :g{n} geo:asWKT {literal(wkt)} ."
        extra = f":t{n} :likes :t{n // 2}, :t1 ; :spot {literal(wkt)[:-16]} ." if n % 3 else ""
        store.load(f"{HEAD} {thing} {extra} GRAPH :run{n % 2} {{ {thing} }}", ox.RdfFormat.TRIG)
    index = SpatialIndex.open(store, tmp_path_factory.mktemp("index"))

    def run(query):
        return store.query(query, prefixes=PREFIXES | {"": BASE}, custom_functions=FUNCTIONS)

    return run, lambda query: indexed(query, lambda: index, run)


def rows(solutions):
    return Counter(frozenset((v.value, row[v]) for v in solutions.variables) for row in solutions)


WKT = "geo:hasGeometry/geo:asWKT"
HELPED = [
    f"SELECT * {{ ?s a :K1 ; {WKT} ?w FILTER(TEST(?w, HERE)) }}",
    "SELECT * { FILTER(?l != '1' && TEST(HERE, $w)) ?s geo:hasGeometry [ geo:asWKT"
    " ?w ] ; rdfs:label ?l }",
    f"SELECT ?s ?o {{ ?s {WKT} ?w . ?s :likes _:b . FILTER(TEST(?w, HERE)) _:b a ?o }}",
    f"SELECT * {{ BIND(HERE AS ?h) ?s {WKT} ?w OPTIONAL {{ ?s :likes ?o }} FILTER(TEST(?w, ?h)) }}",
    f"SELECT * {{ VALUES ?h {{ HERE HERE 1 }} ?s {WKT} ?w MINUS {{ ?s a :K2 }}"
    f" FILTER(TEST(?w, ?h)) }}",
    f"SELECT * {{ :t2 {WKT} ?a . ?s {WKT} ?b FILTER(TEST(?a, ?b)) }}",
    f"SELECT * {{ ?x a :K0 ; rdfs:label ?l ; {WKT} ?a . ?y :likes+ ?z ; {WKT} ?b"
    f" FILTER(?l < '2') FILTER(TEST(?b, ?a)) }}",
    f"SELECT * {{ ?x a :K3 ; {WKT} ?a OPTIONAL {{ ?x :likes ?y }} ?y {WKT} ?b"
    f" FILTER(TEST(?a, ?b)) }}",
    f"SELECT * FROM :run1 {{ ?x a :K1 ; {WKT} ?a . ?y {WKT} ?b . ?u a :K3 FILTER(TEST(?a, ?b)) }}",
    f"SELECT (COUNT(*) AS ?n) {{ {{ SELECT ?s {{ ?s {WKT} ?w FILTER(TEST(?w, HERE))"
    f" }} }} UNION {{ ?s a :K0 }} }}",
    f"SELECT * {{ ?s {WKT} ?w FILTER(TEST(?w, geof:buffer(HERE, 100, uom:metre))) }}",
]  # fmt: skip
LEFT_ALONE = [
    f"SELECT * {{ ?s {WKT} ?w FILTER(!(TEST(?w, HERE))) }}",
    f"SELECT * {{ ?s {WKT} ?w FILTER(?s = :t1 || ?s != :t2 && TEST(?w, HERE)) }}",
    f"SELECT * {{ ?s {WKT} ?w FILTER(geof:distance(?w, HERE, uom:metre) > 200) }}",
    f"SELECT * {{ ?s {WKT} ?w FILTER(geof:sfDisjoint(?w, HERE)) }}",
    f"SELECT * {{ ?s :spot|{WKT} ?w FILTER(TEST(?w, HERE)) }}",
    f"SELECT * {{ ?s {WKT} ?a ; :likes/{WKT} ?b FILTER(TEST(?a, ?b)) }}",
    f"SELECT * {{ :t3 {WKT} ?a OPTIONAL {{ ?s {WKT} ?b FILTER(TEST(?a, ?b)) }} }}",
    f"SELECT * {{ ?s {WKT} ?b OPTIONAL {{ :t3 {WKT} ?a }} FILTER(TEST(?a, ?b)) }}",
    f"SELECT * {{ GRAPH ?g {{ ?s {WKT} ?w FILTER(TEST(?w, HERE)) }} }}",
    f"SELECT * {{ ?s {WKT} ?w BIND(COALESCE(?h, ?w) AS ?c) VALUES ?h {{ HERE }}"
    f" FILTER(TEST(?w, ?c)) }}",
]  # fmt: skip

places = st.lists(st.tuples(*[st.integers(-1, 9)] * 2), min_size=1, max_size=4).map(shape)
tests = st.sampled_from([f"geof:{name}" for name in MEETING]) | st.builds(
    str.format,
    st.sampled_from(["geof:distance(@, uom:metre) <= {}", "{} > geof:metricDistance(@)"]),
    st.integers(0, 400),
)


def filled(template, test, here):
    before, call, rest = template.partition("TEST(")
    depth, end = 1, 0
    while call and depth:
        depth += {"(": 1, ")": -1}.get(rest[end], 0)
        end += 1
    if call:
        test = test if "@" in test else f"{test}(@)"
        template = before + test.replace("@", rest[: end - 1]) + rest[end:]
    return template.replace("HERE", literal(here))


@pytest.mark.parametrize("template", HELPED + LEFT_ALONE)
@settings(max_examples=12)
@given(tests, places | st.sampled_from([*ODD, "POINT(-179.9999 0)"]))
def test_the_index_changes_no_row(city, template, test, here):
    run, rewrite = city
    query = filled(template, test, here)
    assert rows(run(rewrite(query))) == rows(run(query))


@pytest.mark.parametrize("template", HELPED + LEFT_ALONE)
def test_which_queries_use_the_index(city, template):
    run, rewrite = city
    query = filled(template, "geof:distance(@, uom:metre) < 150", shape([(4, 4)]))
    assert ("LATERAL" in rewrite(query)) == (template in HELPED)
    assert rows(run(rewrite(query))) == rows(run(query)) != Counter()


def test_a_distance_that_bind_names_is_found(city):
    run, rewrite = city
    query = f"""SELECT * {{ ?s {WKT} ?w
        BIND(geof:distance(?w, {literal(shape([(4, 4)]))}, uom:metre) AS ?d) FILTER(?d < 200) }}"""
    assert "LATERAL" in rewrite(query)
    assert rows(run(rewrite(query))) == rows(run(query)) != Counter()


def test_a_tree_of_many_leaves_finds_what_a_scan_finds(tmp_path):
    chance, store = random.Random(1), ox.Store()
    wkts = [
        shape([(x := chance.randrange(500), y := chance.randrange(500)), (x + 9, y + n % 30)])
        for n in range(2000)
    ]
    terms = list({ox.Literal(wkt, datatype=ox.NamedNode(GEO.wktLiteral)) for wkt in wkts})
    store.extend(ox.Quad(ox.BlankNode(), ox.NamedNode(GEO.asWKT), term) for term in terms)
    index = SpatialIndex.open(store, tmp_path)
    boxes = shapely.envelope(shapely.from_wkt([term.value for term in terms]))
    for window in bounds(terms[:40]):
        meets = shapely.intersects(boxes, shapely.box(*window).envelope.buffer(1e-9))
        assert set(index.terms(index.search(window))) == {
            str(t) for t, hit in zip(terms, meets, strict=True) if hit
        }
