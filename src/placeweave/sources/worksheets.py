"""What an .xlsx sheet says beside its cells' values: which are merged, and which are hidden."""

import posixpath
import re
import zipfile
from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Self
from xml.etree import ElementTree

import numpy as np
import polars as pl

from placeweave.unpacking import open_zip

_MERGED = re.compile(rb'mergeCell ref="([A-Z]{1,3})(\d{1,7}):[A-Z]+(\d{1,7})"')
_HIDDEN = re.compile(rb' hidden="(?:1|true)"')
_ATTRIBUTE = re.compile(rb' (r|min|max)="(\d{1,7})"')
_LONGEST_TAG = 1000


@dataclass(frozen=True)
class Layout:
    """Rows and columns are counted from 1."""

    merged: dict[int, list[tuple[int, int]]]
    """The first and last row of each merged cell that spans rows, by its first column."""
    hidden_rows: list[int]
    hidden_columns: list[range]

    @classmethod
    def read(cls, path: Path, sheet: str) -> Self:
        """For a workbook in another format, nothing is merged or hidden."""
        layout, xml = cls(defaultdict(list), [], []), b""
        if zipfile.is_zipfile(path):
            with open_zip(path) as archive, suppress(KeyError, ElementTree.ParseError):
                xml = archive.read(sheet_part(archive, sheet))
        for letters, first, last in _MERGED.findall(xml):
            if int(first) < int(last):
                layout.merged[column_number(letters)].append((int(first), int(last)))
        for mark in _HIDDEN.finditer(xml):
            before = xml[max(mark.start() - _LONGEST_TAG, 0) : mark.start()].rpartition(b"<")[2]
            after = xml[mark.end() : mark.end() + _LONGEST_TAG].partition(b">")[0]
            match {name.decode(): int(n) for name, n in _ATTRIBUTE.findall(before + after)}:
                case {"r": row}:
                    layout.hidden_rows.append(row)
                case {"min": first, "max": last}:
                    layout.hidden_columns.append(range(first, last + 1))
        return layout

    def filled_down(self, cells: pl.DataFrame) -> pl.DataFrame:
        """With a merged cell's value in each of its rows that holds anything else."""
        if not self.merged:
            return cells
        rows = np.arange(1, cells.height + 1)
        is_used = cells.select(pl.any_horizontal(pl.all().is_not_null())).to_series().to_numpy()

        def filled(column: int) -> pl.Series:
            firsts, lasts = np.transpose(sorted(self.merged[column]))
            nearest = firsts.searchsorted(rows, "right") - 1
            is_covered = (nearest >= 0) & (rows <= lasts[nearest]) & is_used
            return cells.to_series(column - 1)[np.where(is_covered, firsts[nearest], rows) - 1]

        return cells.with_columns(filled(column) for column in self.merged if column <= cells.width)

    def hides(self, column: int) -> bool:
        return any(column in columns for columns in self.hidden_columns)


def sheet_part(archive: zipfile.ZipFile, sheet: str) -> str:
    """Where in the archive a named sheet is."""
    sheets = ElementTree.fromstring(archive.read("xl/workbook.xml")).iterfind(".//{*}sheet")
    entry = {entry.get("name"): entry for entry in sheets}[sheet]
    link = next(value for key, value in entry.items() if key.endswith("}id"))
    links = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    target = {entry.get("Id"): entry.attrib["Target"] for entry in links}[link]
    return posixpath.normpath(posixpath.join("/xl", target)).lstrip("/")


def column_number(letters: bytes) -> int:
    return sum((letter - 64) * 26**place for place, letter in enumerate(letters[::-1]))
