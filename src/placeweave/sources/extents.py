"""Refusing a small file that would make a huge table, before the table is made."""

import re
from collections.abc import Sequence
from pathlib import Path
from zipfile import ZipFile, ZipInfo

from placeweave.errors import InputError
from placeweave.unpacking import check_size, open_zip

MAX_COLUMNS = 16_384
MAX_CELLS_PER_BYTE = 50
"""How many cells a file may make of each of its bytes, once they are over `FREE_CELLS`."""
FREE_CELLS = 20_000_000
MAX_SHEET_CELLS = 100_000_000
"""Calamine holds an `.ods` sheet to the same number."""
TOO_MANY_CELLS = f"over {MAX_SHEET_CELLS:,} cells. Delete what lies outside the table."

_QUICKLY_SCANNED_BYTES = 1 << 20
_LONG_TEXT_BYTES = 1000
_SHARED_TEXTS = "xl/sharedStrings.xml"
_DIMENSION = re.compile(rb'dimension ref="\w+:([A-Z]+)(\d+)"')
_FILLED_CELL = re.compile(rb'<(?:\w+:)?c r="([A-Z]+)(\d+)"[^>]*(?<!/)>')
_SHARED_CELL = re.compile(rb't="s"[^<>]*><(?:\w+:)?v>(\d{1,9})<')
_REPEATS = tuple(
    re.compile(rb'(?s)%b-repeated="(\d{1,18})"[^<>]*(?<!/)>(.*?)(?:</table:table-%b>|\Z)' % names)
    for names in ((b"rows", b"row"), (b"columns", b"cell"))
)
_SPACES = re.compile(rb'text:c="(\d{1,18})"')


def check_width(columns: int, name: str) -> None:
    if columns > MAX_COLUMNS:
        raise InputError(f"{name} has over {MAX_COLUMNS:,} columns. Is it a table?")


def check_cells(rows: int, columns: int, size: int, name: str) -> None:
    """An empty cell takes memory too, though it takes no room in the file's `size` bytes."""
    check_width(columns, name)
    if rows * columns > max(FREE_CELLS, MAX_CELLS_PER_BYTE * size):
        raise InputError(
            f"{name} makes a table of {rows:,} by {columns:,} cells, over {MAX_CELLS_PER_BYTE} "
            "for each of its bytes. Leave out the rows and columns that hold next to nothing."
        )


def check_workbook(path: Path) -> None:
    """For the formats that are zipped XML: `.xlsx`, `.xlsm` and `.ods`."""
    with open_zip(path) as archive:
        parts = archive.infolist()
        sheets = [it for it in parts if re.fullmatch(r"xl/worksheets/[^/]+\.xml", it.filename)]
        for sheet in sheets:
            _check_rectangle(archive, sheet, path.name)
        if _SHARED_TEXTS in archive.namelist():
            check_size(path, path.stat().st_size, _shared_bytes(archive, sheets))
        if "content.xml" in archive.namelist():
            check_size(path, path.stat().st_size, _repeated_bytes(archive.read("content.xml")))


def _check_rectangle(archive: ZipFile, sheet: ZipInfo, name: str) -> None:
    """A sheet is loaded as one rectangle, so one stray cell far from the table can fill memory."""
    if sheet.file_size > _QUICKLY_SCANNED_BYTES:
        with archive.open(sheet) as stream:
            declared = _DIMENSION.search(stream.read(4096))
        if declared and _area(*declared.groups()) <= MAX_SHEET_CELLS:
            return
    # The declared extent may be wrong, and also counts cells that are merely formatted.
    right, bottom = b"A", 1
    for cell in _FILLED_CELL.finditer(archive.read(sheet)):
        right, bottom = max(right, cell[1], key=lambda c: (len(c), c)), int(cell[2])
    if _area(right, bottom) > MAX_SHEET_CELLS:
        corner = f"{right.decode()}{bottom}"
        raise InputError(f"{name}: a sheet reaches to cell {corner}, which makes {TOO_MANY_CELLS}")


def _area(column: bytes, row: bytes | int) -> int:
    return int(row) * sum((letter - 64) * 26**place for place, letter in enumerate(column[::-1]))


def _shared_bytes(archive: ZipFile, sheets: Sequence[ZipInfo]) -> int:
    """What Excel's long texts come to. It stores each once, and each cell gets a copy."""
    texts = re.split(rb"</(?:\w+:)?si>", archive.read(_SHARED_TEXTS))
    long = {number: len(text) for number, text in enumerate(texts) if len(text) > _LONG_TEXT_BYTES}
    if not long:
        return 0
    cells = (cell for sheet in sheets for cell in _SHARED_CELL.finditer(archive.read(sheet)))
    return sum(long.get(int(cell[1]), 0) for cell in cells)


def _repeated_bytes(xml: bytes, repeats: Sequence[re.Pattern[bytes]] = _REPEATS) -> int:
    """About what OpenDocument comes to, with its filled rows, cells and spaces written out."""
    if not repeats:
        return len(xml) + sum(map(int, _SPACES.findall(xml)))
    outer, *inner = repeats
    return _repeated_bytes(xml, inner) + sum(
        int(times) * _repeated_bytes(part, inner)
        for times, part in outer.findall(xml)
        if b"<text:p" in part or b"value-type" in part
    )
