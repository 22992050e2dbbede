"""Fills a release's Oxigraph store: from nothing, or by amending a copy of the last one.

Parts are parsed leniently, since every term was checked on its way into them.
"""

import shutil
from collections.abc import Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from pathlib import Path

import polars as pl
import pyoxigraph as ox

from placeweave import files, triples
from placeweave.progress import progress
from placeweave.store import parts

# Loading in pieces from two threads takes as long as one call does, in under half the memory.
_PIECE_BYTES = 48 << 20
_THREADS = 2
# Past these shares of the triples removed or added, a new store is the better choice.
_AMENDABLE = (0.05, 0.25)


class Loader:
    """Loads parts into a new store in the background, each as soon as it is given."""

    def __init__(self, folder: Path) -> None:
        self._store = ox.Store(folder)
        self._pool = ThreadPoolExecutor(_THREADS)
        self._jobs: list[Future[None]] = []

    def add(self, *part_files: Path) -> None:
        pieces = (piece for file in part_files for piece in _pieces(file))
        self._jobs += (self._pool.submit(self._load, *piece) for piece in pieces)

    def finish(self) -> None:
        with progress("Loading the store", len(self._jobs)) as advance:
            for job in self._jobs:
                job.result()
                advance(1)
        with progress("Optimising the store"):
            self._store.optimize()

    def wait(self) -> None:
        """Until the pieces are in. The optimising that follows leaves a core free."""
        wait(self._jobs)

    def stop(self) -> None:
        """Drop the pieces that have not begun."""
        self._pool.shutdown(cancel_futures=True)

    def _load(self, path: Path, start: int, size: int) -> None:
        with path.open("rb") as file:
            file.seek(start)
            self._store.bulk_load(file.read(size), ox.RdfFormat.N_QUADS, lenient=True)


def amend(
    folder: Path, part_files: Sequence[Path], *, old_store: Path, gone: list[Path], new: list[Path]
) -> bool:
    """Copy `old_store`, which lacks the parts `new` and has the parts `gone`, and bring it level.

    Returns False, having written nothing, when so much differs that a `Loader` is quicker.
    """
    everything = parts.scan(part_files)
    most_removed, most_added = (int(_count(everything) * share) for share in _AMENDABLE)
    if not -most_removed <= _count(parts.scan(new)) - _count(parts.scan(gone)) <= most_added:
        return False
    removed = _without(parts.scan(gone), parts.scan(new)).head(most_removed + 1).collect()
    added = _without(parts.scan(new), parts.scan(gone)).head(most_added + 1).collect()
    if removed.height > most_removed or added.height > most_added:
        return False
    # A removed triple may live on in another part, even in another spelling ("01" for "1").
    survivors = everything.filter(pl.col("p").is_in(removed["p"].unique().implode())).join(
        removed.lazy(), on=["s", "p"], how="semi"
    )

    shutil.copytree(old_store, folder, copy_function=_share_if_immutable)
    store = ox.Store(folder)
    for quad in triples.to_quads([removed]):
        store.remove(quad)
    for graph in removed["g"].drop_nulls().unique():
        name = ox.NamedNode(graph[1:-1])
        if next(store.quads_for_pattern(None, None, None, name), None) is None:
            store.remove_graph(name)
    store.flush()
    triples.write(pl.concat([added.lazy(), survivors]), additions := folder / "additions.nq")
    store.bulk_load(path=additions, lenient=True)
    additions.unlink()
    return True


def _pieces(path: Path) -> Iterator[tuple[Path, int, int]]:
    """The start and size of each piece of a file, cut between lines."""
    start, length = 0, path.stat().st_size
    with path.open("rb") as file:
        while start < length:
            file.seek(start + _PIECE_BYTES)
            file.readline()
            end = min(file.tell(), length)
            yield path, start, end - start
            start = end


def _count(frame: pl.LazyFrame) -> int:
    return int(frame.select(pl.len()).collect().item())


def _without(frame: pl.LazyFrame, other: pl.LazyFrame) -> pl.LazyFrame:
    return frame.join(other, on=["s", "p", "o", "g"], how="anti", nulls_equal=True)


def _share_if_immutable(source: str, target: str) -> None:
    """RocksDB never changes a table file once it is written, so releases can share them."""
    if source.endswith(".sst"):
        files.share(Path(source), Path(target))
    else:
        shutil.copyfile(source, target)
