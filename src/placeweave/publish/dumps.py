"""Compressed dumps of a release, with checksums. The same data gives the same bytes."""

import gzip
from dataclasses import dataclass
from io import BytesIO
from pathlib import Path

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
    media_type: str
    roles: tuple[Role, ...]


_DUMPS = (
    Dump("facts.nt.gz", "The default graph", "application/n-triples", quads.DEFAULT_GRAPH),
    Dump("predictions.nq.gz", "Model results, not facts", "application/n-quads", ("results",)),
)


def offered(release: Release) -> list[Dump]:
    """The dumps that a release has, whether or not they are made yet."""
    facts, predictions = _DUMPS
    if any(part.triples for part in release.parts("results")):
        return [facts, predictions]
    return [facts]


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
            triples.write(frame, lines := BytesIO())
            packed.write(lines.getbuffer())
