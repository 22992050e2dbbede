"""Choosing a reader by the file's name."""

from collections.abc import Callable, Collection
from dataclasses import replace
from pathlib import Path, PurePath
from tempfile import TemporaryDirectory
from typing import Any

from placeweave.errors import InputError, suggestion
from placeweave.project.tables import TableSettings
from placeweave.sources import osm
from placeweave.sources.delimited import read_delimited
from placeweave.sources.layers import read_layer, read_parquet
from placeweave.sources.records import read_records
from placeweave.sources.table import Table
from placeweave.sources.workbooks import read_workbook
from placeweave.unpacking import COMPRESSIONS, open_zip, read_bytes

Reader = Callable[[Path, TableSettings, Collection[str]], Table]

_READERS: dict[str, Reader] = {
    **dict.fromkeys([".csv", ".tsv", ".tab", ".psv", ".txt"], read_delimited),
    **dict.fromkeys([".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"], read_workbook),
    **dict.fromkeys([".json", ".geojson", ".jsonl", ".ndjson", ".geojsonl"], read_records),
    **dict.fromkeys([".parquet", ".geoparquet"], read_parquet),
    **dict.fromkeys([".gpkg", ".shp", ".fgb", ".kml"], read_layer),
    **dict.fromkeys(osm.SUFFIXES, osm.read_extract),
}


def read_table(path: Path | str, *, expect: Collection[str] = (), **options: Any) -> Table:
    """A table or layer as it is in the file, with every cell as text.

    `expect` names columns that the table is likely to have, which helps to find its sheet, header
    row and separator. The options are `sheet`, `layer`, `records`, `header_row`, `separator`,
    `encoding` and `decimal`, as in `TableSettings`.
    """
    return read(Path(path), TableSettings(file=str(path), **options), expect)


def is_table(path: PurePath) -> bool:
    """Whether the name is that of a file which `read_table` takes."""
    return _suffix(path) in {*_READERS, ".zip"}


def read(path: Path, settings: TableSettings, expect: Collection[str]) -> Table:
    if not path.is_file():
        if path.is_dir():
            raise InputError(f"{path} is a folder. Name one file in it.")
        nearby = [p.name for p in path.parent.glob("*") if is_table(p)]
        raise InputError(f"{path} does not exist. {suggestion(path.name, nearby[:20])}".rstrip())
    if not is_table(path):
        raise InputError(
            f"{path.name}: a table's name ends in one of {', '.join(_READERS)} or .zip."
        )
    reader = _READERS.get(_suffix(path), _read_archive)
    if path.suffix.lower() in COMPRESSIONS and reader not in (read_delimited, read_records):
        reader = _read_compressed
    return replace(reader(path, settings, expect), decimal=settings.decimal)


def _suffix(path: PurePath) -> str:
    return (PurePath(path.stem) if path.suffix.lower() in COMPRESSIONS else path).suffix.lower()


def _read_compressed(path: Path, settings: TableSettings, expect: Collection[str]) -> Table:
    with TemporaryDirectory() as folder:
        unpacked = Path(folder, path.stem)
        unpacked.write_bytes(read_bytes(path))
        return read(unpacked, settings, expect)


def _read_archive(path: Path, settings: TableSettings, expect: Collection[str]) -> Table:
    with TemporaryDirectory() as folder, open_zip(path) as archive:
        members = [m for m in map(PurePath, archive.namelist()) if not m.name.startswith(".")]
        tables = [m for m in members if m.suffix.lower() in _READERS]
        # A text file beside a table is its read-me.
        tables = [m for m in tables if m.suffix.lower() != ".txt"] or tables
        if named := [
            m
            for m in members
            if m.suffix.lower() in _READERS and settings.layer in (str(m), m.name, m.stem)
        ]:
            tables, settings = named, settings.model_copy(update={"layer": None})
        if len(tables) != 1:
            advice = f" Set layer to one of: {', '.join(map(str, tables))}." if tables else ""
            raise InputError(f"{path.name} holds {len(tables)} tables.{advice}")
        for name in archive.namelist():
            if PurePath(name).with_suffix("") == tables[0].with_suffix("") and name[-1] != "/":
                Path(folder, PurePath(name).name).write_bytes(archive.read(name))
        table = read(Path(folder, tables[0].name), settings, expect)
    return replace(table, name=f"{path.name}, {table.name}")
