"""Compressed dumps of a release, with checksums. The same data gives the same bytes."""

import gzip
from dataclasses import dataclass
from functools import lru_cache
from io import BytesIO
from pathlib import Path

import polars as pl
from filelock import FileLock

from placeweave import files, triples
from placeweave.publish import quads
from placeweave.store.manifest import Role
from placeweave.store.releases import Release

CHECKSUMS = "SHA256SUMS"

# The first download waits for the compression, so speed counts for more than size.
_COMPRESSION = 3


@dataclass(frozen=True)
class Dump:
    name: str
    title: str
    roles: tuple[Role, ...]
    named: bool
    """Whether it holds the named graphs of those parts, or else their default graph."""

    @property
    def media_type(self) -> str:
        return "application/n-quads" if self.named else "application/n-triples"


_FACTS = Dump("facts.nt.gz", "The default graph", quads.DEFAULT_GRAPH, named=False)
_NAMED = (
    # Only RDF files that are served as they are have named graphs among their facts.
    Dump("graphs.nq.gz", "The named graphs", ("facts",), named=True),
    Dump("predictions.nq.gz", "Model results, not facts", ("results",), named=True),
)


@lru_cache(maxsize=8)
def offered(release: Release) -> tuple[Dump, ...]:
    """The dumps that a release has, whether or not they are made yet."""
    in_graphs = pl.col("g").count()
    named = (d for d in _NAMED if release.quads(*d.roles).select(in_graphs).collect().item())
    return (_FACTS, *named)


def make(release: Release) -> Path:
    """The folder that holds the dumps and `CHECKSUMS`. One process makes them, on first use."""
    (folder := release.cache_folder() / "dumps").mkdir(exist_ok=True)
    with release.held(), FileLock(folder / ".lock"):
        if not (folder / CHECKSUMS).exists():
            for remnant in folder.glob(".*.gz"):
                remnant.unlink()
            for dump in offered(release):
                _write(release, dump, folder / dump.name)
            lines = (f"{files.sha256(folder / d.name)}  {d.name}\n" for d in offered(release))
            with files.replacing(folder / CHECKSUMS) as draft:
                draft.write_text("".join(lines), "ascii")
    return folder


def checksums(folder: Path) -> dict[str, str]:
    lines = (folder / CHECKSUMS).read_text("ascii").splitlines()
    return {name: checksum for checksum, name in map(str.split, lines)}


def _write(release: Release, dump: Dump, path: Path) -> None:
    with (
        files.replacing(path) as draft,
        draft.open("wb") as file,
        gzip.GzipFile("", "wb", _COMPRESSION, file, mtime=0) as packed,
    ):
        for frame in quads.stream(release, *dump.roles):
            triples.write(frame.filter(pl.col("g").is_not_null() == dump.named), lines := BytesIO())
            packed.write(lines.getbuffer())
