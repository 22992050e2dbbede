"""One table on its way to becoming a source."""

import math
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import polars as pl

from placeweave import sources
from placeweave.arrays import Geometries
from placeweave.errors import InputError
from placeweave.project.kinds import KINDS
from placeweave.project.tables import TableSettings
from placeweave.workflows.init import words

FOOTPRINTS = "footprints"
MOSTLY = 0.8

NUMBER = r"^\p{Sc}?[-+]?[\d.,' ]*\d([eE][-+]?\d+)?$"
IRI = r"^https?://[\w.-]+(:\d+)?([/?]([\w.~:/?@!$&'()*+,;=-]|%[0-9A-Fa-f]{2})*)?(#[\w.-]*)?$"


@dataclass(eq=False)
class Proposal:
    path: Path
    table: sources.Table
    """The cells as the settings so far make them."""
    settings: dict[str, Any]
    """The source's settings, spelled as in the project file."""
    name: str = ""
    kind: str | None = None
    """A kind of source, or `FOOTPRINTS`."""
    columns: dict[str, Any] = field(default_factory=dict)
    """The columns of the kind's fields."""
    used: set[str] = field(default_factory=set)
    """The table's columns that have been given a job."""
    geometries: Geometries | None = None
    """In CRS84, once the coordinate system is known."""
    dimension: int | None = None
    """0 for points, 1 for lines and 2 for polygons, whether or not the system is known."""
    comments: dict[str, str] = field(default_factory=dict)
    """Why a setting has its value."""
    doubts: list[str] = field(default_factory=list)
    """What the user should check."""
    obstacle: str | None = None
    """Why the source is written commented out."""

    @property
    def title(self) -> str:
        """The names of the file and of its sheet or layer."""
        return " ".join(filter(None, [self.path.name.partition(".")[0], self.part]))

    @property
    def part(self) -> str | None:
        return next(
            (self.settings[k] for k in ("sheet", "layer", "records") if k in self.settings), None
        )

    @property
    def unused(self) -> list[str]:
        """The columns that have values and no job."""
        return [c for c in self.table.columns if c not in self.used and len(self.values(c))]

    def ordered_columns(self) -> dict[str, Any]:
        """The columns in the order of the kind's fields."""
        fields = KINDS[self.kind].fields if self.kind else ()
        return {name: self.columns[name] for name in fields if name in self.columns}

    def headers(self, field: str) -> list[str]:
        """The columns chosen for a field."""
        chosen = self.columns.get(field, [])
        chosen = chosen if isinstance(chosen, list) else [chosen]
        return [column if isinstance(column, str) else column["column"] for column in chosen]

    def values(self, column: str) -> pl.Series:
        return self.table.frame[column].drop_nulls()

    def share(self, column: str, pattern: str) -> float:
        """The share of a column's values that match a regular expression."""
        values = self.values(column)
        return int(values.str.contains(pattern).sum()) / max(len(values), 1)

    def is_numeric(self, column: str, *, at_least: float = -math.inf) -> bool:
        try:
            return bool((self.table.numbers(column) >= at_least).all())
        except InputError:
            return False

    def variety(self, column: str) -> float:
        """The number of a column's distinct values for each row."""
        return self.values(column).n_unique() / max(len(self.table), 1)

    def candidates(self, role: str) -> list[str]:
        """The unused columns whose headers suit a role, the best first."""
        return words.matching(self.unused, role)

    def is_about(self, subject: str) -> bool:
        return words.says(self.title, f"about-{subject}")

    def set(self, key: str, value: Any, comment: str) -> None:
        self.settings[key] = value
        self.comments[key] = comment

    def add(self, key: str, rule: dict[str, Any]) -> None:
        """Add a rule to a list of replacements or filters."""
        self.settings.setdefault(key, []).append(rule)

    def derive(self, name: str, template: str, *, without: str | None = None) -> str:
        """Add a column, from whose cells any match of `without` is removed."""
        while self.table.find(name):
            name += "+"
        self.settings.setdefault("derive", {})[name] = template
        if without:
            self.add("replace", {"column": name, "pattern": without, "by": ""})
        self.used.add(name)
        self.reload()
        return name

    def reload(self) -> None:
        """Apply the settings that change cells."""
        keys = (
            "sheet",
            "layer",
            "records",
            "decimal",
            "nulls",
            "derive",
            "replace",
            "drop",
            "join",
        )
        chosen = {key: self.settings[key] for key in keys if key in self.settings}
        self.table = sources.load_cells(TableSettings(file=str(self.path), **chosen))
