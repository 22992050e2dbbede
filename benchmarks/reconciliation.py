"""Names per second through the Reconciliation API, in OpenRefine's batches of ten.

The peer compares names alone, and is asked only the first of them, as it is slow.
"""

import json
from collections.abc import Iterator, Sequence

import httpx

from benchmarks.clients import free_port, placeweave_server, server
from benchmarks.harness import Figure, Size, command, peer_python, seconds, work_folder
from benchmarks.name_sets import SETS

BATCH = 10
FEW = 200
PEER = "csv-reconcile"


def run(size: Size) -> Iterator[Figure]:
    museums, folder = SETS[0], work_folder("reconciliation")
    queries = museums.labelled()[0][: FEW if size == "small" else None]
    questions = [
        {
            "query": query.name,
            "properties": [{"pid": "birth", "v": query.birth}, {"pid": "death", "v": query.death}],
        }
        for query in queries
    ]
    arguments = ("-C", folder, "serve", "--authority", museums.authority)
    with placeweave_server(*arguments) as (process, endpoint):
        ours = _rate(endpoint.replace("/sparql", "/reconcile"), questions)
        megabytes = process.memory_info().rss / 2**20

    python, port = peer_python("csv-reconcile==0.3.2"), free_port()
    command([python.with_name(PEER), "init", museums.authority, "id", "name"], cwd=folder)
    address = f"http://127.0.0.1:{port}/reconcile"
    app = f"csv_reconcile:create_app(instance_path={str(folder / 'instance')!r})"
    with server([python, "-m", "flask", "--app", app, "run", "--port", port], address):
        theirs = _rate(address, questions[:FEW])
    work = f"Reconcile {len(questions):,} museum names"
    yield Figure(work, "HTTP", ours, "names/s", megabytes, PEER, theirs)


def _rate(address: str, questions: Sequence[object]) -> float:
    def reconcile(client: httpx.Client) -> None:
        for start in range(0, len(questions), BATCH):
            batch = dict(enumerate(questions[start : start + BATCH]))
            client.post(address, data={"queries": json.dumps(batch)}).raise_for_status()

    with httpx.Client(timeout=60) as client:
        return len(questions) / seconds(lambda: reconcile(client))
