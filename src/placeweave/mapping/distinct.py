"""Dropping repeated quads from a stream of triple frames, in 16 bytes a quad."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

import numpy as np
import polars as pl
from numpy.typing import NDArray

Hashes = NDArray[np.uint64]


def distinct(frames: Iterable[pl.DataFrame]) -> Iterator[pl.DataFrame]:
    """The frames without any quad that came before, and otherwise in the same order."""
    # Quads of different predicates cannot be equal, and small sets are quicker to search.
    seen: dict[np.uint8, _Fingerprints] = defaultdict(_Fingerprints)
    for frame in filter(len, frames):
        predicates = frame["p"].hash().to_numpy()
        first, second = (_hashes(frame, seed) ^ predicates for seed in (1, 2))
        shards = predicates.astype(np.uint8)
        is_new = np.zeros(len(frame), bool)
        if shards.min() == shards.max():
            is_new[seen[shards[0]].add(first, second)] = True
        else:
            for shard in np.unique(shards):
                rows = np.flatnonzero(shards == shard)
                is_new[rows[seen[shard].add(first[rows], second[rows])]] = True
        yield frame if is_new.all() else frame.filter(is_new)


def _hashes(frame: pl.DataFrame, seed: int) -> Hashes:
    """The same for a triple in the default graph, whether `g` is null or absent."""
    hashes = frame[["s", "o"]].hash_rows(seed).to_numpy()
    if "g" in frame and frame["g"].count():
        return np.where(frame["g"].is_null(), hashes, hashes ^ frame["g"].hash(seed).to_numpy())
    return hashes


class _Fingerprints:
    """A set of 128-bit numbers, in runs that are each sorted by their first half.

    A run is merged into the one before when it catches up with it, so there are few runs, and no
    number is moved more than a few times.
    """

    def __init__(self) -> None:
        self._runs: list[tuple[Hashes, Hashes]] = []

    def add(self, first: Hashes, second: Hashes) -> NDArray[np.intp]:
        """Returns the position of the first occurrence of each that is new."""
        rows = np.argsort(first)
        first, second = first[rows], second[rows]
        differs = (first[1:] != first[:-1]) | (second[1:] != second[:-1])
        if not differs.all():
            starts = np.flatnonzero(np.r_[True, differs])
            # The sort is not stable, and the output should not depend on it.
            first, second, rows = first[starts], second[starts], np.minimum.reduceat(rows, starts)
        for firsts, seconds in self._runs:
            places = np.searchsorted(firsts, first)
            known = np.flatnonzero(firsts.take(places, mode="clip") == first)
            if len(known := known[seconds[places[known]] == second[known]]):
                new = np.delete(np.arange(len(first)), known)
                first, second, rows = first[new], second[new], rows[new]
        while self._runs and len(self._runs[-1][0]) <= 2 * len(first):
            firsts, seconds = self._runs.pop()
            # A stable sort merges two sorted runs in one pass.
            order = np.argsort(first := np.concatenate([firsts, first]), kind="stable")
            first, second = first[order], np.concatenate([seconds, second])[order]
        if len(first):
            self._runs.append((first, second))
        return rows
