"""Small stores, projects and servers for the tests of querying and serving."""

import json
import threading
import time
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pyoxigraph as ox

from placeweave.project.serving import ServeSettings
from placeweave.store.local import Location
from placeweave.store.releases import Releases
from placeweave.vocabulary import PREFIXES
from placeweave.workflows.snapshot import snapshot

BASE = "http://example.org/"
HEAD = "".join(f"PREFIX {name}: <{iri}>\n" for name, iri in (PREFIXES | {"": BASE}).items())
EX = f"PREFIX : <{BASE}> "

TOWN = """
:mill a pw:HistoricSite ; rdfs:label "The \\"Old\\" Mill"@en ; pw:earliestYear 1805 ;
    pw:associatedWith :ada ; geo:hasGeometry [ geo:asWKT "POINT(10 50)"^^geo:wktLiteral ] .
:hall a pw:HistoricSite ; rdfs:label "陈家祠"@zh ; pw:associatedWith :bo ;
    geo:hasGeometry [ geo:asWKT "POINT(10.01 50)"^^geo:wktLiteral ] .
:ada rdfs:label "Ada" .
:bo rdfs:label "Bo \\"the Builder\\"" .
GRAPH :run { :mill pw:score 0.5 }
"""

_DIGITS = "{ 0 1 2 3 4 5 6 7 8 9 }"


def cross_join(variables):
    return " ".join(f"VALUES ?v{n} {_DIGITS}" for n in range(variables))


ENDLESS = f"SELECT (COUNT(*) AS ?n) {{ {cross_join(12)} }}"
GREEDY = f"SELECT * {{ {cross_join(9)} }} ORDER BY ?v3"
CRASHING = "ASK " + "{" * 30_000 + "}" * 30_000


def stored(trig, folder, services=()):
    """The location of a new store that holds this TriG."""
    store = ox.Store(folder / "store")
    store.load(HEAD + trig, ox.RdfFormat.TRIG)
    store.flush()
    return Location(folder / "store", folder, BASE, services)


def until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.02)
    return value


ONE_ROW = json.dumps(
    {
        "head": {"vars": ["x"]},
        "results": {"bindings": [{"x": {"type": "literal", "value": "far"}}]},
    }
)


@contextmanager
def mock_endpoint(body=ONE_ROW, status=200, headers=()):
    """A loopback endpoint that always gives one response. Yields its URL and what it was sent."""
    seen = []

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            seen.append(
                self.path + self.rfile.read(int(self.headers["content-length"] or 0)).decode()
            )
            self.send_response(status)
            for header in (
                {"Content-Type": "application/sparql-results+json"} | dict(headers)
            ).items():
                self.send_header(*header)
            self.send_header("Content-Length", len(body.encode()))
            self.end_headers()
            self.wfile.write(body.encode())

        do_GET = do_POST  # noqa: N815

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/sparql", seen
        finally:
            server.shutdown()


def add_release(folder, trig, settings=""):
    """Makes the folder a project, and a release of this TriG its current one."""
    (folder / "placeweave.toml").write_text(f'title = "Town"\nbase = "{BASE}"\n{settings}')
    (folder / "town.trig").write_text(f"{HEAD} :town a void:Dataset . {trig}")
    return snapshot([folder / "town.trig"], folder / "releases")


@contextmanager
def client_of(folder, **settings):
    """The site of a project, in this process."""
    from fastapi.testclient import TestClient

    from placeweave.web.app import create_app

    with TestClient(create_app(Releases(folder / "releases"), ServeSettings(**settings))) as client:
        yield client
