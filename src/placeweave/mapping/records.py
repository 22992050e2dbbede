"""The values that a mapping reads from one source, as a column for each reference."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import polars as pl

from placeweave.errors import InputError, suggestion
from placeweave.mapping.rules import Source
from placeweave.sources import ROW, read_table


@dataclass(frozen=True)
class Records:
    """Columns of equal length, `ROW` among them. A list column has several values a record."""

    columns: dict[str, pl.Series]
    where: Callable[[int, str], str]

    def __len__(self) -> int:
        return len(self.columns[ROW])

    def slices(self, size: int) -> Iterator["Records"]:
        for start in range(0, len(self), size):
            yield replace(self, columns={n: c.slice(start, size) for n, c in self.columns.items()})

    def each(self, names: list[str], make: Callable[["Records"], pl.Series]) -> pl.Series:
        """What `make` gives for each record: a list where the named columns hold lists."""
        if not any(self.columns[name].dtype == pl.List for name in names):
            return make(self)
        kept = list(dict.fromkeys([ROW, *names]))
        numbered = pl.DataFrame({str(n): self.columns[name] for n, name in enumerate(kept)})
        positions, *columns = exploded(numbered.with_row_index())
        made = make(replace(self, columns=dict(zip(kept, columns, strict=True))))
        pairs = pl.DataFrame({"position": positions, "made": made})
        return pairs.group_by("position", maintain_order=True).agg("made")["made"]


def exploded(frame: pl.DataFrame) -> pl.DataFrame:
    """A row for each combination of the items in a row's lists. An empty list counts as null."""
    for name, dtype in frame.schema.items():
        if dtype == pl.List:
            frame = frame.explode(name, empty_as_null=True)
    return frame


def from_file(path: Path, source: Source, names: list[str]) -> Records:
    table = read_table(path, expect=names, separator=source.delimiter, encoding=source.encoding)
    actual = {name: table.column(name) for name in names}
    columns = {name: table.frame[column] for name, column in (actual | {ROW: ROW}).items()}
    return Records(columns, lambda row, name: table.where(row, actual.get(name)))


def from_frame(frame: pl.DataFrame, table: str, names: list[str], *, optional: bool) -> Records:
    """With `optional`, a name that the frame lacks is an empty column."""
    if ROW not in frame:
        frame = frame.with_row_index(ROW, offset=1)
    for name in names:
        if name not in frame and not optional:
            hint = suggestion(name, frame.drop(ROW).columns)
            raise InputError(f'Table "{table}" has no column "{name}". {hint}')
    empty = pl.repeat(None, len(frame), dtype=pl.String, eager=True)
    columns = {name: frame.get_column(name, default=empty) for name in (ROW, *names)}
    return Records(columns, lambda row, name: f'table "{table}", row {row}, column "{name}"')
