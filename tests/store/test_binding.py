from datetime import date

import pyoxigraph as ox
import pytest
import shapely
from hypothesis import given
from hypothesis import strategies as st

from placeweave.store.binding import bind
from placeweave.store.engine import IRI, Engine
from placeweave.store.messages import QueryError
from tests.querying import BASE, EX, TOWN, stored

MILL, HALL = f"{BASE}mill", f"{BASE}hall"


@pytest.fixture(scope="module")
def engine(tmp_path_factory):
    return Engine(stored(TOWN, tmp_path_factory.mktemp("town")).open())


def test_a_value_with_a_quote_is_bound_inside_optional(engine):
    query = """SELECT ?site ?person { ?site a pw:HistoricSite
        OPTIONAL { ?site pw:associatedWith ?person . ?person rdfs:label ?name } } ORDER BY ?site"""
    assert engine.query(query, {"name": 'Bo "the Builder"'}).rows() == [
        {"site": HALL, "person": f"{BASE}bo"},
        {"site": MILL, "person": None},
    ]


@given(st.text() | st.text("\"'\\{}#<>?$ux0\n\r"))
def test_any_text_gives_what_oxigraph_gives_by_substitution(text):
    query = "SELECT ?x (STRLEN(?x) AS ?n) { FILTER(BOUND($x)) }"
    (ours,) = ox.Store().query(bind(query, {"x": text}))
    assert (ours["x"], int(ours["n"].value)) == (ox.Literal(text), len(text))


def test_names_in_strings_comments_and_iris_are_left_alone(engine):
    query = "SELECT ('?x' AS ?a) (<?x> AS ?b) ('''\n'?x''' AS ?c) (?x AS ?d) {} # ?x }"
    assert engine.query(query, {"x": 1}).rows() == [
        {"a": "?x", "b": f"{BASE}?x", "c": "\n'?x", "d": 1}
    ]


def test_comparisons_without_spaces_are_not_an_iri(engine):
    assert engine.query("ASK { FILTER(1<?x&&?x>0) }", {"x": 2})


def test_a_value_is_grouped_ordered_and_selected_through_a_subquery(engine):
    query = """SELECT ?site (COUNT(?p) AS ?n) { { SELECT ?site ?p { ?site ?p [] } } }
        GROUP BY ?site ORDER BY ?site"""
    assert engine.query(query, {"site": IRI(MILL)}).rows() == [{"site": MILL, "n": 5}]


@pytest.mark.parametrize(("site", "undated"), [(MILL, False), (HALL, True)])
def test_minus_still_removes_a_bound_subject(engine, site, undated):
    query = "ASK { ?site a pw:HistoricSite MINUS { ?site pw:earliestYear ?year } }"
    assert bool(engine.query(query, {"site": IRI(site)})) == undated


def test_lists_limits_and_none(engine):
    query = (
        EX
        + """SELECT ?s { VALUES ?s {} ?s rdfs:label ?l FILTER(!BOUND(?unset)) }
        ORDER BY ?s LIMIT ?n OFFSET ?skip"""
    )
    values = {"s": [IRI(MILL), IRI(HALL)], "n": 5, "skip": 1, "unset": None}
    assert engine.query(query, values).rows() == [{"s": MILL}]
    assert not engine.query(query, values | {"s": []})


@pytest.mark.parametrize(
    ("value", "datatype"),
    [(True, "boolean"), (-3, "integer"), (0.5, "double"), (date(1905, 7, 1), "date"),
     (shapely.Point(1, 2), "wktLiteral")],
)  # fmt: skip
def test_python_values_keep_their_type(engine, value, datatype):
    (row,) = engine.query("SELECT ?x {}", {"x": value}).terms()
    assert row["x"].datatype.value.endswith(f"#{datatype}")


@pytest.mark.parametrize(
    ("query", "values", "message"),
    [
        ("SELECT ?site {}", {"sit": 1}, 'Did you mean "site"'),
        ("SELECT * { BIND(1 AS ?x) }", {"x": 2}, "the query sets it"),
        ("SELECT * {} LIMIT ?n", {"n": "1 } #"}, "whole number"),
        ("SELECT * { ?x ?p ?o }", {"x": [1]}, "VALUES"),
        ("SELECT ?x {}", {"x": object()}, "cannot be bound"),
        ("SELECT ?x {\n (}", {"x": 1}, "line 2, column 3"),
        ("SELECT ?x " + "{" * 200, {"x": 1}, "over 100 deep"),
    ],
)
def test_what_cannot_be_bound_is_refused(query, values, message):
    with pytest.raises(QueryError, match=message):
        bind(query, values)
