"""Refusing a workbook that would fill memory, before it is loaded."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from struct import unpack
from zipfile import ZipFile, ZipInfo

from placeweave.errors import InputError
from placeweave.sources.worksheets import column_number
from placeweave.unpacking import check_size, open_zip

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
# From [MS-XLSB]: a record's kind and size have seven bits in each byte.
_BINARY_HEAD = re.compile(rb"([\x80-\xff]?[\0-\x7f])([\x80-\xff]{0,3}[\0-\x7f])")
_BINARY_ROW, _BINARY_FILLED_CELLS, _BINARY_DIMENSION = 0, range(2, 12), 148


def check_workbook(path: Path) -> None:
    """For the zipped formats. An `.xls` sheet has too few rows and columns to pass the limit."""
    with open_zip(path) as archive:
        parts = archive.infolist()
        sheets = [it for it in parts if re.fullmatch(r"xl/worksheets/[^/]+\.xml", it.filename)]
        for sheet in sheets:
            _check_rectangle(archive, sheet, path.name)
        for sheet in (it for it in parts if re.fullmatch(r"xl/worksheets/[^/]+\.bin", it.filename)):
            _check_binary_rectangle(archive.read(sheet), path.name)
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


def _check_binary_rectangle(sheet: bytes, name: str) -> None:
    """The same for `.xlsb`. A row's or a cell's record starts with its number, from nought."""
    bottom = right = 0
    for kind, content in _binary_records(sheet):
        first, second, _, fourth = (
            number + 1 for number in unpack("<4I", content.ljust(16, b"\0"))
        )
        if kind == _BINARY_DIMENSION and len(sheet) > _QUICKLY_SCANNED_BYTES:
            if second * fourth <= MAX_SHEET_CELLS:
                return
        elif kind == _BINARY_ROW:
            bottom = first
        elif kind in _BINARY_FILLED_CELLS:
            right = max(right, first)
            if bottom * right > MAX_SHEET_CELLS:
                raise InputError(f"{name}: by row {bottom}, a sheet makes {TOO_MANY_CELLS}")


def _binary_records(sheet: bytes) -> Iterator[tuple[int, bytes]]:
    """The kind of each record, and its first 16 bytes."""
    at = 0
    while head := _BINARY_HEAD.match(sheet, at):
        kind, size = (sum((b & 0x7F) << 7 * n for n, b in enumerate(it)) for it in head.groups())
        at = head.end() + size
        yield kind, sheet[head.end() : min(at, head.end() + 16)]


def _area(column: bytes, row: bytes | int) -> int:
    return int(row) * column_number(column)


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
