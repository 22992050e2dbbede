"""Lookups mixed with runaway queries while the release is swapped and pruned, all on loopback.

`python -m benchmarks.soak [SECONDS]` fails if a good request is lost or a process is left behind.
"""

import json
import select
import socket
import sys
import time
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from itertools import count, cycle
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil

from benchmarks.clients import Client, placeweave_server
from benchmarks.harness import Figure, Size
from placeweave.store.releases import Releases
from placeweave.workflows.snapshot import snapshot

THINGS = 2000


@dataclass
class Outcome:
    by_release: Counter[str] = field(default_factory=Counter)
    """Good requests that got the right answer."""
    lost: list[str] = field(default_factory=list)
    slowest_seconds: float = 0
    runaways: Counter[tuple[str, int]] = field(default_factory=Counter)
    called_out: bool = False
    processes_left: int = 0

    @property
    def faults(self) -> list[str]:
        checks = {
            f"{len(self.lost)} good requests lost: {self.lost[:3]}": bool(self.lost),
            "the swap was not seen": set(self.by_release) != {"old", "new"},
            "SERVICE called out": self.called_out,
            f"{self.processes_left} processes left": bool(self.processes_left),
        }
        answered = [f"{name} got {status}" for name, status in self.runaways if status < 400]
        return [fault for fault, found in checks.items() if found] + answered


def runaway_queries(bystander: str) -> dict[str, str]:
    return {
        "sorted cross join": "SELECT * { ?a ?b ?c . ?d ?e ?f . ?g ?h ?i } ORDER BY ?c ?f",
        "counted cross join": "SELECT (COUNT(*) AS ?n) { ?a ?b ?c . ?d ?e ?f . ?g ?h ?i }",
        "endless answer": "SELECT * { ?a ?b ?c . ?d ?e ?f . ?g ?h ?i }",
        "nested braces": "ASK " + "{" * 30_000 + "}" * 30_000,
        "long sum": f"SELECT ({'+'.join('1' * 50_000)} AS ?x) {{}}",
        "nested SUBSTR": f"SELECT ({'SUBSTR(' * 25}'a'{',1)' * 25} AS ?x) {{}}",
        "many unions": f"SELECT * {{ {'UNION'.join(['{?s ?p ?o}'] * 5000)} }}",
        "SERVICE": f"SELECT * {{ ?s ?p 1SERVICESILENT<{bystander}>{{}} }}",
    }


def soak(folder: Path, seconds: float, *, timeout: float = 5) -> Outcome:
    outcome, releases = Outcome(), Releases(folder / "releases")
    (folder / "placeweave.toml").write_text('title = "Soak"\nbase = "http://example.org/"\n')
    old, new = (_release(releases, folder, word) for word in ("old", "new"))
    releases.switch(old)
    with (
        socket.create_server(("127.0.0.1", 0)) as bystander,
        placeweave_server("-C", folder, "serve", "--timeout", timeout) as (process, address),
        ThreadPoolExecutor(16) as threads,
    ):
        end = time.monotonic() + seconds
        runaways = runaway_queries(f"http://127.0.0.1:{bystander.getsockname()[1]}/")
        jobs = [threads.submit(_look_up, address, end, outcome) for _ in range(2)]
        jobs += [threads.submit(_run_away, address, end, it, outcome) for it in runaways.items()]
        children: set[psutil.Process] = set()
        while not all(job.done() for job in jobs):
            children.update(process.children(recursive=True))
            if time.monotonic() > end - seconds / 2:
                if releases.current_id() == old:
                    releases.switch(new)
                releases.prune(keep=1)
            time.sleep(0.25)
        for job in jobs:
            job.result()
        outcome.called_out = bool(select.select([bystander], [], [], 0)[0])
    outcome.processes_left = sum(child.is_running() for child in children)
    return outcome


def _release(releases: Releases, folder: Path, word: str) -> str:
    lines = (f'<urn:x:{n}> <urn:x:says> "{word} {n}" .\n' for n in range(THINGS))
    (file := folder / f"{word}.nt").write_text("".join(lines))
    return snapshot([file], releases.folder).id


def _look_up(address: str, end: float, outcome: Outcome) -> None:
    client, patience = Client(address), end + 30
    for number in cycle(range(THINGS)):
        started = time.monotonic()
        if started > (end if "new" in outcome.by_release else patience):
            return
        status, body = client.query(f"SELECT ?o {{ <urn:x:{number}> ?p ?o }}")
        outcome.slowest_seconds = max(outcome.slowest_seconds, time.monotonic() - started)
        rows = json.loads(body)["results"]["bindings"] if status == 200 else []
        match [row["o"]["value"].split() for row in rows]:
            case [[word, said]] if said == str(number):
                outcome.by_release[word] += 1
            case _:
                outcome.lost.append(f"{status} {body[:200]!r}")


def _run_away(address: str, end: float, runaway: tuple[str, str], outcome: Outcome) -> None:
    name, query = runaway
    for number in count():
        status, _ = Client(address).query(f"{query} # {number}")
        outcome.runaways[name, status] += 1
        if time.monotonic() + 1 > end:
            return
        time.sleep(1)


def _checked(seconds: float) -> Outcome:
    with TemporaryDirectory() as folder:
        outcome = soak(Path(folder), seconds)
    if outcome.faults:
        raise SystemExit("\n".join(outcome.faults))
    return outcome


def run(size: Size) -> Iterator[Figure]:
    outcome = _checked(seconds := 60 if size == "large" else 8)
    work = f"{seconds} s among {outcome.runaways.total()} runaway queries and a swap"
    yield Figure(f"{work}: lookups answered", "HTTP", outcome.by_release.total(), "requests")
    yield Figure(f"{work}: lookups lost", "HTTP", len(outcome.lost), "requests")
    yield Figure(f"{work}: slowest lookup", "HTTP", outcome.slowest_seconds, "s")


if __name__ == "__main__":
    print(_checked(float(sys.argv[1]) if sys.argv[1:] else 60))
