"""Names per second through the Reconciliation API, in OpenRefine's batches of ten."""

import json
from collections.abc import Iterator

import httpx

from benchmarks.clients import placeweave_server
from benchmarks.harness import Figure, Size, seconds, work_folder
from benchmarks.name_sets import SETS

BATCH = 10


def run(size: Size) -> Iterator[Figure]:
    museums = SETS[0]
    queries = museums.labelled()[0][: 200 if size == "small" else None]
    questions = [
        {
            "query": query.name,
            "properties": [{"pid": "birth", "v": query.birth}, {"pid": "death", "v": query.death}],
        }
        for query in queries
    ]
    command = ("-C", work_folder("reconciliation"), "serve", "--authority", museums.authority)
    with placeweave_server(*command) as (process, endpoint), httpx.Client() as client:
        address = endpoint.replace("/sparql", "/reconcile")

        def reconcile() -> None:
            for start in range(0, len(questions), BATCH):
                batch = dict(enumerate(questions[start : start + BATCH]))
                client.post(address, data={"queries": json.dumps(batch)}).raise_for_status()

        rate = len(questions) / seconds(reconcile)
        megabytes = process.memory_info().rss / 1e6
    yield Figure(f"Reconcile {len(questions):,} museum names", "HTTP", rate, "names/s", megabytes)
