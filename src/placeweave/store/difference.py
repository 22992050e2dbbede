"""What changed between two releases."""

from dataclasses import dataclass

import polars as pl

from placeweave import triples
from placeweave.store import parts
from placeweave.store.releases import Release
from placeweave.vocabulary import compact

_QUAD = ("s", "p", "o", "g")


@dataclass(frozen=True)
class Difference:
    """Two triple frames, with `g`."""

    added: pl.DataFrame
    removed: pl.DataFrame

    def by_property(self) -> list[dict[str, object]]:
        """How many triples of each property were added and removed, the most changed first."""
        added, removed = (
            frame.group_by("p").len(name)
            for name, frame in (("added", self.added), ("removed", self.removed))
        )
        counts = added.join(removed, on="p", how="full", coalesce=True).fill_null(0)
        ordered = counts.sort(pl.col("added") + pl.col("removed"), "p", descending=[True, False])
        return [
            {"property": compact(iri), "added": more, "removed": fewer}
            for iri, more, fewer in ordered.with_columns(p=triples.value(pl.col("p"))).rows()
        ]


def difference(old: Release, new: Release) -> Difference:
    return Difference(added=_only_in(new, old), removed=_only_in(old, new))


def _only_in(release: Release, other: Release) -> pl.DataFrame:
    common = {part.sha256 for part in other.parts()}
    changed = [release.part_file(part) for part in release.parts() if part.sha256 not in common]
    candidates = parts.scan(changed).select(_QUAD).unique().collect()
    # A triple that left one part may stand in another, so all of the other release is searched.
    kept = other.quads().filter(pl.col("p").is_in(candidates["p"].unique().implode()))
    missing = candidates.lazy().join(kept, on=_QUAD, how="anti", nulls_equal=True)
    return missing.sort(_QUAD).collect(engine="streaming")
