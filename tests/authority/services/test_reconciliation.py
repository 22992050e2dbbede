"""A reconciliation service that is given by its URL."""

import json

import httpx
import pytest

from placeweave.authority.matching import match
from placeweave.authority.records import Query
from placeweave.authority.services import open_service
from placeweave.authority.services.manifest import Manifest
from placeweave.errors import InputError
from tests.mock_service import Reply

MANIFEST = {"versions": ["0.2"], "name": "Example", "identifierSpace": "https://example.org/"}
PEOPLE = [Query(name=f"Ada {letter}lder") for letter in "ABCDEFGHIJKL"]


def service(manifest=MANIFEST, hits=(), failing="\0"):
    def answer(asked):
        if "queries" not in asked.fields:
            return manifest
        if failing in asked.fields["queries"]:
            return Reply(status=503)
        return {key: {"result": hits} for key in json.loads(asked.fields["queries"])}

    return answer


def statuses(url, queries=PEOPLE):
    return [each.status for each in match(queries, open_service(url))]


def test_a_failed_batch_alone_is_asked_again(mock):
    mock.answer = service(failing="Klder")
    assert statuses(mock.url) == ["absent"] * 10 + ["error"] * 2
    mock.answer, mock.asked = service(), []
    assert statuses(mock.url) == ["absent"] * 12
    assert len(json.loads(mock.asked[-1].fields["queries"])) == 2


def test_cached_answers_outlive_the_service_but_not_its_version(mock):
    mock.answer = service()
    statuses(mock.url)
    mock.answer = lambda _: Reply(status=503)
    assert set(statuses(mock.url)) == {"absent"}
    mock.answer = service(MANIFEST | {"serviceVersion": "2"}, failing="Ada")
    assert set(statuses(mock.url)) == {"error"}


@pytest.mark.parametrize("answer", [{}, {"q0": {}}, {"q0": {"result": [], "error": "Too busy"}}])
def test_a_missing_result_is_an_error(mock, answer):
    mock.answer = lambda asked: answer if asked.fields else MANIFEST
    assert statuses(mock.url, PEOPLE[:1]) == ["error"]


def test_the_services_own_verdict_is_not_used(mock):
    mock.answer = service(hits=[{"id": "1", "name": "Hans Miller", "score": 100, "match": True}])
    assert statuses(mock.url, [Query(name="Anna Miller")]) != ["accepted"]


def test_proposed_properties_are_read_by_their_names(mock):
    proposals = {"propose_properties": {"service_url": mock.url, "service_path": "/proposed"}}
    plain = service(MANIFEST | {"extend": proposals}, [{"id": "1", "name": "Ada Alder"}])
    names = {"P1": "date of birth", "P2": "VIAF ID", "P3": "shoe size", "P4": "place of birth"}
    row = {
        "P1": [{"date": "1850-01-01T00:00:00Z"}],
        "P2": [{"str": "not an id"}, {}],
        "P4": [{"id": "7", "name": "Leeds"}],
    }

    def answer(asked):
        if asked.path == "/proposed":
            return {"properties": [{"id": id, "name": name} for id, name in names.items()]}
        return {"rows": {"1": row}} if "extend" in asked.fields else plain(asked)

    mock.answer = answer
    (record,) = open_service(mock.url).search("Ada Alder")
    assert (record.birth, record.places, record.identifiers) == ("1850", ("Leeds",), ())
    assert "P3" not in mock.asked[-1].fields["extend"]


def test_queries_go_to_where_the_manifest_has_moved(mock):
    moved = Reply(status=301, headers={"location": "/new"})
    mock.answer = lambda asked: service()(asked) if asked.path == "/new" else moved
    assert statuses(f"{mock.url}/old", PEOPLE[:1]) == ["absent"]


@pytest.mark.parametrize(
    ("scheme", "sent"),
    [
        ({"type": "apiKey", "in": "header", "name": "k"}, lambda it: it.headers["k"] == "a:b"),
        ({"type": "apiKey", "in": "query", "name": "k"}, lambda it: it.fields["k"] == "a:b"),
        ({"type": "basic"}, lambda it: it.headers["authorization"] == "Basic YTpi"),
    ],
)
def test_the_key_is_sent_as_the_manifest_says(mock, monkeypatch, scheme, sent):
    mock.answer = service(MANIFEST | {"authentication": scheme})
    with pytest.raises(InputError, match="PLACEWEAVE_127_0_0_1_KEY"):
        statuses(mock.url)
    monkeypatch.setenv("PLACEWEAVE_127_0_0_1_KEY", "a:b")
    assert set(statuses(mock.url)) == {"absent"}
    assert sent(mock.asked[-1])


def test_a_key_in_the_address_is_refused_and_not_repeated(mock):
    for url in (f"{mock.url}?key=s3cret", mock.url.replace("//", "//me:s3cret@")):
        with pytest.raises(InputError, match="environment") as refusal:
            open_service(url)
        assert "s3cret" not in str(refusal.value)


def test_another_version_of_the_protocol_is_named(mock):
    mock.answer = service(MANIFEST | {"versions": ["1.0-draft"]})
    assert "0.2" in match(PEOPLE[:1], open_service(mock.url))[0].note


def test_the_specifications_manifests_are_read(shared):
    examples = shared / "data/authority-formats/reconciliation/0.2/examples/manifest/valid"
    url = httpx.URL("https://example.org/")
    read = {file.stem: Manifest.read(file.read_bytes(), url) for file in examples.iterdir()}
    assert read["lobid-gnd"].proposals == "https://lobid.org/gnd/reconcile/properties"
    assert read["authentication"].authentication.name == "apikey"


def test_a_malformed_manifest_is_an_error(mock):
    mock.answer = service(MANIFEST | {"extend": ["yes"]})
    assert statuses(mock.url, PEOPLE[:1]) == ["error"]
