"""An authority's records, filed for look-up, in memory or in a folder.

There are three arrays. `lines` holds the records as JSON. `facts` has each record's place in that
and what ranks it among namesakes. `postings` is sorted, and each of its numbers is a key's hash
followed by a record's position. A folder's arrays are mapped, so opening it reads nothing.
"""

import io
import json
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import fields
from itertools import islice
from math import log
from pathlib import Path
from typing import Any, BinaryIO, Self

import numpy as np
import polars as pl
from numpy.typing import NDArray
from rapidfuzz import fuzz

from placeweave.authority import identifiers, keys
from placeweave.authority.names.rarity import PRIOR_RECORDS
from placeweave.authority.names.scripts import CJK, plain
from placeweave.authority.profiles import Profile
from placeweave.authority.records import Query, Record
from placeweave.progress import progress

CHUNK = 50_000
TEXTS = pl.List(pl.String)
SCHEMA = pl.Schema(
    {field.name: pl.String for field in fields(Record)}
    | dict.fromkeys(("variants", "periods", "places", "identifiers"), TEXTS)
    | {"point": pl.List(pl.Float64), "undifferentiated": pl.Boolean}
)

_RECORD_BITS = 28
_RECORD_MASK = np.uint64((1 << _RECORD_BITS) - 1)
_FACTS = np.dtype([("end", "i8"), ("birth", "i2"), ("death", "i2"), ("initials", "i4")])

_MOST_POSTINGS = 40_000
_MOST_CANDIDATES = 60
_MOST_SEARCHED = 500
_BATCH = 500
_SAME_YEAR, _SAME_INITIAL = 4.0, 1.5
_SHARE_OF_BEST = 0.55


def frames(records: Iterable[Record]) -> Iterator[pl.DataFrame]:
    """Records in chunks of columns, which is how an index takes them in."""
    stream = iter(records)
    while chunk := list(islice(stream, CHUNK)):
        yield pl.DataFrame({name: [getattr(r, name) for r in chunk] for name in SCHEMA}, SCHEMA)


class Index:
    """An `Authority` whose records are all at hand."""

    def __init__(
        self,
        lines: NDArray[np.uint8],
        facts: NDArray[Any],
        postings: NDArray[np.uint64],
        about: dict[str, Any],
    ) -> None:
        self._lines, self._postings = memoryview(lines), postings
        self._ends, self._births, self._deaths, self._initials = (facts[n] for n in _FACTS.names)
        self._scripts: dict[str, bool] = about["scripts"]
        self.name: str = about["name"]
        self.version: str = about["version"]
        self.size = len(facts)

    @classmethod
    def of(cls, records: Iterable[Record], *, name: str = "records", version: str = "") -> Self:
        """An index in memory."""
        lines = io.BytesIO()
        facts, postings, scripts = _file(frames(records), lines)
        about = {"name": name, "version": version, "scripts": scripts}
        return cls(np.frombuffer(lines.getvalue(), np.uint8), facts, postings, about)

    @staticmethod
    def write(chunks: Iterable[pl.DataFrame], folder: Path, *, version: str) -> int:
        """File records in a folder, and say how many there were."""
        with (folder / "records.jsonl").open("wb") as lines:
            facts, postings, scripts = _file(chunks, lines)
        np.save(folder / "facts.npy", facts)
        np.save(folder / "postings.npy", postings)
        (folder / "about.json").write_text(json.dumps({"version": version, "scripts": scripts}))
        return len(facts)

    @classmethod
    def open(cls, folder: Path, *, name: str) -> Self:
        return cls(
            np.asarray(np.memmap(folder / "records.jsonl", np.uint8, "r")),
            np.asarray(np.load(folder / "facts.npy", "r")),
            np.asarray(np.load(folder / "postings.npy", "r")),
            json.loads((folder / "about.json").read_text()) | {"name": name},
        )

    def candidates(self, queries: Sequence[Query]) -> Iterator[list[Record]]:
        for start in range(0, len(queries), _BATCH):
            profiles = [Profile(query) for query in queries[start : start + _BATCH]]
            sought = [keys.sought(profile, **self._scripts) for profile in profiles]
            ranges = self._ranges({key for each in sought for key in each})
            for profile, worth in zip(profiles, sought, strict=True):
                positions, scores = self._hits(worth, ranges)
                scores += self._agreement(profile, positions)
                yield self._best(positions, scores, _MOST_CANDIDATES)

    def counts(self, words: Collection[str]) -> dict[str, int]:
        ranges = self._ranges(words)
        return {word: len(ranges.get(word, ())) for word in words}

    def get(self, id: str) -> Record | None:
        """The record with this id, or else the only one that this IRI identifies."""
        if found := [record for record in self._under(keys.ID + id) if record.id == id]:
            return found[0]
        known = identifiers.recognise(id)
        found = [r for r in self._under(f"{keys.IDENTIFIER}{known}") if known in r.identifiers]
        return found[0] if len(found) == 1 else None

    def search(self, text: str, limit: int = 10) -> list[Record]:
        worth = keys.sought(Profile(Query(name=text)), **self._scripts)
        records = self._best(*self._hits(worth, self._ranges(worth)), _MOST_SEARCHED)
        typed = plain(text).replace(",", " ")

        def likeness(record: Record) -> tuple[int, float]:
            names = (plain(name).replace(",", " ") for name in (record.name, *record.variants))
            return max(
                (sum(word in name for word in typed.split()), fuzz.token_sort_ratio(typed, name))
                for name in names
            )

        return sorted(records, key=likeness, reverse=True)[:limit]

    def _ranges(self, wanted: Collection[str]) -> dict[str, range]:
        """Where in the postings each key is, for those that are there."""
        names = list(wanted)
        hashes = _hashes(pl.Series(names, dtype=pl.String))
        starts = self._postings.searchsorted(hashes).tolist()
        ends = self._postings.searchsorted(hashes | _RECORD_MASK, "right").tolist()
        return {n: range(s, e) for n, s, e in zip(names, starts, ends, strict=True) if e > s}

    def _hits(
        self, worth: keys.Keys, ranges: dict[str, range]
    ) -> tuple[NDArray[np.int64], NDArray[np.float64]]:
        """The records under the rarest keys, and the sum of those keys' rarities for each."""
        found = sorted((len(ranges[key]), key) for key in worth if key in ranges)
        lists, rarities, budget = [self._postings[:0]], [0.0], _MOST_POSTINGS
        for count, key in found:
            if count > budget and len(lists) > 1:
                break
            budget -= count
            lists.append(self._postings[ranges[key].start : ranges[key].stop])
            rarities.append(worth[key] * log((self.size + PRIOR_RECORDS) / count))
        hits = (np.concatenate(lists) & _RECORD_MASK).view(np.int64)
        positions, inverse = np.unique(hits, return_inverse=True)
        each = np.repeat(rarities, [len(part) for part in lists])
        return positions, np.bincount(inverse, each).astype(np.float64)

    def _agreement(self, profile: Profile, positions: NDArray[np.int64]) -> NDArray[np.float64]:
        """What years and initials add, so that the right one of many namesakes is among the best."""
        words = (w for name in profile.heading.names if not name.cjk for w in name.words)
        initials = sum({keys.initial_bit(word) for word in words})
        bonus = _SAME_INITIAL * np.bitwise_count(self._initials[positions] & initials)
        for span, years in zip(profile.life, (self._births, self._deaths), strict=False):
            if span:
                bonus += _SAME_YEAR * (years[positions] == (span[0] + span[1]) // 2)
        return bonus

    def _best(
        self, positions: NDArray[np.int64], scores: NDArray[np.float64], limit: int
    ) -> list[Record]:
        good = np.flatnonzero(scores >= _SHARE_OF_BEST * scores.max(initial=0))
        best = good[np.argsort(-scores[good], kind="stable")[:limit]]
        return [self._record(position) for position in positions[best].tolist()]

    def _under(self, key: str) -> list[Record]:
        found = self._postings[self._ranges([key]).get(key, range(0))] & _RECORD_MASK
        return [self._record(position) for position in found.tolist()]

    def _record(self, position: int) -> Record:
        line = self._lines[self._ends[position - 1] if position else 0 : self._ends[position]]
        values = json.loads(str(line, "utf-8"))
        return Record(**{k: tuple(v) if type(v) is list else v for k, v in values.items() if v})


def _hashes(texts: pl.Series) -> NDArray[np.uint64]:
    return texts.hash().to_numpy() & ~_RECORD_MASK


def _file(
    chunks: Iterable[pl.DataFrame], lines: BinaryIO
) -> tuple[NDArray[Any], NDArray[np.uint64], dict[str, bool]]:
    """Write the records' lines, and give the other two arrays and the scripts that were met."""
    facts, postings = [np.empty(0, _FACTS)], [np.empty(0, np.uint64)]
    count = in_characters = in_letters = 0
    with progress("Indexing records") as advance:
        for chunk in chunks:
            text = chunk.write_ndjson().encode()
            new = np.zeros(chunk.height, _FACTS)
            new["end"] = lines.tell() + np.flatnonzero(np.frombuffer(text, np.uint8) == ord("\n"))
            lines.write(text)
            new["birth"] = _year(chunk, "birth", r"(\d{3,4})\??-")
            new["death"] = _year(chunk, "death", r"-\D*(\d{3,4})")
            filed, initials = keys.filed(chunk.with_row_index("record"))
            new["initials"][initials["record"].to_numpy()] = initials["initials"].to_numpy()
            positions = filed["record"].to_numpy().astype(np.uint64) + np.uint64(count)
            postings.append(pl.Series(_hashes(filed["key"]) | positions).unique().to_numpy())
            facts.append(new)
            count += chunk.height
            in_letters += initials.height
            names = pl.concat([chunk["name"], chunk["variants"].explode()])
            in_characters += names.str.contains(f"[{CJK}]").sum()
            advance(chunk.height)
    merged = np.concatenate(postings)
    merged.sort()
    return (
        np.concatenate(facts),
        merged,
        {"letters": in_letters > 0, "characters": in_characters > 0},
    )


def _year(chunk: pl.DataFrame, event: str, in_heading: str) -> NDArray[Any]:
    """A quick reading, which only ranks candidates. The evidence reads dates in full."""
    year = pl.coalesce(
        pl.col(event).str.extract(r"(\d{3,4})"), pl.col("name").str.extract(in_heading)
    )
    return chunk.select(year.cast(pl.Int16, strict=False).fill_null(0)).to_series().to_numpy()
