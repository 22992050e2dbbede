from urllib.parse import unquote_plus

import pytest

from placeweave.errors import InputError
from placeweave.store.engine import Dataset, Engine
from placeweave.store.messages import EndpointError, RefusedError
from placeweave.store.remote import Endpoint
from placeweave.vocabulary import PW
from tests.querying import ONE_ROW, mock_endpoint


def test_prefixes_values_and_dataset_are_sent():
    with mock_endpoint() as (url, seen):
        result = Engine(Endpoint(url)).query(
            "SELECT ?x { ?x pw:name ?name }", {"name": 'a"b'}, dataset=Dataset(("urn:x:g",))
        )
    assert result.rows() == [{"x": "far"}]
    for part in (f"PREFIX pw: <{PW.iri}>", r'"a\"b"', "default-graph-uri=urn:x:g"):
        assert part in unquote_plus(seen[0])


@pytest.mark.parametrize(
    ("response", "message"),
    [
        ({"body": ONE_ROW[:-9]}, "not a whole SPARQL answer"),
        ({"body": "<html>", "headers": {"Content-Type": "text/html"}}, "a SPARQL endpoint"),
        ({"headers": {"X-SPARQL-MaxRows": "1"}}, "cut its answer off"),
        ({"headers": {"X-SQL-State": "S1TAT"}}, "cut its answer off"),
        ({"status": 206}, "status 206"),
        ({"status": 503, "body": "Back \x1b[2Jsoon"}, r"503.*Back \[2Jsoon"),
    ],
)
def test_a_part_of_an_answer_is_an_error(response, message):
    with mock_endpoint(**response) as (url, _), pytest.raises(EndpointError, match=message):
        Engine(Endpoint(url)).query("SELECT * { ?x ?p ?o }")


def test_an_update_is_never_sent():
    with mock_endpoint() as (url, seen), pytest.raises(RefusedError):
        Engine(Endpoint(url)).query("PREFIX a: <a:> DELETE WHERE { ?s ?p ?o }")
    assert not seen


def test_an_endpoint_is_an_http_url():
    with pytest.raises(InputError, match="https://"):
        Endpoint("example.org/sparql")
