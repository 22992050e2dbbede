"""Choosing a reader by the file's name."""

from collections.abc import Callable, Collection
from dataclasses import replace
from pathlib import Path, PurePath
from tempfile import TemporaryDirectory
from typing import Any

from placeweave.errors import InputError, suggestion
from placeweave.sources import osm
from placeweave.sources.delimited import read_delimited
from placeweave.sources.layers import SIGNATURES, list_layers, read_layer, read_parquet
from placeweave.sources.options import Options
from placeweave.sources.records import list_record_keys, read_records
from placeweave.sources.table import Table
from placeweave.sources.workbooks import list_sheets, read_workbook
from placeweave.unpacking import COMPRESSIONS, open_zip, read_bytes

Reader = Callable[[Path, Options, Collection[str]], Table]

_READERS: dict[str, Reader] = {
    **dict.fromkeys([".csv", ".tsv", ".tab", ".psv", ".txt"], read_delimited),
    **dict.fromkeys([".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"], read_workbook),
    **dict.fromkeys([".json", ".geojson", ".jsonl", ".ndjson", ".geojsonl"], read_records),
    **dict.fromkeys([".parquet", ".geoparquet"], read_parquet),
    **dict.fromkeys(SIGNATURES, read_layer),
    **dict.fromkeys(osm.SUFFIXES, osm.read_extract),
}


def read_table(path: Path | str, *, expect: Collection[str] = (), **options: Any) -> Table:
    """A table or layer as it is in the file, with every cell as text.

    `expect` names columns that the table is likely to have, which helps to find its sheet, header
    row and separator. The options are `sheet`, `layer`, `records`, `header_row`, `separator`,
    `encoding` and `decimal`, as in `TableSettings`.
    """
    return read(Path(path), Options(**options), expect)


def is_table(path: PurePath) -> bool:
    """Whether the name is that of a file which `read_table` takes."""
    return _suffix(path) in {*_READERS, ".zip"}


def list_tables(path: Path) -> list[dict[str, str]]:
    """For each sheet, layer or list of records in a file, the option that chooses it."""
    reader = _reader(path)
    if reader not in _CONTENTS:
        return [{}]
    option, contents = _CONTENTS[reader]
    names = contents(path)
    return [{option: name} for name in names] if len(names) > 1 else [{}]


def read(path: Path, options: Options, expect: Collection[str]) -> Table:
    return replace(_reader(path)(path, options, expect), decimal=options.decimal)


def _reader(path: Path) -> Reader:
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
        return _read_compressed
    return reader


def _suffix(path: PurePath) -> str:
    return (PurePath(path.stem) if path.suffix.lower() in COMPRESSIONS else path).suffix.lower()


def _read_compressed(path: Path, options: Options, expect: Collection[str]) -> Table:
    with TemporaryDirectory() as folder:
        unpacked = Path(folder, path.stem)
        unpacked.write_bytes(read_bytes(path))
        return read(unpacked, options, expect)


def _read_archive(path: Path, options: Options, expect: Collection[str]) -> Table:
    tables = [PurePath(name) for name in _members(path)]
    if named := [t for t in tables if options.layer in (t.as_posix(), t.name, t.stem)]:
        tables, options = named, replace(options, layer=None)
    if len(tables) != 1:
        advice = f" Set layer to one of: {', '.join(_members(path))}." if tables else ""
        raise InputError(f"{path.name} holds {len(tables)} tables.{advice}")
    with TemporaryDirectory() as folder, open_zip(path) as archive:
        for member in archive.infolist():
            name = PurePath(member.filename)
            if (name.parent, name.stem) == (tables[0].parent, tables[0].stem) and name.suffix:
                Path(folder, name.name).write_bytes(archive.read(member))
        table = read(Path(folder, tables[0].name), options, expect)
    return replace(table, name=f"{path.name}, {table.name}")


def _members(path: Path) -> list[str]:
    with open_zip(path) as archive:
        files = {name: PurePath(name) for name in archive.namelist()}
    tables = [n for n, f in files.items() if f.suffix.lower() in _READERS and f.name[0] != "."]
    # A text file beside a table is its read-me.
    return [name for name in tables if not name.lower().endswith(".txt")] or tables


_CONTENTS: dict[Reader, tuple[str, Callable[[Path], Collection[str]]]] = {
    read_workbook: ("sheet", list_sheets),
    read_records: ("records", list_record_keys),
    read_layer: ("layer", list_layers),
    osm.read_extract: ("layer", lambda _: osm.LAYERS),
    _read_archive: ("layer", _members),
}
