"""The Reconciliation API, over a graph and over an authority file."""

import json
import threading
from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest
from jsonschema import Draft7Validator
from referencing import Registry
from referencing.jsonschema import DRAFT7

from benchmarks.clients import placeweave_server
from placeweave.authority.matching import match
from placeweave.authority.records import Query
from placeweave.authority.services import open_service
from placeweave.web import server
from placeweave.web.reconciliation import desk, messages
from tests.querying import BASE, TOWN, add_release, client_of

PEOPLE = """\
id,name,variants,birth,death,description,viaf
a/1,"Quillfeather, Ottoline",,1801,1870,Sculptor,
a/2,"Quillfeather, Ottoline",,1902,1985,Architect,
b&3,蘇軾,蘇東坡|Su Shi,1037,1101,,
c4,"<script>alert(1)</script> Vane",,,,<b>bold</b>,
d5,"Austen, Jane",,1775,1817,,102333412
"""
ELDER = {
    "query": "Ottoline Quillfeather",
    "type": "person",
    "properties": [
        {"pid": "birth", "v": 1801},
        {"pid": "death", "v": [{"id": "y", "name": "1870"}]},
    ],
}
GRAPH = f"""{TOWN}
<{BASE}person/oq> a pw:Person ; rdfs:label "Ottoline Quillfeather" ;
  pw:born "1801" ; pw:died "1870" .
"""


@pytest.fixture(scope="module")
def people(tmp_path_factory):
    (file := tmp_path_factory.mktemp("people") / "people.csv").write_text(PEOPLE, "utf-8")
    return file


@pytest.fixture(scope="module")
def releases(tmp_path_factory):
    add_release(folder := tmp_path_factory.mktemp("town"), GRAPH)
    return folder


@pytest.fixture(scope="module")
def client(releases, people):
    with client_of(releases, prefix="/heritage", workers=1, authority=str(people)) as client:
        yield client


@pytest.fixture(scope="module")
def samples(shared):
    return shared / "data" / "authority-formats" / "reconciliation" / "0.2"


@pytest.fixture(scope="module")
def valid(samples):
    def schema(name):
        return json.loads((samples / "schemas" / name).read_text("utf-8"))

    registry = Registry(retrieve=lambda uri: DRAFT7.create_resource(schema(uri.split("/")[-1])))

    def check(response, name):
        assert response.status_code == 200, response.text
        Draft7Validator(schema(f"{name}.json"), registry=registry).validate(response.json())
        return response.json()

    return check


def ask(client, **queries):
    return client.post("/heritage/reconcile", data={"queries": json.dumps(queries)})


def test_every_address_in_the_manifest_answers_under_the_prefix(client, valid):
    manifest = valid(client.get("/heritage/reconcile/"), "manifest")

    def get(service, **params):
        assert service["service_url"] == "http://testserver/heritage/reconcile"
        return client.get(service["service_url"] + service["service_path"], params=params)

    for kind, schema, prefix, id in (
        ("entity", "entities", "苏轼", "b&3"),
        ("entity", "entities", "a/2", "a/2"),
        ("entity", "entities", "Quillf", "a/1"),
        ("type", "types", "org", "organisation"),
        ("property", "properties", "bir", "birth"),
    ):
        found = valid(get(manifest["suggest"][kind], prefix=prefix), f"suggest-{schema}-response")
        assert id in [each["id"] for each in found["result"]]
    proposal = get(manifest["extend"]["propose_properties"], type="person", limit=3)
    assert len(valid(proposal, "data-extension-property-proposal")["properties"]) == 3
    assert "蘇東坡" in client.get(manifest["preview"]["url"].replace("{{id}}", "b%263")).text


def test_only_an_accepted_candidate_is_a_match(client, valid):
    asked = {"dated": ELDER, "bare": {"query": ELDER["query"]}, "nobody": {"query": "Nemo Outis"}}
    answers = valid(ask(client, **asked), "reconciliation-result-batch")
    assert [it["id"] for it in answers["dated"]["result"] if it["match"]] == ["a/1"]
    assert [it["match"] for it in answers["bare"]["result"]] == [False, False]
    assert answers["nobody"]["result"] == []
    assert client.get("/reconcile", params={"queries": json.dumps(asked)}).json() == answers


def test_a_limit_does_not_hide_a_namesake_from_the_score(client):
    (only,) = ask(client, q={"query": ELDER["query"], "limit": 1}).json()["q"]["result"]
    assert not only["match"]
    assert only["score"] <= 50


def test_an_identifier_alone_finds_its_record(client):
    asked = {"properties": [{"pid": "viaf", "v": 102333412}]}
    assert [it["id"] for it in ask(client, q=asked).json()["q"]["result"]] == ["d5"]


def test_the_setting_names_a_file_of_the_project(people, tmp_path, cli, monkeypatch):
    add_release(tmp_path, TOWN, 'data = "data"\n[serve]\nauthority = "people.csv"')
    served = []
    monkeypatch.setattr(server, "serve", lambda _, settings: served.append(settings.authority))
    cli("-C", tmp_path, "serve")
    cli("-C", tmp_path, "serve", "--authority", people)
    assert served == [str(tmp_path / "data" / "people.csv"), str(people)]


def test_extend(client, valid):
    asked = {"ids": ["b&3", "unknown"], "properties": [{"id": "variants"}, {"id": "viaf"}]}
    response = client.post("/reconcile", data={"extend": json.dumps(asked)})
    assert valid(response, "data-extension-response")["rows"] == {
        "b&3": {"variants": [{"str": "蘇東坡"}, {"str": "Su Shi"}], "viaf": []},
        "unknown": {"variants": [], "viaf": []},
    }


def test_a_preview_shows_text_as_text(client):
    page = client.get("/reconcile/preview", params={"id": "c4"}).text
    assert "&lt;script&gt;" in page
    assert "<b>" not in page
    assert client.get("/reconcile/preview", params={"id": "none"}).status_code == 404


def test_other_sites_may_read_it(client):
    response = client.get("/reconcile", headers={"origin": "http://127.0.0.1:3333"})
    assert response.headers["access-control-allow-origin"] == "*"


@pytest.mark.parametrize(
    ("queries", "reason"),
    [
        ("{", "Invalid JSON"),
        ("[" * 50_000, "Invalid JSON"),
        ({"q": {"query": "x" * 1001}}, "at most 1000"),
        ({"q": {"query": "A", "type": "Q5"}}, "'person'"),
        ({"q": {"query": "A", "properties": [{"pid": "brith", "v": 1}]}}, 'Did you mean "birth"'),
        ({"q": {"query": "A", "properties": [{"pid": "viaf", "v": "Q123"}]}}, "not an id of VIAF"),
        ({"q": {"query": "A", "properties": [{"pid": "place", "v": ["x"] * 51}]}}, "at most 50"),
        ({str(number): {"query": "A"} for number in range(101)}, "at most 100"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_bad_batch_gets_a_reason(client, queries, reason):
    text = queries if isinstance(queries, str) else json.dumps(queries)
    response = client.post("/reconcile", data={"queries": text})
    assert response.status_code == 400
    assert reason in response.text


def test_the_specifications_invalid_batches_are_refused(client, samples):
    files = list((samples / "examples" / "reconciliation-query-batch" / "invalid").iterdir())
    responses = [client.post("/reconcile", data={"queries": it.read_text("utf-8")}) for it in files]
    assert {response.status_code for response in responses} == {400}


def test_pages_are_served_while_matching_is_busy(client, monkeypatch):
    started, finish = threading.Event(), threading.Event()
    monkeypatch.setattr(messages, "reconcile", lambda *_: (started.set(), finish.wait(60)))
    monkeypatch.setattr(desk, "MAX_WAITING", 0)
    with ThreadPoolExecutor() as pool:
        slow = pool.submit(ask, client)
        started.wait(60)
        refused, page = ask(client), client.get("/search", params={"q": "Ada"})
        finish.set()
    assert (slow.result().status_code, page.status_code, refused.status_code) == (200, 200, 503)
    assert "retry-after" in refused.headers


def test_over_the_graph(releases):
    with client_of(releases, workers=1) as client:
        response = client.post("/reconcile", data={"queries": json.dumps({"q": ELDER})})
        best = response.json()["q"]["result"][0]
        assert (best["id"], best["match"]) == (f"{BASE}person/oq", True)
        view = client.get("/reconcile").json()["view"]["url"].replace("{{id}}", best["id"])
        assert "Ottoline" in client.get(view, headers={"accept": "text/html"}).text


def test_our_client_against_the_command_with_no_project(people, tmp_path):
    with placeweave_server("-C", tmp_path, "serve", "--authority", people) as (_, endpoint):
        home = endpoint.removesuffix("sparql")
        assert "OpenRefine" in httpx.get(home, headers={"accept": "text/html"}).text
        assert open_service(f"{home}reconcile").get("b&3").variants == ("蘇東坡", "Su Shi")
        queries = [
            Query(name="Ottoline Quillfeather", birth="1902", death="1985"),
            Query(name="苏东坡", birth="1037", kind="person"),
            Query(name="Nemo Outis"),
        ]
        found = match(queries, open_service(f"{home}reconcile"))
    assert [(each.status, each.best and each.best.record.id) for each in found] == [
        ("accepted", "a/2"),
        ("accepted", "b&3"),
        ("absent", None),
    ]
