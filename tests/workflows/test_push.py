"""Against a real Virtuoso, started here on loopback."""

import shutil

import httpx
import pytest

from benchmarks.clients import free_port, server
from placeweave.errors import CheckError, InputError
from placeweave.store.engine import Dataset, Engine
from placeweave.store.graph_store import GraphStore
from placeweave.store.local import is_spatial
from placeweave.store.messages import EndpointError
from placeweave.store.pushed import Pointer
from placeweave.store.remote import Endpoint
from placeweave.workflows.push import push
from placeweave.workflows.query import connect
from tests.querying import BASE, TOWN, add_release, client_of, until

LOGIN = ("dba", "dba")
INI = """
[Database]
DatabaseFile = {folder}/virtuoso.db
ErrorLogFile = {folder}/virtuoso.log
LockFile = {folder}/virtuoso.lck
TransactionFile = {folder}/virtuoso.trx
xa_persistent_file = {folder}/virtuoso.pxa
TempStorage = TempDatabase
[TempDatabase]
DatabaseFile = {folder}/temporary.db
TransactionFile = {folder}/temporary.trx
[Parameters]
ServerPort = 127.0.0.1:{sql}
DisableUnixSocket = 1
[HTTPServer]
ServerPort = 127.0.0.1:{http}
ServerThreads = 8
[SPARQL]
ResultSetMaxRows = 5000
"""


@pytest.fixture(scope="module")
def endpoint(tmp_path_factory):
    if not (virtuoso := shutil.which("virtuoso-t")):
        pytest.skip("virtuoso-t is not on the PATH")
    folder, port = tmp_path_factory.mktemp("virtuoso"), free_port()
    (ini := folder / "virtuoso.ini").write_text(
        INI.format(folder=folder, sql=free_port(), http=port)
    )
    url = f"http://127.0.0.1:{port}/sparql"
    with server([virtuoso, "+foreground", "+configfile", ini], url):
        yield url


@pytest.fixture
def publish(tmp_path, endpoint):
    """Builds a release and pushes it, to a store that holds nothing of an earlier test."""
    with httpx.Client() as client:
        store = GraphStore(client, f"{endpoint}-graph-crud-auth", LOGIN)
        for graph in graphs(endpoint):
            store.delete(graph)

    def run(trig, login=LOGIN):
        add_release(tmp_path, trig, f'[serve]\nbackend = "{endpoint}"')
        return push(tmp_path, f"{endpoint}-graph-crud-auth", login=login)

    return run


def graphs(endpoint):
    found = Engine(Endpoint(endpoint)).query("SELECT DISTINCT ?g { GRAPH ?g { ?s ?p ?o } }")
    return {row["g"] for row in found.rows() if row["g"].startswith(BASE)}


def says(folder):
    with connect(folder) as graph:
        return [row["o"] for row in graph.query("SELECT ?o { ?s pw:says ?o }").rows()]


def comparable(result):
    """Virtuoso spells WKT in its own way."""
    frame = result.to_geopandas() if "wkt" in result.columns else result.to_pandas()
    return frame.astype(object).to_csv().splitlines()


def test_the_stored_queries_give_the_same_rows(endpoint, built_demo, tmp_path):
    folder = shutil.copytree(built_demo, tmp_path / "demo")
    copy = push(folder, f"{endpoint}-graph-crud-auth", endpoint=endpoint, login=LOGIN)
    virtuoso, dataset = Engine(Endpoint(endpoint)), Dataset((copy.default,))
    answered = 0
    with connect(folder) as local:
        for name, stored in local.stored_queries().items():
            if not is_spatial(text := stored.example(local.base)):
                here = local.query(text)
                assert comparable(virtuoso.query(text, dataset=dataset)) == comparable(here), name
                answered += bool(here)
        stored = local.stored_queries()["designed-by"]
        for person in ("吕彦直", "呂彥直", "lu yanzhi", "LÜ YANZHI", "Lín Kèmíng"):
            text = stored.bound({"person": person}, base=local.base)
            here = local.query(text)
            assert here, person
            assert comparable(virtuoso.query(text, dataset=dataset)) == comparable(here), person
    assert answered >= 20


def test_queries_see_the_releases_graphs_and_no_others(publish, tmp_path, endpoint):
    copy = publish(TOWN)
    with connect(tmp_path) as graph:
        assert not graph.query("ASK { ?s pw:score ?o }")
        assert graph.query("SELECT DISTINCT ?g { GRAPH ?g { ?s ?p ?o } }").rows() == [
            {"g": f"{BASE}run"}
        ]
        assert not graph.query(f"ASK FROM <{Pointer.graph(BASE)}> {{ ?s ?p ?o }}")
        assert (
            len(graph.query("SELECT * { ?s geo:hasGeometry ?g . ?g geo:asWKT ?w }").to_geopandas())
            == 2
        )
        with pytest.raises(InputError, match="not supported"):
            graph.query("SELECT (<bif:sys_stat>('st_dbms_ver') AS ?x) {}")
        with httpx.Client() as client:
            store = GraphStore(client, f"{endpoint}-graph-crud-auth", LOGIN)
            store.add(copy.default, b"<urn:x:only> <urn:x:in> <urn:x:virtuoso> .")
        assert graph.query("ASK { <urn:x:only> ?p ?o }")


def test_an_answer_over_virtuosos_limit_is_whole_or_an_error(publish, tmp_path):
    publish(" ".join(f":s{n} pw:says {n} ." for n in range(100)))
    pairs = "{ ?s pw:says ?a . ?t pw:says ?b }"
    with connect(tmp_path) as graph:
        assert len(graph.query(f"CONSTRUCT {{ ?s pw:x ?t }} {pairs}")) == 10_000
        with pytest.raises(EndpointError, match="cut its answer off"):
            graph.query(f"SELECT * {pairs}")


def test_a_failed_push_leaves_the_old_data_and_the_next_cleans_up(
    publish, tmp_path, endpoint, monkeypatch
):
    publish(":a pw:says 'first' .")
    add = GraphStore.add

    def lose_the_run(store, graph, ntriples):
        if graph != f"{BASE}run":
            add(store, graph, ntriples)

    with monkeypatch.context() as patch:
        patch.setattr(GraphStore, "add", lose_the_run)
        with pytest.raises(CheckError, match="0 of the 1 triples"):
            publish(":a pw:says 'lost' . :run { :a pw:score 1 }")
    assert says(tmp_path) == ["first"]

    second, third = publish(":a pw:says 'second' ."), publish(":a pw:says 'third' .")
    assert says(tmp_path) == ["third"]
    assert graphs(endpoint) == {second.default, third.default, Pointer.graph(BASE)}


def test_a_server_follows_the_stores_pointer(publish, tmp_path, endpoint):
    publish(":a pw:says 'old' .")
    with client_of(tmp_path, backend=endpoint, workers=1) as client:

        def said():
            fields = {"query": "SELECT ?o { ?s pw:says ?o }", "format": "csv"}
            return client.get("/sparql", params=fields).raise_for_status().text.split()[1:]

        assert said() == ["old"]
        publish(":a pw:says 'new' .")
        until(lambda: said() == ["new"])


def test_what_could_not_be_switched_in_one_step_is_refused(publish):
    with pytest.raises(EndpointError, match="refused the login"):
        publish(TOWN, login=("dba", "wrong"))
    with pytest.raises(InputError, match="could overwrite"):
        publish("<urn:x:theirs> { :a pw:says 1 }")
    publish(":run { :a pw:says 1 }")
    with pytest.raises(InputError, match="other content"):
        publish(":run { :a pw:says 2 }")
