"""Loading a release into another SPARQL store, so that a failure leaves the old data served."""

import io
from collections.abc import Iterator
from hashlib import sha256
from importlib.resources import files
from pathlib import Path
from secrets import token_hex

import httpx
import polars as pl
import pyoxigraph as ox

from placeweave import triples
from placeweave.errors import CheckError, InputError
from placeweave.progress import progress
from placeweave.project import Project
from placeweave.store.engine import Dataset, Engine
from placeweave.store.graph_store import GraphStore
from placeweave.store.pushed import Copy, Pointer
from placeweave.store.releases import Release, Releases
from placeweave.store.remote import Endpoint
from placeweave.vocabulary import RDF

# Virtuoso takes 10 MB in a request.
_REQUEST_BYTES = 4 * 2**20


def push(
    folder: str | Path,
    graph_store: str,
    *,
    endpoint: str | None = None,
    login: tuple[str, str] | None = None,
) -> Copy:
    """Load the current release through a Graph Store URL, check it, and point the store to it.

    `endpoint` is the same store's query URL, by default `backend` in the [serve] settings.
    """
    project = Project.open(folder)
    if not (url := endpoint or project.settings.serve.backend):
        raise InputError("Name the store's query URL with --endpoint, or as `backend` in [serve].")
    releases = Releases(project.releases)
    with releases.locked(), httpx.Client() as client:
        return _Push(releases.current(), GraphStore(client, graph_store, login), url).run()


class _Push:
    def __init__(self, release: Release, store: GraphStore, endpoint: str) -> None:
        self._release, self._store, self._endpoint = release, store, endpoint
        self._base = release.manifest.base
        self._pointer = Pointer.read(endpoint, self._base)

    def run(self) -> Copy:
        default = f"{self._base}graph/{self._release.id}/{token_hex(4)}"
        copy = Copy(release=self._release.id, default=default, named=self._named_graphs())
        old = self._pointer.copies
        new_graphs = self._not_there_yet(copy)
        self._delete_loose()
        self._point(old, loose=new_graphs)
        self._load({None if graph == default else graph: graph for graph in new_graphs})
        kept = (copy, *old[:1])
        dropped = {graph for it in old[1:] for graph in it.graphs}
        self._point(kept, loose=dropped.difference(*(it.graphs for it in kept)))
        self._delete_loose()
        return copy

    def _named_graphs(self) -> dict[str, str]:
        names = self._release.quads().select("g").drop_nulls().unique().collect()["g"]
        hashes = {}
        for name in sorted(name[1:-1] for name in names):
            if not name.startswith(self._base):
                raise InputError(
                    f"The graph {name} is not under {self._base}, and loading it could overwrite "
                    "another's. Rename it in its source, or move its triples to the default graph."
                )
            digest = sha256()
            for body, _ in _requests(self._release, name):
                digest.update(body)
            hashes[name] = digest.hexdigest()
        return hashes

    def _not_there_yet(self, copy: Copy) -> set[str]:
        """A run's graph keeps its name, which queries join on, and is shared between releases."""
        there = {name: it for old in self._pointer.copies for name, it in old.named.items()}
        for name in copy.named.keys() & there.keys():
            if copy.named[name] != there[name]:
                raise InputError(
                    f"The graph {name} is being served with other content, and cannot be "
                    "replaced in one step. Give it a new name."
                )
        return copy.graphs - there.keys()

    def _load(self, names: dict[str | None, str]) -> None:
        total = sum(part.triples for part in self._release.parts())
        with progress("Loading triples", total) as advance:
            for here, there in names.items():
                self._store.delete(there)
                for body, count in _requests(self._release, here):
                    self._store.add(there, body)
                    advance(count)
                self._check(here, there)

    def _check(self, here: str | None, there: str) -> None:
        local = Engine.open(self._release)
        wanted = _size(local, Dataset((here,)) if here else None)
        found = _size(Engine(Endpoint(self._endpoint)), Dataset((there,)))
        if found < wanted:
            raise CheckError(
                f"{self._endpoint} shows {found:,} of the {wanted:,} triples sent to {there}. "
                "Its pointer has not moved. Do both URLs belong to one store?"
            )

    def _point(self, copies: tuple[Copy, ...], loose: set[str]) -> None:
        number = self._pointer.number + 1
        self._pointer = Pointer(number=number, copies=copies, loose=tuple(sorted(loose)))
        graph = Pointer.graph(self._base)
        state = ox.Literal(self._pointer.model_dump_json())
        entry = ox.Triple(ox.NamedNode(f"{graph}/{number:09}"), ox.NamedNode(RDF.value), state)
        self._store.add(graph, f"{entry} .\n".encode())

    def _delete_loose(self) -> None:
        for graph in self._pointer.loose:
            self._store.delete(graph)


def _size(engine: Engine, dataset: Dataset | None) -> int:
    query = files("placeweave.store").joinpath("size.rq").read_text()
    return int(engine.query(query, dataset=dataset).rows()[0]["triples"])


def _requests(release: Release, graph: str | None) -> Iterator[tuple[bytes, int]]:
    """One graph as pieces of N-Triples, each with its number of triples."""
    in_graph = pl.col("g") == triples.term(graph) if graph else pl.col("g").is_null()
    rows = release.quads().filter(in_graph).select("s", "p", "o")
    blank = pl.col("s").str.starts_with("_:") | pl.col("o").str.starts_with("_:")
    size = pl.sum_horizontal(pl.all().str.len_bytes()).cast(pl.Int64) + len("   .\n")
    for batch in rows.filter(~blank).collect_batches(chunk_size=500_000):
        numbered = batch.with_columns(request=size.cum_sum() // _REQUEST_BYTES)
        yield from map(_request, numbered.partition_by("request", include_key=False))
    # A blank node's label holds only within one request.
    if (linked := rows.filter(blank).collect()).height:
        yield _request(linked)


def _request(frame: pl.DataFrame) -> tuple[bytes, int]:
    triples.write(frame, body := io.BytesIO())
    return body.getvalue(), frame.height
