"""The real command, in a process of its own, with real clients."""

import socket
from signal import SIGKILL, SIGTERM
from urllib.parse import urlencode, urlsplit

import httpx
import psutil
import pytest
import rdflib
from rdflib.plugins.stores.sparqlstore import SPARQLStore
from SPARQLWrapper import GET, JSON, POST, POSTDIRECTLY, URLENCODED, SPARQLWrapper

from benchmarks.clients import placeweave_server
from benchmarks.soak import soak
from placeweave.vocabulary import PW
from tests.querying import BASE, ENDLESS, HEAD, TOWN, until

YEARS = f"WHERE {{ ?s <{PW.earliestYear}> ?year }}"


@pytest.fixture(scope="module")
def town(tmp_path_factory):
    (file := tmp_path_factory.mktemp("town") / "town.trig").write_text(HEAD + TOWN)
    return file


@pytest.fixture(scope="module")
def served(town):
    with placeweave_server("serve", town, "--timeout", 600) as served:
        yield served


def alive(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def send(endpoint, query):
    """Sends a query, and leaves the connection open."""
    url = urlsplit(endpoint)
    connection = socket.create_connection((url.hostname, url.port))
    connection.sendall(
        f"GET /sparql?{urlencode({'query': query})} HTTP/1.1\r\nHost: x\r\n\r\n".encode()
    )
    return connection


def busy_worker(server):
    return until(lambda: [it for it in server.children() if it.cpu_times().user > 0.6])[0]


@pytest.mark.parametrize(
    ("method", "form"), [(GET, URLENCODED), (POST, URLENCODED), (POST, POSTDIRECTLY)]
)
def test_sparqlwrapper(served, method, form):
    client = SPARQLWrapper(served[1])
    client.setMethod(method)
    client.setRequestMethod(form)
    client.setQuery(f"CONSTRUCT {YEARS}")
    assert list(client.queryAndConvert().objects()) == [rdflib.Literal(1805)]
    client.setReturnFormat(JSON)
    client.setQuery(f"SELECT ?year {YEARS}")
    assert client.queryAndConvert()["results"]["bindings"][0]["year"]["value"] == "1805"


def test_rdflibs_store(served):
    graph = rdflib.Dataset(SPARQLStore(served[1])).default_graph
    assert graph.value(rdflib.URIRef(f"{BASE}hall"), rdflib.RDFS.label) == rdflib.Literal(
        "陈家祠", "zh"
    )
    assert len(graph.query(f"CONSTRUCT {YEARS}").graph) == 1
    assert len(rdflib.Graph(SPARQLStore(served[1]), rdflib.URIRef(f"{BASE}run"))) == 1


def test_the_query_command_asks_an_endpoint(served, cli, tmp_path):
    outcome = cli(
        "-C", tmp_path, "query", f"SELECT ?year {YEARS}", "--endpoint", served[1], "--format", "csv"
    )
    assert outcome.out.split() == ["year", "1805"]


def test_it_listens_on_loopback_alone(served):
    assert {it.laddr.ip for it in served[0].net_connections()} == {"127.0.0.1"}


def test_a_taken_port_is_named(served, town, cli):
    outcome = cli("serve", town, "--port", urlsplit(served[1]).port)
    assert (outcome.status, "--port" in outcome.err) == (2, True)


def test_head_has_no_body(served):
    response = httpx.head(served[1], params={"query": "ASK {}"})
    assert (response.status_code, response.content) == (200, b"")


def test_a_url_over_the_limit_is_refused(served):
    with send(served[1], "ASK {}" + " " * 70_000) as connection:
        assert connection.recv(1000).startswith(b"HTTP/1.1 414")


def test_work_stops_when_the_client_leaves(served):
    with send(served[1], ENDLESS):
        worker = busy_worker(served[0])
    until(lambda: not alive(worker))


@pytest.mark.parametrize(("stop", "reply"), [(SIGKILL, b""), (SIGTERM, b"HTTP/1.1 503")])
def test_no_worker_outlives_the_server(town, tmp_path, monkeypatch, stop, reply):
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    with (
        placeweave_server("serve", town, "--timeout", 600) as (server, endpoint),
        send(endpoint, ENDLESS) as connection,
    ):
        busy_worker(server)
        workers = server.children(recursive=True)
        server.send_signal(stop)
        assert connection.recv(12) == reply
        until(lambda: not any(map(alive, workers)), seconds=20)


def test_a_short_soak(tmp_path):
    assert soak(tmp_path, 2, timeout=5).faults == []
