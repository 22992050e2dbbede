"""JSON files, whose shape says whose they are: Wikidata's, GND's, SPARQL results or JSON-LD."""

import io
import json
from collections.abc import Iterator
from itertools import chain
from pathlib import Path
from typing import Any

import pyoxigraph as ox

from placeweave.authority.formats import gnd, rdf, streams, wikidata
from placeweave.authority.records import Record
from placeweave.errors import InputError


def read(path: Path) -> Iterator[Record]:
    for number, document in enumerate(_documents(path), 1):
        try:
            yield from filter(None, _records(document))
        except (KeyError, TypeError, AttributeError) as error:
            raise InputError(
                f"{path.name}, entry {number} is not laid out as its publisher's are ({error!r})."
            ) from error


def _documents(path: Path) -> Iterator[Any]:
    """A file's one value, or each of its lines. Wikidata's dump is a list with an item a line."""
    with streams.open_bytes(path) as stream, io.TextIOWrapper(stream, "utf-8") as lines:
        start = [next(lines, ""), next(lines, "")]
        try:
            in_lines = isinstance(_line(start[start[0].strip() == "["]), dict)
        except ValueError:
            in_lines = False
        if not in_lines:
            yield json.loads("".join(start) + lines.read())
            return
        for number, line in enumerate(chain(start, lines), 1):
            try:
                yield _line(line)
            except ValueError as error:
                raise ValueError(f"line {number} is not JSON") from error


def _line(line: str) -> Any:
    text = line.strip().removesuffix(",")
    return None if text in ("", "[", "]") else json.loads(text)


def _records(document: Any) -> Iterator[Record | None]:
    match document:
        case [{"@id": _} as first, *_] if "@context" not in first and "preferredName" not in first:
            yield from _json_ld(document)
        case [*entries] | {"member": [*entries]}:
            for entry in entries:
                yield from _records(entry)
        case {"entities": dict(entities)}:
            yield from map(wikidata.record, entities.values())
        case {"labels": _, "id": _}:
            yield wikidata.record(document)
        case {"preferredName": _}:
            yield gnd.record(document)
        case {"head": {"vars": [s, p, o]}, "results": {"bindings": [*rows]}}:
            yield from rdf.from_statements(_statement(row[s], row[p], row[o]) for row in rows)
        case {"@id": _} | {"@graph": _}:
            yield from _json_ld(document)


def _json_ld(document: Any) -> Iterator[Record]:
    return rdf.records(ox.parse(json.dumps(document), ox.RdfFormat.JSON_LD, lenient=True))


def _statement(subject: Any, predicate: Any, value: Any) -> rdf.Statement:
    """Getty's service answers for one record with a table of its triples."""
    language = value.get("xml:lang", "") if "literal" in value["type"] else None
    return subject["value"], predicate["value"], value["value"], language
