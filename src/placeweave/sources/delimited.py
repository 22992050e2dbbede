"""CSV and its relatives."""

import csv
import io
import re
from codecs import BOM_UTF8
from collections.abc import Collection, Iterator
from dataclasses import replace
from itertools import islice
from pathlib import Path

import polars as pl

from placeweave.errors import InputError
from placeweave.sources import extents, headers
from placeweave.sources.options import Options
from placeweave.sources.table import Table
from placeweave.unpacking import decode, read_utf8

SEPARATORS = ",;\t|"

_SAMPLE_BYTES = 1 << 20
_SEPARATOR_LINE = re.compile(rb'"?sep=([\t -~])"?\n')

# One cell can hold a whole district's outline.
csv.field_size_limit(2**31 - 1)


def read_delimited(path: Path, options: Options, expect: Collection[str]) -> Table:
    data = read_utf8(path, encoding=options.encoding).removeprefix(BOM_UTF8)
    if b"\r" in data:
        data = data.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    candidates = options.separator or SEPARATORS
    if declared := _SEPARATOR_LINE.match(data):
        candidates, data = options.separator or declared[1].decode(), data[declared.end() :]
    start = data[:_SAMPLE_BYTES].decode(errors="replace")
    if re.match(r"\s*<(!doctype|html|\?xml)", start, re.IGNORECASE):
        raise InputError(f"{path.name} is a web page or XML, not a table. Export it as CSV.")

    layouts = (_Layout(start, mark, options.header_row, expect) for mark in candidates)
    layout = max(layouts, key=lambda layout: layout.fit)
    extents.check_cells(data.count(b"\n"), layout.width, len(data), path.name)

    cells = _parse_fast(data, layout)
    if cells is None:
        cells = _parse_leniently(decode(data, "utf-8", path.name), layout, path.name)
    table = headers.below_header(cells, layout.header, path.name)
    return replace(table, separator=layout.separator)


class _Layout:
    """How the start of a file reads with one separator."""

    def __init__(
        self, start: str, separator: str, header_row: int | None, expect: Collection[str]
    ) -> None:
        searched = headers.SEARCHED_ROWS + (header_row or 0)
        rows = list(islice(_rows(start, separator, strict=False), searched))
        self.separator = separator
        self.header = header_row - 1 if header_row else headers.find_header(rows, expect)
        names = rows[self.header] if self.header < len(rows) else []
        self.width = max(len(names), 1)
        fitting = sum(
            min(2, self.width) <= len(row) and not any(row[self.width :])
            for row in rows[self.header :]
        )
        self.fit = (headers.count_expected(names, expect), self.width > 1, fitting, self.width)


def _rows(text: str, separator: str, *, strict: bool) -> Iterator[list[str]]:
    return csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True, strict=strict)


def _schema(width: int) -> pl.Schema:
    return pl.Schema({str(position): pl.String for position in range(width)})


def _parse_fast(data: bytes, layout: _Layout) -> pl.DataFrame | None:
    """The cells of a file that keeps to RFC 4180, else None."""
    try:
        cells = pl.read_csv(
            data,
            has_header=False,
            separator=layout.separator,
            schema=_schema(layout.width),
            missing_columns="insert",
        )
    except pl.exceptions.PolarsError:
        return None
    # Polars takes a quote that follows a space for part of the cell.
    padded_quote = pl.any_horizontal(pl.all().str.starts_with(' "').any())
    return None if cells.select(padded_quote).item() else cells


def _parse_leniently(text: str, layout: _Layout, name: str) -> pl.DataFrame:
    """The cells of a file with stray quotes or separators, or an error that names the row."""
    rows: list[list[str]] = []
    try:
        for row in _rows(text, layout.separator, strict=True):
            if len(rows) > layout.header and any(map(str.strip, row[layout.width :])):
                raise InputError(
                    f"{name}, row {len(rows) + 1} has {len(row)} cells, but the header in row "
                    f"{layout.header + 1} has {layout.width}. "
                    f"Put double quotes around any cell that holds {layout.separator!r}."
                )
            rows.append(row[: layout.width] + [""] * (layout.width - len(row)))
    except csv.Error as error:
        raise InputError(
            f"{name}, row {len(rows) + 1}: a cell starts with a double quote and does not end "
            'with one. Quote the whole cell and double the quotes inside: "The ""Old"" Mill".'
        ) from error
    return pl.DataFrame(rows, schema=_schema(layout.width), orient="row")
