"""Authorities in RDF: MADS/RDF, SKOS, GND, Getty, VIAF and the Shanghai Library's.

A record's triples may stand anywhere in a file. So the few that matter are kept in a temporary
database as they stream by, and records are then put together from that.
"""

import re
import sqlite3
import tomllib
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import closing
from functools import cache
from importlib.resources import files
from itertools import groupby
from operator import itemgetter
from pathlib import Path

import pyoxigraph as ox

from placeweave import triples
from placeweave.authority import identifiers
from placeweave.authority.formats import streams
from placeweave.authority.records import Kind, Record
from placeweave.progress import progress

Statement = tuple[str, str, str, str | None]
"""Subject, property, value, and the value's language: empty if it has none, None for a node."""

Node = dict[str, list[tuple[str, str | None]]]
"""Each role's values, with their languages."""

_PROPERTIES = tomllib.loads((files(__package__) / "properties.toml").read_text("utf-8"))
_TYPES = {name: kind for kind, names in _PROPERTIES.pop("types").items() for name in names.split()}
_ROLES = {name: role for role, names in _PROPERTIES.items() for name in names.split()}
_KINDS: tuple[Kind, ...] = ("person", "place", "organisation")
# The Shanghai Library's "en" is pinyin without spaces, so its own tags come first.
_LANGUAGES = {language: rank for rank, language in enumerate(("", "chs", "cht", "en", "zh"))}
_POINT = re.compile(r"point\s*\(\s*([-+]?\d+\.?\d*)\s+([-+]?\d+\.?\d*)", re.IGNORECASE)


def read(path: Path) -> Iterator[Record]:
    syntax = ox.RdfFormat.from_extension(streams.suffix(path)[1:]) or ox.RdfFormat.RDF_XML
    with streams.open_bytes(path) as stream:
        yield from records(triples.parse(stream, syntax, base_iri="file:///", lenient=True))


def records(quads: Iterable[ox.Quad | ox.Triple]) -> Iterator[Record]:
    return from_statements(
        (
            _key(quad.subject),
            quad.predicate.value,
            _key(value := quad.object),
            (value.language or "") if isinstance(value, ox.Literal) else None,
        )
        for quad in quads
        if _role(quad.predicate.value)
    )


def from_statements(statements: Iterable[Statement]) -> Iterator[Record]:
    with closing(sqlite3.connect("")) as database:
        yield from _Graph(database, statements).records()


def kind_of(types: Iterable[str]) -> Kind | None:
    known = {_TYPES.get(_local(name)) for name in types}
    return next((kind for kind in _KINDS if kind in known), None)


def _key(term: object) -> str:
    return term.value if isinstance(term, ox.NamedNode | ox.Literal) else str(term)


def _local(iri: str) -> str:
    return iri.rpartition("/")[2].rpartition("#")[2]


@cache
def _role(predicate: str) -> str | None:
    return _ROLES.get(_local(predicate))


class _Graph:
    def __init__(self, database: sqlite3.Connection, statements: Iterable[Statement]) -> None:
        self._database = database
        database.execute("CREATE TABLE statement (subject, role, value, language)")
        with progress("Reading triples") as advance:

            def kept() -> Iterator[Statement]:
                for count, (subject, predicate, value, language) in enumerate(statements, 1):
                    if role := _role(predicate):
                        yield subject, role, value, language
                    if count % 10_000 == 0:
                        advance(10_000)

            database.executemany("INSERT INTO statement VALUES (?, ?, ?, ?)", kept())
        database.execute("CREATE INDEX by_subject ON statement (subject)")
        histories = database.execute("SELECT 1 FROM statement WHERE role = 'history' LIMIT 1")
        self._has_histories = histories.fetchone() is not None

    def records(self) -> Iterator[Record]:
        rows = self._database.execute("SELECT * FROM statement ORDER BY subject, rowid")
        for subject, statements in groupby(rows, itemgetter(0)):
            node = _node(statements)
            if node["heading"] and not subject.startswith("_:") and self._is_record(subject, node):
                yield from filter(None, [self._record(subject, node)])

    def _is_record(self, subject: str, node: Node) -> bool:
        known = {_TYPES.get(_local(value)) for value, _ in node["type"]}
        if "excluded" in known or not known - {None}:
            return False
        # The Library of Congress also gives, in brief, each heading that a record points to.
        if self._has_histories and not node["history"]:
            return False
        # VIAF's concepts are its sources' headings for a person who has a record already.
        return bool(known & {*_KINDS}) or not any(
            thing["heading"] for thing in self._linked(node, "thing")
        )

    def _record(self, subject: str, node: Node) -> Record | None:
        same = [subject, *(value for value, _ in node["same"] + node["thing"])]
        for part in self._linked(node, "thing", "geometry"):
            for role, values in part.items():
                if role not in ("heading", "label"):
                    node[role] += values
        roles = ("preferred", "heading", "label", "variant")
        names = [name for role in roles for name in self._texts(node, role)]
        if not names:
            return None
        kind = kind_of(value for value, _ in node["type"])
        return Record(
            id=subject,
            name=names[0],
            variants=tuple(dict.fromkeys(names))[1:],
            kind=kind,
            birth="".join(self._texts(node, "birth")[:1]),
            death="".join(self._texts(node, "death")[:1]),
            active="/".join(sorted(self._texts(node, "active"))),
            periods=self._texts(node, "period"),
            places=self._texts(node, "within" if kind == "place" else "place"),
            context="; ".join(self._texts(node, "context")),
            identifiers=identifiers.recognised([*same, *(value for value, _ in node["same"])]),
            point=_point(node),
            undifferentiated=any(
                "Undifferentiated" in value for value, _ in node["type"] + node["collection"]
            ),
        )

    def _linked(self, node: Node, *roles: str) -> list[Node]:
        return [self._get(value) for role in roles for value, tag in node[role] if tag is None]

    def _get(self, subject: str) -> Node:
        return _node(self._database.execute("SELECT * FROM statement WHERE subject = ?", [subject]))

    def _texts(self, node: Node, *roles: str) -> tuple[str, ...]:
        """The texts in these roles, the best language first. A node stands for its own label."""
        found = []
        for value, language in (pair for role in roles for pair in node[role]):
            if language is not None:
                found.append((value, language))
                continue
            linked = self._get(value)
            labels = linked["heading"] or linked["label"] or linked["context"]
            found += [(text, tag) for text, tag in labels if tag is not None][:1]
        found.sort(key=lambda pair: _LANGUAGES.get(pair[1].partition("-")[0], len(_LANGUAGES)))
        return tuple(dict.fromkeys(filter(None, (text.strip() for text, _ in found))))


def _node(statements: Iterable[Statement]) -> Node:
    node: Node = defaultdict(list)
    for _, role, value, language in statements:
        node[role].append((value, language))
    return node


def _point(node: Node) -> tuple[float, float] | None:
    texts = [text for text, _ in node["wkt"]]
    texts += [
        f"point({x} {y})"
        for (x, _), (y, _) in zip(node["longitude"], node["latitude"], strict=False)
    ]
    found = next(filter(None, map(_POINT.search, texts)), None)
    return (float(found[1]), float(found[2])) if found else None
