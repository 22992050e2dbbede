"""The one writer of tables. No cell that it writes is a formula to a spreadsheet."""

import re
from collections.abc import Sequence
from pathlib import Path

import polars as pl

from placeweave.errors import InputError
from placeweave.files import replacing
from placeweave.progress import log

SUFFIXES = (".csv", ".tsv", ".xlsx")
MAX_ROWS = 1_048_576
MAX_CELL_CHARACTERS = 32_767

_FORMULA = r"^\s*[=@+\-]"
# Signed numbers, dates before the common era, telephone numbers and a dash for "none".
_HARMLESS = r"^\s*[+\-][\d\s.,:/()%\-]*(?:[eE][+\-]?\d+)?$"
_NOT_IN_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)")


def as_text(cells: pl.Expr) -> pl.Expr:
    """Cells for a CSV file, with an apostrophe before any that would open as a formula."""
    risky = cells.str.contains(_FORMULA) & ~cells.str.contains(_HARMLESS)
    return pl.when(risky).then(pl.lit("'") + cells).otherwise(cells).name.keep()


def workbook_text(text: str) -> str:
    """Text for a workbook's cell, with the format's own escape for what XML cannot hold."""
    return _NOT_IN_XML.sub(lambda found: f"_x{ord(found[0]):04X}_", text)


def check_suffix(path: Path) -> None:
    if path.suffix.lower() not in SUFFIXES:
        raise InputError(f"{path.name}: end the name in one of {', '.join(SUFFIXES)}.")


def write_table(frame: pl.DataFrame, path: Path, *, header: Sequence[str] | None = None) -> None:
    """Write UTF-8 CSV, TSV or a workbook, by the suffix. `header` may repeat a name."""
    check_suffix(path)
    write = _write_workbook if path.suffix.lower() == ".xlsx" else _write_delimited
    with replacing(path) as draft:
        write(frame, header or frame.columns, draft, path.name)


def _write_delimited(frame: pl.DataFrame, header: Sequence[str], path: Path, name: str) -> None:
    titles = pl.DataFrame([header], schema=dict.fromkeys(frame.columns, pl.String), orient="row")
    separator = "\t" if path.suffix.lower() == ".tsv" else ","
    changed = 0
    with path.open("wb") as file:
        for part in (titles, frame):
            guarded = part.with_columns(as_text(pl.col(pl.String)))
            guarded.write_csv(file, include_header=False, separator=separator)
            changed += sum(
                len(c.filter(c != part[c.name])) for c in guarded.select(pl.col(pl.String))
            )
    if changed:
        log.warning(
            "%s: %d cells would open as formulas, and now start with an apostrophe. "
            "An .xlsx file keeps them as they are.",
            name,
            changed,
        )


def _write_workbook(frame: pl.DataFrame, header: Sequence[str], path: Path, name: str) -> None:
    from openpyxl import Workbook
    from openpyxl.cell import WriteOnlyCell

    lengths = (column.str.len_chars() for column in frame.select(pl.col(pl.String)))
    if frame.height >= MAX_ROWS or any((n > MAX_CELL_CHARACTERS).any() for n in lengths):
        raise InputError(
            f"{name}: a worksheet holds {MAX_ROWS:,} rows, and {MAX_CELL_CHARACTERS:,} characters "
            "in a cell. Write a .csv file instead."
        )
    book = Workbook(write_only=True)
    sheet = book.create_sheet("Sheet1")
    sheet.freeze_panes = "A2"

    def cell(value: object) -> object:
        if not isinstance(value, str):
            return value
        text = WriteOnlyCell(sheet, workbook_text(value))
        text.data_type = "s"
        return text

    sheet.append([cell(title) for title in header])
    for row in frame.iter_rows():
        sheet.append([cell(value) for value in row])
    book.save(path)
