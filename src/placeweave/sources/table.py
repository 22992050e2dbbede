"""A table of text that can say where each of its cells came from."""

import re
import unicodedata
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np
import polars as pl
from numpy.typing import NDArray

from placeweave.arrays import Geometries
from placeweave.errors import InputError, listing, suggestion
from placeweave.progress import log
from placeweave.sources import numerals
from placeweave.text import counted, printable

ROW = "__row__"
"""The column of row numbers, as a spreadsheet shows them."""

LIST_SEPARATOR = "|"
"""What stands between the items of a cell that the file holds as a list."""


def header_key(name: str) -> str:
    """What is left of a column's name without its case, spaces, hyphens and underscores."""
    return re.sub(r"[\s_\-\u200b\ufeff]+", "", unicodedata.normalize("NFKC", name)).casefold()


@dataclass(frozen=True, eq=False)
class Table:
    frame: pl.DataFrame
    """String columns, trimmed, with empty cells null, and the row numbers in `ROW`."""
    name: str
    """The file, with its sheet or layer, as messages name it."""
    unit: str = "row"
    """What the format calls a row."""
    shapes: Geometries | None = None
    """The rows' Shapely geometries, in `crs`, if the table has any."""
    crs: str | None = None
    is_located: bool = False
    """Whether `shapes` have been checked, repaired and converted to CRS84."""
    separator: str | None = None
    decimal: str | None = None
    lists: frozenset[str] = frozenset()
    """The columns whose cells were lists, and now hold `LIST_SEPARATOR` between the items."""
    joined: Mapping[str, "JoinedColumn"] = field(default_factory=dict)
    left_out: Mapping[str, int] = field(default_factory=dict)
    """How many rows each filter removed."""
    sheet: str | None = None
    header_row: int | None = None
    positions: Mapping[str, int] = field(default_factory=dict)
    """Where each column of a text file or sheet stands in `grid`, counted from 1."""
    hidden: frozenset[str] = frozenset()
    """The columns that a sheet hides."""
    grid: pl.DataFrame | None = None
    """Every cell of a text file or sheet, untrimmed. `load` does not keep it."""

    def __len__(self) -> int:
        return self.frame.height

    @property
    def columns(self) -> list[str]:
        return [name for name in self.frame.columns if name != ROW]

    @property
    def geometries(self) -> Geometries:
        """One Shapely geometry or None for each row. In a table from `load` they are in CRS84."""
        return np.full(len(self), None) if self.shapes is None else self.shapes

    def as_written(self) -> tuple[list[str], pl.DataFrame]:
        """The header cells and the columns as they were typed, for handing a sheet back."""
        if self.grid is None or self.header_row is None:
            return self.columns, self.frame.drop(ROW)
        cells = self.grid.select(pl.nth(at - 1).alias(name) for name, at in self.positions.items())
        return [cell or "" for cell in cells.row(self.header_row - 1)], cells[self.frame[ROW] - 1]

    def find(self, name: str) -> str | None:
        """The column as the file spells it, whatever its case and spacing, or None."""
        if name in self.columns:
            return name
        found = [column for column in self.columns if header_key(column) == header_key(name)]
        if len(found) > 1:
            raise InputError(
                f'{self.name}: "{name}" could be the column "{found[0]}" or "{found[1]}". '
                "Spell it as the file does."
            )
        return found[0] if found else None

    def column(self, name: str) -> str:
        """As `find`, for a column that has to be there."""
        if (found := self.find(name)) is None:
            raise InputError(
                f'{self.name} has no column "{name}". {suggestion(name, self.columns)}'.rstrip()
            )
        return found

    def where(self, row: int | None = None, column: str | None = None) -> str:
        """A cell's place, such as `landmarks.xlsx, sheet "Sites", row 14, column "Built"`."""
        if row is not None and (origin := self.joined.get(column or "")):
            partners = origin.partners.filter(pl.col(ROW) == row)["partner"]
            if len(partners):
                return origin.table.where(partners[0], origin.name)
        place = self.name if row is None else f"{self.name}, {self.unit} {row}"
        return place if column is None else f'{place}, column "{column}"'

    def filter(self, mask: pl.Series | pl.Expr | NDArray[np.bool_]) -> Self:
        """The rows for which the mask is true, with their geometries."""
        kept = self.frame.select(mask).to_series() if isinstance(mask, pl.Expr) else pl.Series(mask)
        return self.take(kept.arg_true())

    def take(self, positions: pl.Series) -> Self:
        """The rows at these positions, with their geometries."""
        shapes = None if self.shapes is None else self.shapes[positions.to_numpy()]
        return replace(self, frame=self.frame[positions], shapes=shapes)

    def with_columns(self, *columns: pl.Expr | pl.Series) -> Self:
        return replace(self, frame=self.frame.with_columns(columns))

    def numbers(self, column: str) -> pl.Series:
        """A column as floats, whichever decimal mark and thousands separator it uses."""
        column = self.column(column)
        numbers = self._plain_numerals(column).cast(pl.Float64, strict=False)
        self._refuse_unread(column, numbers.is_finite(), "is not a number")
        return numbers

    def integers(self, column: str) -> pl.Series:
        """A column as exact 64-bit integers. `7.0` is one, and `3.7` is an error."""
        column = self.column(column)
        integers = numerals.to_integers(self._plain_numerals(column))
        self._refuse_unread(column, integers.is_not_null(), "is not a whole number")
        return integers

    def error_at(
        self, column: str | None, faulty: pl.DataFrame, problems: Iterable[str], advice: str = ""
    ) -> InputError:
        """An error that gives, for each `ROW` of `faulty`, its place and its problem."""
        lines = (
            f"{self.where(row, column)}: {problem}"
            for row, problem in zip(faulty[ROW], problems, strict=False)
        )
        return InputError(f"{listing(lines, len(faulty))}\n{advice}".rstrip())

    def refusal(self, column: str, faulty: pl.Series, problem: str, advice: str) -> InputError:
        """An error that quotes the faulty cells of a column."""
        cells = self.frame.filter(faulty)
        problems = (f'"{_shorten(cell or "")}" {problem}.' for cell in cells[column])
        return self.error_at(column, cells, problems, advice)

    def report(self, affected: pl.Series | NDArray[np.bool_], what: str) -> None:
        """Warn that some rows have something."""
        if count := len(rows := self.frame[ROW].filter(affected)):
            shown = ", ".join(map(str, rows.head(5))) + (", ..." if count > 5 else "")
            verb = "has" if count == 1 else "have"
            log.warning(
                "%s: %s %s %s (%s).", self.name, counted(count, self.unit), verb, what, shown
            )

    def _refuse_unread(self, column: str, read: pl.Series, problem: str) -> None:
        if (faulty := self.frame[column].is_not_null() & ~read.fill_null(False)).any():
            advice = "Correct it, or list it under nulls if it means that there is no value."
            raise self.refusal(column, faulty, problem, advice)

    def _plain_numerals(self, column: str) -> pl.Series:
        """The cells with a decimal point and no separators; null where they are no numbers."""
        cells = self.frame[column]
        source = self.joined[column].table if column in self.joined else self
        # Semicolons separate cells in the countries where 1.234 is a thousand and more.
        usual = "." if source.separator != ";" else None
        if (source.decimal or usual) == "." and numerals.are_plain(cells):
            return cells
        cells = numerals.tidy(cells)
        mark = source.decimal or numerals.decimal_mark([cells])
        if mark is None and (doubtful := numerals.ambiguous(cells)).any():
            mark = numerals.decimal_mark(source.frame.drop(ROW).head(_EVIDENCE_ROWS))
            if mark is None:
                advice = 'Say which is the decimal mark: set decimal = "." or decimal = ",".'
                raise self.refusal(column, doubtful, "can be read in two ways", advice)
        return numerals.to_plain(cells, mark or ".")


@dataclass(frozen=True)
class JoinedColumn:
    table: Table
    name: str
    partners: pl.DataFrame
    """For each `ROW` of the first table that found one, its `partner` row in this one."""


_PADDING = " \t\n\r\v\f\0\x1a\xa0\u2002\u2003\u2009\u200b\u202f\u3000\ufeff"

_SHOWN_CHARACTERS = 60
_EVIDENCE_ROWS = 1000


def _shorten(cell: str) -> str:
    shown = cell if len(cell) <= _SHOWN_CHARACTERS else f"{cell[:_SHOWN_CHARACTERS]}..."
    return printable(shown)


def trimmed(cells: pl.Expr) -> pl.Expr:
    """Without the spaces around each cell, and null where nothing is left."""
    return cells.str.strip_chars(_PADDING).replace("", None)


def numbered(columns: Iterable[pl.Series], height: int) -> pl.DataFrame:
    """A frame of trimmed text whose rows are counted from 1."""
    rows = pl.int_range(1, height + 1, dtype=pl.UInt32, eager=True).alias(ROW)
    frame = pl.DataFrame([*columns, rows])
    # In one step, as `trimmed` does it, Polars would strip each cell twice.
    cells = pl.exclude(ROW)
    return frame.with_columns(cells.str.strip_chars(_PADDING)).with_columns(cells.replace("", None))
