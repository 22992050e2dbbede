"""Dropping repeated quads from a stream of frames, in 16 bytes a quad."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

import numpy as np
import polars as pl

_SHARDS = 256


def distinct(frames: Iterable[pl.DataFrame]) -> Iterator[pl.DataFrame]:
    """Triple frames without the quads that came before. Rows of one predicate keep their order."""
    # Quads of different predicates cannot be equal, and small sets are quicker to search.
    seen: dict[tuple[int, int], _Seen] = defaultdict(_Seen)
    for frame in filter(len, frames):
        for part in _parts(frame):
            yield seen[part["p"].head(1).hash()[0] % _SHARDS, part.width].new_rows(part)


def _parts(frame: pl.DataFrame) -> Iterator[pl.DataFrame]:
    """The rows of each shard of predicates, those of the default graph apart and without `g`."""
    if "g" in frame and frame["g"].has_nulls():
        yield from _parts(frame.filter(pl.col("g").is_null()).drop("g"))
        frame = frame.drop_nulls()
    if len(frame) and (frame["p"] == frame["p"][0]).all():
        yield frame
    elif len(frame):
        shards = frame.with_columns(shard=pl.col("p").hash() % _SHARDS)
        yield from shards.partition_by("shard", include_key=False)


class _Seen:
    """The 128-bit fingerprints of the rows so far, sorted by their first half."""

    def __init__(self) -> None:
        self._first = self._second = np.empty(0, np.uint64)

    def new_rows(self, frame: pl.DataFrame) -> pl.DataFrame:
        """The rows that came neither earlier in this frame nor in one before it."""
        first, second = (frame.hash_rows(seed).to_numpy() for seed in (1, 2))
        order = np.argsort(first)
        first, second = first[order], second[order]
        starts = np.flatnonzero(
            np.r_[True, (first[1:] != first[:-1]) | (second[1:] != second[:-1])]
        )
        # The sort is not stable, and the output should not depend on it.
        first, second, rows = first[starts], second[starts], np.minimum.reduceat(order, starts)
        places = np.searchsorted(self._first, first)
        if len(self._first):
            new = (self._first.take(places, mode="clip") != first) | (
                self._second.take(places, mode="clip") != second
            )
            first, second, rows, places = first[new], second[new], rows[new], places[new]
        self._first = np.insert(self._first, places, first)
        self._second = np.insert(self._second, places, second)
        return frame if len(rows) == len(frame) else frame[np.sort(rows)]
