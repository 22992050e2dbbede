import gzip
import hashlib
import shutil
import threading
from concurrent.futures import ThreadPoolExecutor
from urllib.robotparser import RobotFileParser
from xml.etree import ElementTree

import pyoxigraph as ox
import pytest
import rdflib
from rdflib import DCTERMS, RDF, VOID
from starlette.testclient import TestClient

from placeweave.project.serving import ServeSettings
from placeweave.publish import dumps
from placeweave.publish.description import schema_org
from placeweave.store.releases import Releases
from placeweave.vocabulary import LA, PW, SPDX
from placeweave.web import harvest
from placeweave.web.app import create_app
from placeweave.workflows.snapshot import snapshot
from tests.publish.conftest import publish_town

DCAT = rdflib.Namespace("http://www.w3.org/ns/dcat#")
HOME = "http://testserver/heritage"


@pytest.fixture(scope="module")
def town(tmp_path_factory):
    return publish_town(tmp_path_factory.mktemp("releases"))


@pytest.fixture(scope="module")
def client(town):
    app = create_app(Releases(town.folder.parent), ServeSettings(prefix="/heritage"))
    with TestClient(app, base_url=HOME) as client:
        yield client


def graph_at(client, path, accept="*/*"):
    response = client.get(path, headers={"accept": accept})
    assert response.status_code == 200
    media_type = response.headers["content-type"].partition(";")[0]
    assert accept in ("*/*", media_type)
    return rdflib.Graph().parse(data=response.text, format=media_type)


@pytest.mark.parametrize("accept", ["text/turtle", "application/ld+json", "application/rdf+xml"])
def test_void(client, accept):
    void = graph_at(client, "/.well-known/void", accept)
    dataset = void.value(None, VOID.sparqlEndpoint, rdflib.URIRef(f"{HOME}/sparql"))
    assert str(void.value(dataset, DCTERMS.title)) == "A <made-up> town"

    def partition(relation, key, term):
        found = void.subjects(key, rdflib.URIRef(term))
        return next(node for node in found if (dataset, relation, node) in void)

    buildings = partition(VOID.classPartition, VOID["class"], PW.HistoricBuilding)
    assert void.value(buildings, VOID.entities).value == 3
    architects = partition(VOID.propertyPartition, VOID.property, PW.architect)
    assert void.value(architects, VOID.triples).value == 3
    links = partition(VOID.subset, VOID.linkPredicate, LA.equivalent)
    assert void.value(links, VOID.triples).value == 2
    (space,) = void.objects(links, VOID.objectsTarget / VOID.uriSpace)
    assert str(space) == "https://authority.example.org/"
    dump = gzip.decompress(client.get(str(void.value(dataset, VOID.dataDump))).content)
    assert dump.count(b"\n") == void.value(dataset, VOID.triples).value


def test_every_void_and_dcat_term_exists(client, shared):
    known = {
        quad.subject.value
        for name in ("void", "dcat")
        for quad in ox.parse(path=shared / "suites" / "vocab" / name / f"{name}.nq")
    }
    used = {str(term) for triple in graph_at(client, "/dcat.ttl") for term in triple[1:]}
    assert {term for term in used if term.startswith((str(VOID), str(DCAT)))} <= known
    assert str(DCAT.byteSize) in used


def test_dumps_match_their_checksums_and_keep_predictions_apart(client):
    dcat, bodies = graph_at(client, "/dcat.jsonld"), {}
    for distribution in dcat.subjects(RDF.type, DCAT.Distribution):
        url = str(dcat.value(distribution, DCAT.downloadURL))
        body = bodies[url.rpartition("/")[2]] = client.get(url).content
        path = rdflib.URIRef(SPDX.checksum) / rdflib.URIRef(SPDX.checksumValue)
        assert str(next(dcat.objects(distribution, path))) == hashlib.sha256(body).hexdigest()
        assert dcat.value(distribution, DCAT.byteSize).value == len(body)
    assert sorted(client.get("/dumps/SHA256SUMS").text.splitlines()) == sorted(
        f"{hashlib.sha256(body).hexdigest()}  {name}" for name, body in bodies.items()
    )
    assert b"run/1" not in gzip.decompress(bodies["facts.nt.gz"])
    guesses = ox.parse(gzip.decompress(bodies["predictions.nq.gz"]), ox.RdfFormat.N_QUADS)
    assert [quad.graph_name.value for quad in guesses] == ["https://example.org/town/run/1"] * 2
    assert client.get("/dumps/.lock").status_code == 404


def test_dumps_are_made_again_with_the_same_bytes(client, town):
    before = client.get("/dumps/facts.nt.gz").content
    shutil.rmtree(town.cache_folder() / "dumps")
    assert client.get("/dumps/facts.nt.gz").content == before
    assert before[4:8] == bytes(4), "gzip's header holds no time"
    assert client.get("/dumps/facts.nt.gz", headers={"range": "bytes=5-"}).content == before[5:]


def test_requests_that_wait_for_a_dump_block_no_others(client, monkeypatch):
    started, proceed, make = threading.Event(), threading.Event(), dumps.make

    def slowly(release):
        started.set()
        assert proceed.wait(60)
        return make(release)

    monkeypatch.setattr(dumps, "make", slowly)
    # More than the 40 threads in which routes run.
    with ThreadPoolExecutor(50) as pool:
        waiting = [pool.submit(client.get, "/dumps/SHA256SUMS") for _ in range(50)]
        assert started.wait(60)
        assert client.get("/.well-known/void").status_code == 200
        assert not any(request.done() for request in waiting)
        proceed.set()
        assert {request.result().status_code for request in waiting} == {200}


def test_a_crawler_reaches_every_named_entity(client, monkeypatch):
    def locations(url):
        return [
            it.text for it in ElementTree.fromstring(client.get(url).content).iterfind("*/{*}loc")
        ]

    monkeypatch.setattr(harvest, "SITEMAP_URLS", 5)
    robots = RobotFileParser()
    robots.parse(client.get("/robots.txt").text.splitlines())
    pages = locations(*robots.site_maps())
    urls = [url for page in pages for url in locations(page)]
    assert (len(pages), len(urls), len(set(urls))) == (3, 13, 13)
    assert f"{HOME}/site/hall" in urls
    assert all(robots.can_fetch("*", url) for url in urls)
    assert not robots.can_fetch("*", f"{HOME}/sparql?query=ASK{{}}")
    assert client.get("/sitemap-4.xml").status_code == 404


def test_schema_org(town):
    markup = schema_org(town, lambda path: HOME + path)
    assert markup["spatialCoverage"]["geo"]["box"] == "49.0 -11.0 52.0 14.0"
    assert markup["license"] == "https://example.org/licence"
    assert markup["distribution"][0]["contentUrl"] == f"{HOME}/dumps/facts.nt.gz"


def test_a_plain_rdf_file_with_graphs_and_a_licence_in_words(tmp_path):
    (file := tmp_path / "plain.trig").write_text(
        f'[] a <{VOID.Dataset}> ; <{DCTERMS.license}> "Free to use" .'
        "<urn:x:graph> { <urn:x:a> <urn:x:b> <urn:x:c> }"
    )
    snapshot([file], tmp_path / "releases")
    with TestClient(create_app(Releases(tmp_path / "releases"), ServeSettings())) as client:
        assert len(list(graph_at(client, "/dcat.ttl").objects(None, DCAT.downloadURL))) == 2
        facts, graphs = (
            gzip.decompress(client.get(f"/dumps/{name}.gz").content)
            for name in ("facts.nt", "graphs.nq")
        )
        assert client.get("/sitemap-1.xml").text.count("<loc>") == 1
    assert len(list(ox.parse(facts, ox.RdfFormat.N_TRIPLES))) == 2
    assert graphs == b"<urn:x:a> <urn:x:b> <urn:x:c> <urn:x:graph> .\n"
