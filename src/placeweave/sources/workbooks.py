"""Excel and OpenDocument workbooks."""

import zipfile
from collections.abc import Collection
from pathlib import Path

import fastexcel
import polars as pl

from placeweave.errors import InputError, suggestion
from placeweave.progress import log
from placeweave.project.tables import TableSettings
from placeweave.sources import headers
from placeweave.sources.table import ROW, Table, numbered
from placeweave.sources.typed import float_text
from placeweave.sources.unpacking import open_zip

_DIGITS_IN_EXCEL = 15


def read_workbook(path: Path, settings: TableSettings, expect: Collection[str]) -> Table:
    """The sheet asked for, else the first that has the most of the expected columns."""
    if zipfile.is_zipfile(path):
        with open_zip(path):
            pass
    try:
        book = fastexcel.read_excel(path)
        names = _sheets(book.sheet_names, settings.sheet, path.name)
        grids = {name: _cells(book, name, settings.sheet is not None) for name in names}
    except fastexcel.FastExcelError as error:
        raise InputError(
            f"{path.name} cannot be read as a workbook. It may be damaged, locked with a password "
            "or in another format: open it, and save it again as .xlsx or .csv."
        ) from error
    filled = {name: grid for name, grid in grids.items() if grid.width > 1 and grid.height}
    if not filled:
        raise InputError(f"{path.name} is empty.")

    def header(sheet: str) -> int:
        start = filled[sheet].drop(ROW).head(headers.SEARCHED_ROWS).rows()
        return (
            settings.header_row - 1 if settings.header_row else headers.find_header(start, expect)
        )

    def fit(sheet: str) -> tuple[int, bool]:
        names = [
            cell for row in filled[sheet].drop(ROW).slice(header(sheet), 1).rows() for cell in row
        ]
        return headers.count_expected(names, expect), sum(map(bool, names)) > 1

    sheet = max(filled, key=fit)
    if others := [other for other in filled if other != sheet]:
        log.warning(
            '%s: reading sheet "%s", and not %s. Set sheet to choose.',
            path.name,
            sheet,
            ", ".join(f'"{other}"' for other in others),
        )
    name = f'{path.name}, sheet "{sheet}"'
    return Table(headers.below_header(filled[sheet], header(sheet), name), name)


def _sheets(names: list[str], wanted: str | int | None, file: str) -> list[str]:
    if wanted is None:
        return names
    if matches := [n for n in names if n.strip().casefold() == str(wanted).strip().casefold()]:
        return matches
    if str(wanted).isdecimal() and 1 <= int(wanted) <= len(names):
        return [names[int(wanted) - 1]]
    raise InputError(f'{file} has no sheet "{wanted}". {suggestion(str(wanted), names)}')


def _cells(book: fastexcel.ExcelReader, name: str, even_hidden: bool) -> pl.DataFrame:
    sheet = book.load_sheet(name, header_row=None, skip_rows=0, dtypes="string")
    if sheet.visible != "visible" and not even_hidden:
        return pl.DataFrame()
    texts = sheet.to_polars()
    # fastexcel writes nine decimals. Where that cut a number short, its float has the rest.
    if texts.width and texts.select(pl.any_horizontal(_maybe_cut(pl.all()).any())).item():
        floats = book.load_sheet(name, header_row=None, skip_rows=0, dtypes="float").to_polars()
        texts = texts.with_columns(
            pl.when(_maybe_cut(pl.col(f.name)) & (pl.col(f.name).cast(float, strict=False) != f))
            .then(float_text(pl.lit(f).round_sig_figs(_DIGITS_IN_EXCEL)))
            .otherwise(f.name)
            .alias(f.name)
            for f in floats
        )
    dated = texts.select(
        pl.all()
        .str.replace(r"^(\d{4}-\d\d-\d\d) 00:00:00$", "${1}")
        .str.replace(r"^(\d{4}-\d\d-\d\d) (\d\d:\d\d:\d\d(?:\.\d+)?)$", "${1}T${2}")
        .str.replace_all(r"(?:\r|_x000D_)\n?", "\n")
    )
    return numbered(dated, dated.height)


def _maybe_cut(cells: pl.Expr) -> pl.Expr:
    return cells.str.contains(r"^-?(?:[0-9]+\.[0-9]{5,9}|0)$")
