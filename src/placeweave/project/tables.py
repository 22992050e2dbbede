"""How to read one of the user's tables or layers, and what to do to it on the way in."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Literal, Self, TypeVar

from pydantic import BeforeValidator, Field, model_validator

from placeweave.files import with_sidecars
from placeweave.project.settings import Settings

_T = TypeVar("_T")

OneOrMore = Annotated[
    tuple[_T, ...], BeforeValidator(lambda v: v if isinstance(v, list | tuple) else [v])
]
"""A list, whose brackets may be left out around a single item."""

Text = Annotated[str, BeforeValidator(lambda v: str(v) if type(v) is int else v)]
"""Text, whose quotes may be left out around a whole number."""


class Replacement(Settings):
    """Rewrites cells. A cell that ends up empty has no value."""

    column: OneOrMore[str]
    """The column or columns to rewrite."""
    values: dict[str, Text] = Field(default_factory=dict)
    """Whole cells, and what each becomes."""
    pattern: str | None = None
    """A regular expression. Every match becomes `by`."""
    by: str = ""
    """What a match of `pattern` becomes. `${1}` is its first group."""

    @model_validator(mode="after")
    def _has_one_rule(self) -> Self:
        if bool(self.values) == (self.pattern is not None):
            raise ValueError("give either values, or pattern and by")
        return self


class RowFilter(Settings):
    """Matches the rows whose cell in `column` meets every condition given."""

    column: str
    """The column to test."""
    values: OneOrMore[Text] | None = None
    """The cell is one of these."""
    pattern: str | None = None
    """The cell holds a match of this regular expression."""
    min: float | None = None
    """The cell is a number, and at least this."""
    max: float | None = None
    """The cell is a number, and at most this."""
    present: bool | None = None
    """The cell has a value (true), or is empty (false)."""

    @model_validator(mode="after")
    def _has_a_condition(self) -> Self:
        if (self.values, self.pattern, self.min, self.max, self.present) == (None,) * 5:
            raise ValueError("give values, pattern, min, max or present")
        return self


class TableSettings(Settings):
    """A table or layer. Only `file` is needed: the rest is read from the file where it can be."""

    file: str
    """The file, relative to the data folder."""
    sheet: str | int | None = None
    """The sheet of a workbook, by name or counted from 1."""
    layer: str | None = None
    """The layer of a GeoPackage, or the file inside a zip archive."""
    records: str | None = None
    """The key of a JSON file that holds the records, with dots between nested keys."""
    header_row: Annotated[int, Field(ge=1)] | None = None
    """The row that holds the column names, counted from 1."""
    separator: str | None = None
    """The character between the cells of a text file."""
    encoding: str | None = None
    """The encoding of a text file or Shapefile, such as "big5"."""
    decimal: Literal[".", ","] | None = None
    """The decimal mark, for numbers such as 1,234 that can be read in two ways."""
    nulls: OneOrMore[Text] = ()
    """Cells that mean "no value", such as "NULL". By default only an empty cell does."""
    x: str | None = None
    """The column of longitudes or eastings."""
    y: str | None = None
    """The column of latitudes or northings."""
    wkt: str | None = None
    """The column of geometries in well-known text."""
    crs: Text | None = None
    """The coordinates' system: an EPSG code, "GCJ-02" or "BD-09". It overrides the file's own."""
    join: OneOrMore[JoinSettings] = ()
    """Other tables whose columns are added by key."""
    derive: dict[str, str] = Field(default_factory=dict)
    """New columns, each from a template such as "{Borough}-{Block}"."""
    replace: OneOrMore[Replacement] = ()
    """Rewrites of cells, applied in order."""
    keep: OneOrMore[RowFilter] = ()
    """Only the rows that match all of these are read."""
    drop: OneOrMore[RowFilter] = ()
    """The rows that match any of these are left out."""

    @model_validator(mode="after")
    def _has_one_position(self) -> Self:
        if (self.x is None) != (self.y is None):
            raise ValueError("give both x and y")
        if self.x and self.wkt:
            raise ValueError("give either x and y, or wkt")
        return self

    def files(self, resolve: Callable[[str], Path]) -> list[Path]:
        """Every file that reading this table opens."""
        joined = (file for join in self.join for file in join.files(resolve))
        return [*with_sidecars(resolve(self.file)), *joined]


class JoinSettings(TableSettings):
    """A second table. Rows of the first that have no partner in it are kept."""

    on: Annotated[dict[str, str] | OneOrMore[str], Field(min_length=1)]
    """The key columns: their names, or `{ "name in the first" = "name in the second" }`."""
    match: Literal["exact", "loose"] = "exact"
    """With "loose", keys agree whatever their case, spaces, punctuation and leading zeros."""
    several: Literal["refuse", "first", "all"] = "refuse"
    """What to do when differing rows share a key. "all" repeats the first table's row."""
    prefix: str = ""
    """Put before the name of each added column."""

    @property
    def keys(self) -> dict[str, str]:
        """Each key column of the first table, and its name in the second."""
        return self.on if isinstance(self.on, dict) else {name: name for name in self.on}


# Subclasses in other modules could not otherwise resolve the name JoinSettings.
TableSettings.model_rebuild()
