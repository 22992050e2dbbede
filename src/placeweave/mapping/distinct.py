"""Dropping repeated quads from a stream of triple frames, in 16 bytes a quad."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

import numpy as np
import polars as pl
from numpy.typing import NDArray

_SHARDS = 256

Hashes = NDArray[np.uint64]


def distinct(frames: Iterable[pl.DataFrame]) -> Iterator[pl.DataFrame]:
    """The frames without any quad that came before, and otherwise in the same order."""
    # Quads of different predicates cannot be equal, and small sets are quicker to search.
    seen: dict[int, _Fingerprints] = defaultdict(_Fingerprints)
    for frame in filter(len, frames):
        first, second = _hashes(frame, seed=1), _hashes(frame, seed=2)
        shards = frame["p"].hash().to_numpy() % _SHARDS
        is_new = np.zeros(len(frame), bool)
        for shard in np.flatnonzero(np.bincount(shards.astype(np.intp))).tolist():
            rows = np.flatnonzero(shards == shard)
            is_new[rows[seen[shard].add(first[rows], second[rows])]] = True
        yield frame if is_new.all() else frame.filter(is_new)


def _hashes(frame: pl.DataFrame, seed: int) -> Hashes:
    """The same for a triple in the default graph, whether `g` is null or absent."""
    hashes = frame[["s", "p", "o"]].hash_rows(seed).to_numpy()
    if "g" in frame and frame["g"].count():
        return np.where(frame["g"].is_null(), hashes, hashes ^ frame["g"].hash(seed).to_numpy())
    return hashes


class _Fingerprints:
    """A set of 128-bit numbers, sorted by their first half."""

    def __init__(self) -> None:
        self._first = self._second = np.empty(0, np.uint64)

    def add(self, first: Hashes, second: Hashes) -> NDArray[np.intp]:
        """Returns the position of the first occurrence of each that is new."""
        order = np.argsort(first)
        first, second = first[order], second[order]
        differs = (first[1:] != first[:-1]) | (second[1:] != second[:-1])
        starts = np.flatnonzero(np.r_[True, differs])
        # The sort is not stable, and the output should not depend on it.
        first, second, rows = first[starts], second[starts], np.minimum.reduceat(order, starts)
        places = np.searchsorted(self._first, first)
        if len(self._first):
            new = self._first.take(places, mode="clip") != first
            new |= self._second.take(places, mode="clip") != second
            first, second, rows, places = first[new], second[new], rows[new], places[new]
        self._first = np.insert(self._first, places, first)
        self._second = np.insert(self._second, places, second)
        return rows
