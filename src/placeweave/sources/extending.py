"""Adding columns to a workbook and leaving all else as it is.

A library that loads and saves a workbook drops what it does not model, such as charts and the
last results of formulas. So the one worksheet's XML is edited, and every other part is copied.
"""

import re
import zipfile
from collections.abc import Mapping
from pathlib import Path
from xml.sax.saxutils import escape

from openpyxl.utils import column_index_from_string, get_column_letter

from placeweave.files import replacing
from placeweave.sources.worksheets import sheet_part
from placeweave.sources.writing import MAX_CELL_CHARACTERS, workbook_text
from placeweave.unpacking import open_zip

Value = str | float | None
Cells = Mapping[int, Value]
"""Values by column, counted from 1. None empties a cell."""

_ROW = re.compile(r"<(?P<ns>\w+:|)row\b(?P<tag>[^>]*?)(?:/>|>(?P<cells>.*?)</(?P=ns)row>)", re.S)
_CELL = re.compile(r"<(?P<ns>\w+:|)c\b(?P<tag>[^>]*?)(?:/>|>.*?</(?P=ns)c>)", re.S)
_REFERENCE = re.compile(r"""\sr=["']([A-Z]*)(\d+)["']""")
_STYLE = re.compile(r"""\ss=["']\d+["']""")
# Both only hint at the sheet's extent, and would now be wrong.
_SPANS = re.compile(r"""\sspans=["'][^"']*["']""")
_DIMENSION = re.compile(r"<(?:\w+:)?dimension\b[^>]*/>")
_FILLED = re.compile(r"<(?:\w+:)?(?:v|is|f)\b")


class Worksheet:
    """One sheet of an .xlsx or .xlsm file."""

    def __init__(self, path: Path, name: str) -> None:
        self._path = path
        with open_zip(path) as archive:
            self._part = sheet_part(archive, name)
            self._xml = archive.read(self._part).decode()

    def width(self) -> int:
        """The last column that holds anything, in any row."""
        rows = (_cells(row["cells"] or "") for row in _ROW.finditer(self._xml))
        filled = (next((c for c in reversed(row) if _FILLED.search(row[c])), 0) for row in rows)
        return max(filled, default=0)

    def save(self, path: Path, rows: Mapping[int, Cells], *, header_row: int) -> None:
        """Write a copy of the workbook with these cells set. New headers take the others' style."""
        number = 0

        def edited(row: re.Match[str]) -> str:
            nonlocal number
            reference = _REFERENCE.search(row["tag"])
            number = int(reference[2]) if reference else number + 1
            if number not in rows:
                return row[0]
            ns, cells = row["ns"], _cells(row["cells"] or "")
            for column, value in rows[number].items():
                model = cells.get(column) or (number == header_row and cells.get(column - 1)) or ""
                style = _STYLE.search(model.partition(">")[0])
                tag = f'r="{get_column_letter(column)}{number}"{style[0] if style else ""}'
                cells[column] = _cell(ns, tag, value)
            body = "".join(cells[column] for column in sorted(cells))
            return f"<{ns}row{_SPANS.sub('', row['tag'])}>{body}</{ns}row>"

        xml = _DIMENSION.sub("", _ROW.sub(edited, self._xml), count=1)
        with (
            replacing(path) as draft,
            open_zip(self._path) as old,
            zipfile.ZipFile(draft, "w", zipfile.ZIP_DEFLATED) as new,
        ):
            for name in old.namelist():
                new.writestr(name, xml if name == self._part else old.read(name))


def _cells(row: str) -> dict[int, str]:
    """A row's cells by column. One without a reference follows the one before."""
    cells, column = {}, 0
    for cell in _CELL.finditer(row):
        reference = _REFERENCE.search(cell["tag"])
        column = column_index_from_string(reference[1]) if reference else column + 1
        cells[column] = cell[0]
    return cells


def _cell(ns: str, tag: str, value: Value) -> str:
    if value is None:
        return f"<{ns}c {tag}/>"
    if not isinstance(value, str):
        return f"<{ns}c {tag}><{ns}v>{value}</{ns}v></{ns}c>"
    text = escape(workbook_text(value[:MAX_CELL_CHARACTERS]))
    inline = f'<{ns}is><{ns}t xml:space="preserve">{text}</{ns}t></{ns}is>'
    return f'<{ns}c {tag} t="inlineStr">{inline}</{ns}c>'
