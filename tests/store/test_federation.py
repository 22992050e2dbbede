from contextlib import suppress

import pyoxigraph as ox
import pytest
from hypothesis import given
from hypothesis import strategies as st

from placeweave.store.engine import Engine
from placeweave.store.messages import EndpointError, QueryError, RefusedError
from placeweave.vocabulary import PREFIXES
from tests.querying import mock_endpoint, stored

SPELLINGS = [
    "SELECT * { SERVICE <URL> { ?x ?p ?o } }",
    "SELECT * { sErViCeSILENT<URL>{ ?x ?p ?o } }",
    "SELECT * { OPTIONAL { ?s ?p 1SERVICE<URL>{ ?x ?p ?o } } SERVICE#\n<URL>{} }",
    "PREFIX : <URL> SELECT * { SERVICE: { ?x ?p ?o } }",
    "SELECT * { VALUES ?e { <URL> } LATERAL { SERVICE ?e { ?x ?p ?o } } }",
    "ASK { FILTER EXISTS { SERVICE <URL> { ?x ?p ?o } } }",
    "SELECT * { BIND(geof:centroid(?w) AS ?c) SERVICE <URL> { ?x ?p ?o } }",
]


@pytest.fixture(scope="module")
def endpoints():
    with mock_endpoint() as listed, mock_endpoint() as unlisted:
        yield listed, unlisted


@pytest.fixture(scope="module")
def engine(tmp_path_factory, endpoints):
    (listed, _), _ = endpoints
    return Engine(stored("", tmp_path_factory.mktemp("empty"), (listed,)).open())


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_service_is_refused_however_it_is_spelled(engine, endpoints, spelling):
    _, (url, seen) = endpoints
    query = spelling.replace("URL", url)
    with suppress(RuntimeError):
        ox.Store().query(query, prefixes=PREFIXES).serialize(format=ox.QueryResultsFormat.TSV)
    assert seen, "bare Oxigraph calls out on this spelling"
    seen.clear()
    with pytest.raises(RefusedError, match="SERVICE is refused"):
        engine.query(query)
    assert not seen


@given(st.data())
def test_no_mixture_of_quotes_and_keywords_calls_out(engine, endpoints, data):
    (listed, _), (url, seen) = endpoints
    calls = [f"SERVICE <{url}> {{}}", f"SERVICE <{listed}> {{}}", f"service<{url}>{{}}"]
    noise = ["#", "\n", "BIND('", "' AS ?a)", "FILTER(1<", "2>0)", "?s ?p true", "?service", "."]
    pieces = data.draw(st.lists(st.sampled_from(calls + noise), max_size=5))
    with suppress(QueryError):
        engine.query(f"SELECT * {{ {''.join(pieces)} \n}}")
    assert not seen


def test_the_word_is_free_where_it_is_no_keyword(engine):
    query = """PREFIX service: <http://example.org/service/> # SERVICE <x> {}
        SELECT ?service ?Service {
        BIND("SERVICE <x> {}" AS ?service) BIND(service:a AS ?Service) }"""
    assert engine.query(query).rows() == [
        {"service": "SERVICE <x> {}", "Service": "http://example.org/service/a"}
    ]


def test_a_listed_endpoint_is_called_but_covers_for_no_other(engine, endpoints):
    (listed, _), (url, seen) = endpoints
    assert engine.query(f"SELECT ?x {{ SERVICE <{listed}> {{ ?x ?p ?o }} }}").rows() == [
        {"x": "far"}
    ]
    with pytest.raises(RefusedError):
        engine.query(f"SELECT * {{ SERVICE <{listed}> {{}} SERVICE <{url}> {{}} }}")
    assert not seen


def test_a_listed_endpoint_that_fails_is_named_as_the_cause(tmp_path):
    with mock_endpoint("down", 500) as (url, _), pytest.raises(EndpointError, match="SERVICE call"):
        Engine(stored("", tmp_path, (url,)).open()).query(f"SELECT * {{ SERVICE <{url}> {{}} }}")
