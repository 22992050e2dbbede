"""Excel and OpenDocument workbooks."""

import zipfile
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import replace
from datetime import datetime
from pathlib import Path

import fastexcel
import polars as pl

from placeweave.errors import InputError, suggestion
from placeweave.progress import log
from placeweave.sources import headers
from placeweave.sources.options import Options
from placeweave.sources.table import ROW, Table
from placeweave.sources.workbook_extents import TOO_MANY_CELLS, check_workbook
from placeweave.sources.worksheets import Layout

_DIGITS_IN_EXCEL = 15
_BEFORE_1900 = r"^(?:0\d|1[0-8])\d\d-\d\d-\d\d \d\d:"
_MAYBE_CUT = r"^-?(?:[0-9]+\.[0-9]{5,9}|0)$"


def read_workbook(path: Path, options: Options, expect: Collection[str]) -> Table:
    """The sheet asked for, else the first that has the most of the expected columns."""
    with _open(path) as book:
        names = _sheets(book.sheet_names, options.sheet, path.name)
        grids = {name: _cells(book, name, options.sheet is not None) for name in names}
    filled = {name: cells for name, cells in grids.items() if not cells.is_empty()}
    if not filled:
        raise InputError(f"{path.name} is empty.")

    def header(sheet: str) -> int:
        if options.header_row:
            return options.header_row - 1
        return headers.find_header(filled[sheet].head(headers.SEARCHED_ROWS).rows(), expect)

    def fit(sheet: str) -> tuple[int, bool]:
        titles = next(filled[sheet].slice(header(sheet), 1).iter_rows(), ())
        return headers.count_expected(titles, expect), sum(map(bool, titles)) > 1

    sheet = max(filled, key=fit)
    if others := ", ".join(f'"{other}"' for other in filled if other != sheet):
        log.warning(
            '%s: reading sheet "%s", and not %s. Set sheet to choose.', path.name, sheet, others
        )
    layout = Layout.read(path, sheet)
    filled[sheet] = layout.filled_down(filled[sheet])
    table = headers.below_header(filled[sheet], header(sheet), f'{path.name}, sheet "{sheet}"')
    table.report(table.frame[ROW].is_in(layout.hidden_rows), "been read, although hidden")
    hidden = frozenset(column for column, at in table.positions.items() if layout.hides(at))
    return replace(table, sheet=sheet, hidden=hidden)


def list_sheets(path: Path) -> list[str]:
    """The visible sheets that hold something."""
    with _open(path) as book:
        sheets = (book.load_sheet(name, dtypes="string") for name in book.sheet_names)
        return [sheet.name for sheet in sheets if sheet.visible == "visible" and sheet.height]


@contextmanager
def _open(path: Path) -> Iterator[fastexcel.ExcelReader]:
    if zipfile.is_zipfile(path):
        check_workbook(path)
    try:
        yield fastexcel.read_excel(path)
    except fastexcel.FastExcelError as error:
        if "Cell limit exceeded" in str(error):
            raise InputError(f"{path.name}: a sheet makes {TOO_MANY_CELLS}") from error
        raise InputError(
            f"{path.name} cannot be read as a workbook. It may be damaged, locked with a password "
            "or in another format: open it, and save it again as .xlsx or .csv."
        ) from error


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
    if any(cells.str.contains(_MAYBE_CUT).any() for cells in texts):
        floats = book.load_sheet(name, header_row=None, skip_rows=0, dtypes="float").to_polars()
        texts = pl.DataFrame(map(_with_all_digits, texts, floats))
    # It also makes up for Excel's 29 February 1900 in the negative counts of days, which lack it.
    if any(cells.str.contains(_BEFORE_1900).any() for cells in texts):
        times = book.load_sheet(name, header_row=None, skip_rows=0, dtypes="datetime").to_polars()
        texts = pl.DataFrame(map(_a_day_earlier, texts, times))
    # fastexcel starts at the first column that holds something.
    skipped = sheet.selected_columns[0].absolute_index if texts.width else 0
    blanks = [pl.lit(None, pl.String).alias(str(position)) for position in range(skipped)]
    return texts.select(
        *blanks,
        pl.all()
        .str.replace(r"^(\d{4}-\d\d-\d\d) 00:00:00$", "${1}")
        .str.replace(r"^(\d{4}-\d\d-\d\d) (\d\d:\d\d:\d\d(?:\.\d+)?)$", "${1}T${2}")
        .str.replace_all(r"(?:\r|_x000D_)\n?", "\n"),
    )


def _with_all_digits(texts: pl.Series, floats: pl.Series) -> pl.Series:
    is_cut = texts.str.contains(_MAYBE_CUT) & (texts.cast(pl.Float64, strict=False) != floats)
    cut = is_cut.arg_true()
    digits = [f"{number:.{_DIGITS_IN_EXCEL}g}" for number in floats[cut]]
    return texts.scatter(cut, pl.Series(digits, dtype=pl.String))


def _a_day_earlier(texts: pl.Series, times: pl.Series) -> pl.Series:
    """A time with no date falls on the last day of 1899, and is left as it is."""
    is_late = texts.str.contains(_BEFORE_1900) & (times < datetime(1899, 12, 31))
    earlier = times.dt.offset_by("-1d").dt.to_string("%F %T")
    return earlier.zip_with(is_late.fill_null(False), texts)
