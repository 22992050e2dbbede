import pytest
import rdflib
import shapely

from placeweave.store.engine import Dataset, Engine
from placeweave.store.messages import FormatError, LimitError, QueryError, RefusedError, Request
from tests.querying import BASE, EX, TOWN, cross_join, stored

SITES = """SELECT ?label ?year ?wkt { ?s a pw:HistoricSite ; rdfs:label ?label ;
    geo:hasGeometry/geo:asWKT ?wkt OPTIONAL { ?s pw:earliestYear ?year } } ORDER BY ?s"""


@pytest.fixture(scope="module")
def engine(tmp_path_factory):
    return Engine(stored(TOWN, tmp_path_factory.mktemp("town")).open())


def test_rows_hold_python_values(engine):
    assert engine.query(SITES).rows() == [
        {"label": "陈家祠", "year": None, "wkt": "POINT(10.01 50)"},
        {"label": 'The "Old" Mill', "year": 1805, "wkt": "POINT(10 50)"},
    ]


def test_frames_keep_years_whole(engine):
    result = engine.query(SITES)
    assert result.to_polars()["year"].to_list() == [None, 1805]
    assert str(result.to_pandas()["year"].dtype) == "Int64"
    frame = result.to_geopandas()
    assert (frame.geometry[1], frame.crs.to_epsg()) == (shapely.Point(10, 50), 4326)


def test_an_empty_answer_keeps_its_columns(engine):
    result = engine.query(SITES + " LIMIT 0")
    assert result.to_polars().columns == list(result.to_pandas()) == ["label", "year", "wkt"]
    assert result.to_geopandas().empty


def test_mixed_columns_lose_nothing(engine):
    frame = engine.query("SELECT * { VALUES (?a ?b) { (1 1) (2.5 'x') } }").to_polars()
    assert frame.to_dict(as_series=False) == {"a": [1.0, 2.5], "b": ["1", "x"]}


def test_a_graph_goes_to_rdflib(engine):
    graph = engine.query("CONSTRUCT WHERE { ?s pw:earliestYear ?y }").to_rdflib()
    assert [(s, o) for s, _, o in graph] == [(rdflib.URIRef(f"{BASE}mill"), rdflib.Literal(1805))]


def test_formats_that_do_not_fit_are_refused(engine):
    with pytest.raises(FormatError, match="csv"):
        engine.query(SITES).serialize("turtle")
    with pytest.raises(FormatError, match="turtle"):
        engine.serialized("DESCRIBE <mill>", "csv")
    with pytest.raises(FormatError, match="no such geometry"):
        engine.query("SELECT (1 AS ?x) {}").to_geopandas()


def test_a_run_is_seen_only_when_it_is_named(engine):
    scored = "{ ?s pw:score ?score }"
    assert not engine.query(f"ASK {scored}")
    assert engine.query(f"{EX} ASK FROM :run {scored}")
    assert engine.query(f"ASK {scored}", dataset=Dataset((f"{BASE}run",)))
    assert engine.query(f"ASK {{ GRAPH ?g {scored} }}")
    assert not engine.query(f"ASK {{ GRAPH ?g {scored} }}", dataset=Dataset((f"{BASE}run",)))


@pytest.mark.parametrize(
    ("query", "error", "message"),
    [
        ("SELECT * {\n ?s ?p }", QueryError, "line 2"),
        ("SELECT * { ?s wd:x ?o }", QueryError, 'prefix "wd:" is not declared'),
        ("SELECT (geof:bufer(1) AS ?x) {}", QueryError, "bufer"),
        ("SELECT ?s (COUNT(*) AS ?n) { ?s ?p ?o }", QueryError, "variable that is unbound"),
        ("SELEC * {}", QueryError, "has no SELECT"),
        ("DELETE WHERE { ?s ?p ?o }", RefusedError, "Updates are refused"),
        (f"ASK {{ FILTER({'SUBSTR(' * 25}'a'{', 1)' * 25}) }}", LimitError, "over 20 calls"),
    ],
)
def test_bad_queries_get_a_reason(engine, query, error, message):
    with pytest.raises(error, match=message):
        engine.query(query)


def test_calls_that_parse_quickly_may_nest_deeply(engine):
    assert engine.query(f"ASK {{ FILTER({'SUBSTR(' * 25}'a'{', 1, 1)' * 25}) }}")


@pytest.mark.parametrize("form", ["SELECT *", "CONSTRUCT { [] a ?v0 }"])
def test_an_answer_over_the_limit_is_an_error(engine, form):
    with pytest.raises(LimitError, match="over the limit of 1 MB"):
        engine.backend(Request(f"{form} {{ {cross_join(9)} }}", max_bytes=2**20))
