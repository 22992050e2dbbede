"""Which records stand under which keys, as one sorted array.

Each number in it is the start of a key's hash, followed by a record's position.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain

import numpy as np
import polars as pl

from placeweave.arrays import Floats, Integers
from placeweave.authority.keys import FAMILY, Keys
from placeweave.authority.names.rarity import PRIOR_RECORDS

MOST_POSTINGS = 40_000
"""How many entries one search reads. It takes its rarest keys first."""

_RECORD_BITS = 28
_RECORD_MASK = (1 << _RECORD_BITS) - 1


@dataclass(frozen=True)
class Hits:
    """Each record that a search found, ordered by search."""

    search: Integers
    record: Integers
    score: Floats
    """The sum, over the keys that it was found by, of their worth times their rarity."""
    possible: Floats
    """For each search, about what a record that had all its words would score."""


def entries(keys: pl.Series, records: Integers) -> Integers:
    """What to merge into the array for these pairs."""
    return pl.Series(_hashes(keys) | records).unique().to_numpy()


class Postings:
    def __init__(self, entries: Integers, size: int) -> None:
        self._entries = entries
        self._population = size + PRIOR_RECORDS

    def counts(self, keys: Sequence[str]) -> Integers:
        return self._locate(keys)[1]

    def under(self, key: str) -> list[int]:
        (start,), (count,) = self._locate([key])
        return [entry & _RECORD_MASK for entry in self._entries[start : start + count].tolist()]

    def hits(self, searches: Sequence[Keys]) -> Hits:
        owner = np.repeat(np.arange(len(searches)), [len(keys) for keys in searches])
        worth = np.fromiter(chain.from_iterable(keys.values() for keys in searches), float)
        starts, counts = self._locate(list(chain.from_iterable(searches)))
        gains = worth * np.log(self._population / np.maximum(counts, 1))
        possible = np.bincount(
            owner, gains * ((counts > 0) | (worth == FAMILY)), len(searches)
        ).astype(float)

        order = np.lexsort((counts, owner))
        owner, starts, counts, gains = owner[order], starts[order], counts[order], gains[order]
        before = counts.cumsum() - counts
        counts = np.clip(MOST_POSTINGS - (before - before[owner.searchsorted(owner)]), 0, counts)
        places = np.repeat(starts - (counts.cumsum() - counts), counts)
        places += np.arange(len(places))

        # Sorting numbers that hold the search, the record and the key is quicker than an argsort.
        key_bits = len(owner).bit_length()
        found = self._entries[places]
        found &= _RECORD_MASK
        found <<= key_bits
        found |= np.repeat(owner << (_RECORD_BITS + key_bits) | np.arange(len(owner)), counts)
        found.sort()
        pairs = found >> key_bits
        is_first = np.ones(len(pairs), bool)
        np.not_equal(pairs[1:], pairs[:-1], out=is_first[1:])
        found &= (1 << key_bits) - 1
        scores = np.bincount(is_first.cumsum(), gains[found])[1:].astype(float, copy=False)
        pairs = pairs[is_first]
        return Hits(pairs >> _RECORD_BITS, pairs & _RECORD_MASK, scores, possible)

    def _locate(self, keys: Sequence[str]) -> tuple[Integers, Integers]:
        hashes = _hashes(pl.Series(keys, dtype=pl.String))
        starts = self._entries.searchsorted(hashes)
        return starts, self._entries.searchsorted(hashes | _RECORD_MASK, "right") - starts


def _hashes(keys: pl.Series) -> Integers:
    return keys.hash().to_numpy().view(np.int64) & ~_RECORD_MASK
