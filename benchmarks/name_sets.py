"""The labelled sets of names, and how results on them are scored."""

import csv
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from benchmarks.harness import SHARED
from placeweave.authority.records import Query
from placeweave.authority.results import Match
from placeweave.workflows.link.names import read_sheet

NAMES = SHARED / "data" / "names"
_NO_YEARS = {"birth": "unused", "death": "unused"}


@dataclass(frozen=True)
class NameSet:
    title: str
    folder: str
    file: str = "queries.csv"
    context: Sequence[str] = ()
    columns: Mapping[str, str] = field(default_factory=dict)
    fitted: bool = True

    @property
    def sheet(self) -> Path:
        return NAMES / self.folder / self.file

    @property
    def authority(self) -> Path:
        return NAMES / self.folder / "authority.csv"

    def labelled(self) -> tuple[Sequence[Query], list[str]]:
        """The queries, and for each the right id, which is empty if the authority has none."""
        sheet = read_sheet(self.sheet, context=self.context, columns=self.columns)
        with (NAMES / self.folder / "gold.csv").open(encoding="utf-8") as file:
            gold = {row["query_id"]: row["gold_id"] for row in csv.DictReader(file)}
        return sheet.queries, [gold[id] for id in sheet.table.frame["query_id"]]


SETS = (
    NameSet("Museums", "western-museums"),
    NameSet(
        "Museums, names alone",
        "western-museums",
        columns=_NO_YEARS | {"bio": "unused", "nationality": "unused"},
    ),
    NameSet("ULAN", "western-ulan"),
    NameSet("Chinese", "chinese-dila", context=["statement"]),
    NameSet(
        "Chinese, simplified", "chinese-dila", "queries_simplified.csv", ["statement"], fitted=False
    ),
    NameSet("Cross-script", "cross-script"),
    NameSet("Cross-script, names alone", "cross-script", columns=_NO_YEARS),
)


def scores(matches: Sequence[Match], gold: Sequence[str]) -> dict[str, float]:
    """Percentages. A right first candidate counts for top-1 only if the sheet would show it."""
    rows = [
        (match.status, bool(match.best and match.best.record.id == id), id)
        for match, id in zip(matches, gold, strict=True)
    ]
    shares = {
        "top-1": [right for _, right, id in rows if id],
        "precision": [right for status, right, _ in rows if status == "accepted"],
        "recall": [right and status == "accepted" for status, right, id in rows if id],
        "absent": [status == "absent" for status, _, id in rows if not id],
    }
    return {name: 100 * sum(hits) / len(hits) for name, hits in shares.items() if hits}
