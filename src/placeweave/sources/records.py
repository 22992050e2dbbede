"""JSON, JSON Lines and GeoJSON."""

import json
from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import polars as pl

from placeweave.arrays import Geometries
from placeweave.errors import InputError, suggestion
from placeweave.sources import extents, headers
from placeweave.sources.options import Options
from placeweave.sources.table import LIST_SEPARATOR, Table, numbered
from placeweave.spatial.nesting import TOO_NESTED, is_too_nested
from placeweave.unpacking import read_text

MAX_DEPTH = 32

Record = dict[str, Any]


def read_records(path: Path, options: Options, expect: Collection[str]) -> Table:
    text = read_text(path, encoding=options.encoding)
    document, size = _parse(text, path.name), len(text)
    del text
    records = _records(document, options.records, path.name)
    if not any(record.get("type") == "Feature" and "geometry" in record for record in records):
        return record_table(records, path.name, "record", size)
    table = record_table(list(map(_properties, records)), path.name, "feature", size)
    return replace(table, shapes=_geometries(records, table), crs=_declared_crs(document))


def list_record_keys(path: Path) -> list[str]:
    """The keys that hold records, in a file that is not GeoJSON."""
    document = _parse(read_text(path), path.name)
    if not isinstance(document, dict) or document.get("type") in ("Feature", "FeatureCollection"):
        return []
    return [key for key, records in _record_lists(document) if records]


def _parse(text: str, name: str) -> Any:
    """The one value of a JSON file, or the list of the values of a JSON Lines file."""
    decoder = json.JSONDecoder()
    values = []
    position = 0
    try:
        while (position := _after_spaces(text, position)) < len(text):
            value, position = decoder.raw_decode(text, position)
            values.append(value)
    except json.JSONDecodeError as error:
        raise InputError(
            f"{name}, line {error.lineno}, column {error.colno}: this is not JSON. {error.msg}."
        ) from error
    except RecursionError as error:
        raise _too_deep(name) from error
    except ValueError as error:
        raise InputError(f"{name} holds a number with thousands of digits.") from error
    if not values:
        raise InputError(f"{name} is empty.")
    return values[0] if len(values) == 1 else values


def _after_spaces(text: str, position: int) -> int:
    while position < len(text) and text[position] in " \t\r\n\x1e":
        position += 1
    return position


def _records(document: Any, key: str | None, name: str) -> list[Record]:
    if isinstance(document, dict):
        if document.get("type") == "Topology":
            raise InputError(f"{name} is TopoJSON. Save it as GeoJSON.")
        if document.get("type") == "FeatureCollection" and key is None:
            key = "features"
        found = {} if document.get("type") == "Feature" else dict(_record_lists(document))
        filled = [path for path, records in found.items() if records]
        if key is not None and key not in found:
            raise InputError(f'{name} has no records under "{key}". {suggestion(key, found)}')
        if key is None and len(filled) > 1:
            raise InputError(
                f"{name} has several lists of records. Set records to one of: {', '.join(filled)}."
            )
        document = found[key or filled[0]] if key or filled else [document]
    if not _is_records(document):
        raise InputError(f'{name} is not a list of records such as [{{"name": "Old Mill"}}].')
    return list(document)


def _is_records(value: Any) -> bool:
    return isinstance(value, list) and all(isinstance(item, dict) for item in value)


def _record_lists(node: Record, prefix: str = "") -> Iterator[tuple[str, list[Record]]]:
    for key, value in node.items():
        if _is_records(value):
            yield prefix + key, value
        elif isinstance(value, dict) and prefix.count(".") < MAX_DEPTH:
            yield from _record_lists(value, f"{prefix}{key}.")


def record_table(records: list[Record], name: str, unit: str, size: int) -> Table:
    """`size` is that of the file, which bounds how many cells the records may make."""
    columns: dict[str, dict[int, str]] = defaultdict(dict)
    further: dict[str, list[str]] = defaultdict(list)
    lists = set()

    def add(row: int, key: str, value: Any, depth: int) -> None:
        if depth > MAX_DEPTH:
            raise _too_deep(name)
        if isinstance(value, dict):
            for field, item in value.items():
                add(row, f"{key}.{field}", item, depth + 1)
        elif isinstance(value, list):
            columns.setdefault(key, {})
            lists.add(key)
            for item in value:
                add(row, key, item, depth + 1)
        else:
            cells = columns[key]
            if text := _text(value):
                if row in cells:
                    lists.add(key)
                    further[key].append(text)
                else:
                    cells[row] = text

    for row, record in enumerate(records):
        for key, value in record.items():
            add(row, key, value, 1)
        while further:
            key, items = further.popitem()
            columns[key][row] = LIST_SEPARATOR.join([columns[key][row], *items])
        extents.check_width(len(columns), name)
    extents.check_cells(len(records), len(columns), size, name)
    for parent in {key.rpartition(".")[0] for key in columns}:
        if columns.get(parent) == {}:
            del columns[parent]
    names = dict(zip(columns, headers.distinct([key.strip() for key in columns]), strict=True))
    try:
        series = [
            pl.repeat(None, len(records), dtype=pl.String, eager=True)
            .scatter(list(cells), pl.Series(list(cells.values()), dtype=pl.String))
            .alias(names[key])
            for key, cells in columns.items()
        ]
    except UnicodeEncodeError as error:
        raise InputError(f"{name}: {error.object!a} holds half of a character.") from error
    frame = numbered(series, len(records))
    return Table(frame, name, unit=unit, lists=frozenset(names[key] for key in lists & {*names}))


def _text(value: str | float | bool | None) -> str | None:
    if value is None or isinstance(value, str):
        return value
    return None if value != value else str(value).lower().removesuffix(".0")


def _properties(feature: Record) -> Record:
    properties = feature.get("properties")
    own_id = {"id": feature["id"]} if "id" in feature else {}
    return own_id | properties if isinstance(properties, dict) else own_id


def _geometries(features: list[Record], table: Table) -> Geometries:
    import shapely

    texts = [json.dumps(f["geometry"]) if f.get("geometry") else None for f in features]
    for row, text in enumerate(texts, 1):
        if text and is_too_nested(text):
            raise InputError(f"{table.where(row)} {TOO_NESTED}. Flatten them.")
    geometries: Geometries = shapely.from_geojson(texts, on_invalid="ignore")
    for row in shapely.is_missing(geometries).nonzero()[0]:
        if texts[row]:
            geometries[row] = _mend(features[row]["geometry"], table.where(row + 1))
    return geometries


def _mend(geometry: Any, where: str) -> Any:
    """Shapely's own constructors close open rings, which its GeoJSON reader refuses."""
    import shapely.geometry

    try:
        return shapely.geometry.shape(geometry)
    except (shapely.errors.ShapelyError, ValueError, TypeError, LookupError, AttributeError) as e:
        raise InputError(f"{where}: its geometry cannot be read ({e}).") from e


def _declared_crs(document: Any) -> str | None:
    """The system that a file older than RFC 7946 names."""
    match document:
        case {"crs": {"properties": {"name": str(name)}}}:
            return name
    return None


def _too_deep(name: str) -> InputError:
    return InputError(f"{name} is nested over {MAX_DEPTH} levels deep. Flatten its records.")
