"""The SPARQL endpoint with its guards on, beside rdflib-endpoint on the same Oxigraph store."""

import json
import random
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import count, cycle, repeat
from pathlib import Path
from statistics import median

from benchmarks import query
from benchmarks.city import city
from benchmarks.clients import Client, free_port, placeweave_server, server
from benchmarks.harness import Figure, Size, peer_python, seconds
from placeweave.store.engine import Engine
from placeweave.store.releases import Release, Releases
from placeweave.vocabulary import RDFS

CLIENTS = 4
ROWS = 10_000
PEER = "rdflib-endpoint"


def run(size: Size) -> Iterator[Figure]:
    folder = city(size)
    release = Releases.of(folder).current()
    duration = 2 if size == "small" else 10
    works = _works(release)

    python = peer_python("rdflib-endpoint[web]", "oxrdflib", "pyoxigraph==0.5.13")
    script = Path(__file__).with_name("rdflib_endpoint_peer.py")
    address = f"http://127.0.0.1:{(port := free_port())}/"
    with server([python, "-P", script, release.store_folder, port], address):
        theirs = {work: _rate(address, queries, duration) for work, queries in works.items()}

    with placeweave_server("-C", folder, "serve") as (_, address):
        for work, queries in _works(release).items():
            ours = _rate(address, queries, duration)
            yield Figure(work, "HTTP", ours, "per s", peer=PEER, peer_value=theirs[work])
        client = Client(address)
        for work in query.SPATIAL:
            queries = query.spatial_queries(release, work, 7)
            times = [seconds(lambda it=it: _answered(client, it)) for it in queries]
            yield Figure(work, "HTTP", 1000 * median(times), "ms")


def _works(release: Release) -> dict[str, Iterator[str]]:
    """Endless queries. No two have the same text, so that no cache can answer."""
    found = Engine.open(release).query("SELECT ?s { ?s a pw:PointOfInterest } LIMIT 250000").rows()
    random.Random(0).shuffle(found)
    lookups = (f"SELECT ?p ?o {{ <{row['s']}> ?p ?o }}" for row in found)
    labels = f"SELECT ?s ?o {{ ?s <{RDFS.label}> ?o }} LIMIT {ROWS} OFFSET"
    return {
        "lookups": map("{} # {}".format, cycle(list(lookups)), count()),
        f"{ROWS:,}-row answers": map("{} {}".format, repeat(labels), count()),
    }


def _rate(address: str, queries: Iterator[str], duration: float) -> float:
    def ask_until(end: float) -> int:
        client, answered = Client(address), 0
        while time.perf_counter() < end:
            _answered(client, next(queries))
            answered += 1
        return answered

    if not json.loads(_answered(Client(address), next(queries)))["results"]["bindings"]:
        raise SystemExit(f"{address} gave no rows.")
    with ThreadPoolExecutor(CLIENTS) as threads:
        list(threads.map(ask_until, [time.perf_counter() + 1] * CLIENTS))
        start = time.perf_counter()
        answered = sum(threads.map(ask_until, [start + duration] * CLIENTS))
    return answered / (time.perf_counter() - start)


def _answered(client: Client, text: str) -> bytes:
    status, body = client.query(text)
    if status != 200:
        raise SystemExit(f"Status {status}: {body[:200]!r}")
    return body
