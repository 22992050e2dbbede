"""The records of a JSON file, by JSONPath (RFC 9535)."""

import json
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

import jsonpath_rfc9535 as jsonpath
import polars as pl

from placeweave.errors import InputError, suggestion
from placeweave.mapping.records import Records
from placeweave.progress import log
from placeweave.sources import ROW, read_text
from placeweave.vocabulary import XSD


class _Written(float):
    """A number that keeps its spelling, so that 1.50 does not become 1.5."""

    def __init__(self, text: str) -> None:
        self.text = text

    def __str__(self) -> str:
        return self.text


_DATATYPES = {int: XSD.integer, _Written: XSD.double, bool: XSD.boolean}


def from_json(path: Path, iterator: str, names: list[str], *, core: bool) -> Records:
    """RML-Core types numbers and refuses arrays; older RML leaves them plain and unpacks them."""
    try:
        document = json.loads(read_text(path), parse_float=_Written, parse_constant=lambda _: None)
        records = [node.value for node in _compiled(iterator).finditer(document)]
        columns = {name: _column(records, name, path, core=core) for name in names}
    except (RecursionError, jsonpath.JSONPathRecursionError) as error:
        raise InputError(f"{path}: the JSON is nested too deeply.") from error
    except ValueError as error:
        raise InputError(f"{path}: this is not valid JSON: {error}.") from error
    if not records:
        log.warning('%s: the iterator "%s" matches no record.', path, iterator)
    columns[ROW] = pl.int_range(1, len(records) + 1, eager=True)
    return Records(columns, lambda row, name: f'{path}, record {row}, "{name}"')


def _compiled(query: str) -> jsonpath.JSONPathQuery:
    try:
        # Many published mappings write $.[*], as their first processor allowed.
        return jsonpath.compile(re.sub(r"(?<!\.)\.\[", "[", query))
    except jsonpath.JSONPathError as error:
        raise InputError(f'"{query}" is not valid JSONPath: {error}.') from error


def _finder(name: str) -> Callable[[Any], list[Any]]:
    """Finds a reference's values. Older RML leaves out the `$.` and quotes no key."""
    if name.startswith("$") and not re.fullmatch(r"\$(\.[^\W\d]\w*)+", name):
        query = _compiled(name)
    elif re.search(r"[\[*]", name):
        query = _compiled(f"$.{name}")
    else:
        keys = name.removeprefix("$.").split(".")
        return lambda record: _follow(record, keys)
    return lambda record: [node.value for node in query.finditer(record)]


def _follow(value: Any, keys: list[str]) -> list[Any]:
    for key in keys:
        if not isinstance(value, dict) or key not in value:
            return []
        value = value[key]
    return [value]


def _column(records: list[Any], name: str, path: Path, *, core: bool) -> pl.Series:
    found = list(map(_finder(name), records))
    if records and not any(found):
        keys = records[0] if isinstance(records[0], dict) else ()
        problem = f'{path}: no record has "{name}". {suggestion(name, keys)}'
        if not core:
            raise InputError(problem)
        log.warning("%s", problem)
    positions, texts, datatypes = [], [], []
    for position, matches in enumerate(found):
        if not core and len(matches) == 1 and isinstance(matches[0], list):
            matches = matches[0]
        for value in matches or [None]:
            if isinstance(value, list | dict):
                raise InputError(
                    f'{path}, record {position + 1}, "{name}": this is an array or an object. '
                    f'Refer to what it holds, as in "{name}[*]".'
                )
            positions.append(position)
            texts.append(json.dumps(value) if isinstance(value, bool) else _text(value))
            datatypes.append(_DATATYPES.get(type(value)))
    column = pl.Series("text", texts, pl.String)
    if core and any(datatypes):
        column = pl.DataFrame([column, pl.Series("datatype", datatypes, pl.String)]).to_struct()
    if len(column) == len(records):
        return column
    pairs = pl.DataFrame({"position": positions, "value": column})
    return pairs.group_by("position", maintain_order=True).agg("value")["value"]


def _text(value: object) -> str | None:
    return None if value is None else str(value)
