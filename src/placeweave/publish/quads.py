"""A release's distinct quads, a batch at a time and always in the same order."""

from collections.abc import Iterator

import polars as pl

from placeweave.mapping.distinct import distinct
from placeweave.progress import progress
from placeweave.store import parts
from placeweave.store.manifest import Part, Role
from placeweave.store.releases import Release

DEFAULT_GRAPH: tuple[Role, ...] = ("facts", "ontology", "metadata")

_BATCH_ROWS = 200_000


def stream(release: Release, *roles: Role, by_subject: bool = False) -> Iterator[pl.DataFrame]:
    """Triple frames of the parts that have these roles, in the order of the roles.

    `by_subject` brings together what a part says about each subject, as Turtle can make use of.
    """
    chosen = [part for role in roles for part in release.parts(role) if part.triples]
    with progress("Writing", sum(part.triples for part in chosen)) as advance:
        batches = (batch for part in chosen for batch in _batches(release, part, by_subject))
        for frame in distinct(batches):
            yield frame
            advance(len(frame))


def _batches(release: Release, part: Part, by_subject: bool) -> Iterator[pl.DataFrame]:
    quads = parts.scan([release.part_file(part)]).drop("entailed")
    if by_subject:
        yield from quads.collect().sort("s", maintain_order=True).iter_slices(_BATCH_ROWS)
    else:
        for start in range(0, part.triples, _BATCH_ROWS):
            yield quads.slice(start, _BATCH_ROWS).collect()
