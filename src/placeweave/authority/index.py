"""An authority's records, filed for look-up, in memory or in a folder.

There are three arrays: the records as lines of JSON, the facts that rank a record among its
namesakes, and the postings. A folder's arrays are mapped, so opening it reads nothing.
"""

import io
import json
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import fields
from functools import lru_cache
from itertools import islice, pairwise
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple, Self

import numpy as np
import polars as pl
from numpy.typing import NDArray
from rapidfuzz import fuzz

from placeweave.arrays import Floats, Integers
from placeweave.authority import identifiers, keys
from placeweave.authority.names.scripts import plain
from placeweave.authority.postings import Postings, entries
from placeweave.authority.profiles import Profile, profile
from placeweave.authority.records import Query, Record
from placeweave.progress import progress

CHUNK = 50_000
TEXTS = pl.List(pl.String)
SCHEMA = pl.Schema(
    {field.name: pl.String for field in fields(Record)}
    | dict.fromkeys(("variants", "periods", "places", "identifiers"), TEXTS)
    | {"point": pl.List(pl.Float64), "radius": pl.Float64, "undifferentiated": pl.Boolean}
)

_FACT_TYPES = {"end": "i8", "birth": "i2", "death": "i2", "initials": "i4"}
_FACTS = np.dtype(list(_FACT_TYPES.items()))

_BATCH = 50
_MOST_CONTEMPORARIES = 5
_SAME_YEAR, _SAME_INITIAL = 4.0, 1.5


class _Reach(NamedTuple):
    """How far down a ranking to go."""

    limit: int
    share_of_best: float = 0.0
    share_of_possible: float = 0.0
    initials: int = 0
    """How many initials a record must share, unless it shares a year."""


_BY_SPELLING = _Reach(60, 0.55, 0.42, 2)
_BY_SOUND = _Reach(40)
_BY_HAND = _Reach(500)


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
        postings: Integers,
        name: str,
        version: str,
        folder: Path | None = None,
    ) -> None:
        self._lines, self._postings = lines.data, Postings(postings, len(facts))
        self._ends, self._births, self._deaths, self._initials = (facts[n] for n in _FACT_TYPES)
        self._in_letters = np.count_nonzero(self._initials) / max(len(facts), 1)
        self.name, self.version, self.folder = name, version, folder
        self.size = len(facts)

    def __reduce__(self) -> tuple[Any, ...]:
        return _reopened, (self.folder, self.name)

    @classmethod
    def of(cls, records: Iterable[Record], *, name: str = "records", version: str = "") -> Self:
        """An index in memory."""
        lines = io.BytesIO()
        facts, postings = _file(frames(records), lines)
        return cls(np.frombuffer(lines.getvalue(), np.uint8), facts, postings, name, version)

    @staticmethod
    def write(chunks: Iterable[pl.DataFrame], folder: Path, *, version: str) -> int:
        """File records in a folder, and say how many there were."""
        with (folder / "records.jsonl").open("wb") as lines:
            facts, postings = _file(chunks, lines)
        np.save(folder / "facts.npy", facts)
        np.save(folder / "postings.npy", postings)
        (folder / "version.txt").write_text(version)
        return len(facts)

    @classmethod
    def open(cls, folder: Path, *, name: str) -> Self:
        return cls(
            np.asarray(np.memmap(folder / "records.jsonl", np.uint8, "r")),
            np.asarray(np.load(folder / "facts.npy", "r")),
            np.asarray(np.load(folder / "postings.npy", "r")),
            name,
            (folder / "version.txt").read_text(),
            folder,
        )

    def candidates(self, queries: Sequence[Query]) -> Iterator[list[Record]]:
        for start in range(0, len(queries), _BATCH):
            batch = [profile(query) for query in queries[start : start + _BATCH]]
            spelled = [keys.spelled(each, self._in_letters) for each in batch]
            found = self._best(batch, spelled, _BY_SPELLING)
            records = [[self._record(at) for at in positions] for positions in found]
            sounded = [self._by_sound(*pair) for pair in zip(batch, records, strict=True)]
            if any(sounded):
                for at, more in enumerate(self._best(batch, sounded, _BY_SOUND)):
                    more += self._contemporaries(batch[at]) if sounded[at] else []
                    new = (
                        position for position in dict.fromkeys(more) if position not in found[at]
                    )
                    records[at] += map(self._record, new)
            yield from records

    def counts(self, words: Collection[str]) -> dict[str, int]:
        return dict(zip(words, self._postings.counts(list(words)).tolist(), strict=True))

    def get(self, id: str) -> Record | None:
        """The record with this id, or else the only one that this IRI identifies."""
        if found := [record for record in self._under(keys.ID + id) if record.id == id]:
            return found[0]
        known = identifiers.recognise(id)
        found = [r for r in self._under(f"{keys.IDENTIFIER}{known}") if known in r.identifiers]
        return found[0] if len(found) == 1 else None

    def search(self, text: str, limit: int = 10) -> list[Record]:
        asked = profile(Query(name=text))
        (found,) = self._best([asked], [keys.spelled(asked, self._in_letters)], _BY_HAND)
        typed = plain(text).replace(",", " ")

        def likeness(record: Record) -> tuple[int, float]:
            names = (plain(name).replace(",", " ") for name in (record.name, *record.variants))
            return max(
                (sum(word in name for word in typed.split()), fuzz.token_sort_ratio(typed, name))
                for name in names
            )

        return sorted(map(self._record, found), key=likeness, reverse=True)[:limit]

    def _best(
        self, batch: Sequence[Profile], searches: Sequence[keys.Keys], reach: _Reach
    ) -> list[list[int]]:
        """For each search, the positions of its best records."""
        hits = self._postings.hits(searches)
        birth, death, initials = np.array([_facts_of(each) for each in batch]).T

        def floor(search: Integers, score: Floats) -> tuple[Floats, Floats]:
            """For each search, its best score and the least that is kept."""
            best = np.zeros(len(batch))
            np.maximum.at(best, search, score)
            least = reach.share_of_possible * hits.possible
            return best, np.maximum(reach.share_of_best * best, least)

        # Most hits are on one common key, and no year or initial could lift them far enough.
        lift = _SAME_YEAR * (birth >= 0) + _SAME_YEAR * (death >= 0)
        lift += _SAME_INITIAL * np.bitwise_count(initials)
        _, least = floor(hits.search, hits.score)
        near = np.flatnonzero(hits.score >= (least - lift)[hits.search])
        search, record = hits.search[near], hits.record[near]

        # Years and initials bring the right one of a thousand namesakes among the best.
        years = (self._births[record] == birth[search]).astype(np.int8)
        years += self._deaths[record] == death[search]
        theirs = self._initials[record]
        shared = np.bitwise_count(theirs & initials[search])
        score = hits.score[near] + _SAME_YEAR * years + _SAME_INITIAL * shared

        best, least = floor(search, score)
        needed = np.minimum(np.bitwise_count(initials), reach.initials)[search]
        fitting = (years > 0) | (shared >= np.minimum(needed, np.bitwise_count(theirs)))
        kept = np.flatnonzero((score >= least[search]) & (fitting | (score == best[search])))
        score, record = score[kept], record[kept]
        ends = search[kept].searchsorted(np.arange(len(batch) + 1)).tolist()
        return [_highest(score[a:b], record[a:b], reach.limit) for a, b in pairwise(ends)]

    def _by_sound(self, asked: Profile, found: list[Record]) -> keys.Keys:
        """The keys of transcriptions, unless the very name has been found."""
        sounded = keys.sounded(asked, self._in_letters)
        if sounded and found:
            theirs = {name.words for name in Profile(found[0]).names(asked.is_person)}
            if any(name.words in theirs for name in asked.heading.names):
                return {}
        return sounded

    def _contemporaries(self, asked: Profile) -> list[int]:
        """The records with both years of a row, if they are few. Its name may be in no key."""
        birth, death, _ = asked.life
        if not (birth and death):
            return []
        found = np.flatnonzero((self._births == birth[0]) & (self._deaths == death[0]))
        return found.tolist() if len(found) <= _MOST_CONTEMPORARIES else []

    def _under(self, key: str) -> list[Record]:
        return [self._record(position) for position in self._postings.under(key)]

    def _record(self, position: int) -> Record:
        line = self._lines[self._ends[position - 1] if position else 0 : self._ends[position]]
        return Record.from_row(json.loads(str(line, "utf-8")))


@lru_cache(maxsize=1)
def _reopened(folder: Path, name: str) -> Index:
    """An index reaches another process as the name of its folder."""
    return Index.open(folder, name=name)


def _highest(scores: Floats, records: Integers, limit: int) -> list[int]:
    """Best first, and equal ones in the order of the file."""
    if len(scores) > limit:
        high = scores >= np.partition(scores, -limit)[-limit]
        scores, records = scores[high], records[high]
    best: list[int] = records[(-scores).argsort(kind="stable")[:limit]].tolist()
    return best


def _facts_of(asked: Profile) -> tuple[int, int, int]:
    """A query's years and initials, as the records' are kept. No record has the year -1."""
    birth, death, _ = asked.life
    words = (word for name in asked.heading.names if not name.cjk for word in name.words)
    initials = sum({keys.initial_bit(word) for word in words})
    return sum(birth) // 2 if birth else -1, sum(death) // 2 if death else -1, initials


def _file(chunks: Iterable[pl.DataFrame], lines: BinaryIO) -> tuple[NDArray[Any], Integers]:
    """Write the records' lines, and give the other two arrays."""
    facts = [np.empty(0, _FACTS)]
    postings: list[Integers] = [np.empty(0, np.int64)]
    count = 0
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
            postings.append(entries(filed["key"], filed["record"].to_numpy().astype(int) + count))
            facts.append(new)
            count += chunk.height
            advance(chunk.height)
    merged = np.concatenate(postings)
    merged.sort()
    return np.concatenate(facts), merged


def _year(chunk: pl.DataFrame, event: str, in_heading: str) -> NDArray[Any]:
    """A quick reading, which only ranks candidates. The evidence reads dates in full."""
    year = pl.coalesce(
        pl.col(event).str.extract(r"(\d{3,4})"), pl.col("name").str.extract(in_heading)
    )
    return chunk.select(year.cast(pl.Int16, strict=False).fill_null(0)).to_series().to_numpy()
