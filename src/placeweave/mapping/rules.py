"""What every mapping language is read into: a flat list of rules, each one pattern of quads."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from hashlib import blake2b
from itertools import groupby, product
from pathlib import Path
from typing import Literal

from placeweave.errors import InputError
from placeweave.sources import ROW
from placeweave.vocabulary import RDF

Kind = Literal["IRI", "URI", "UnsafeIRI", "BlankNode", "Literal"]


@dataclass(frozen=True)
class Source:
    """A table, or with an iterator the records of a JSON file."""

    access: str
    iterator: str | None = None
    delimiter: str | None = None
    encoding: str | None = None

    def __post_init__(self) -> None:
        if re.match(r"\w{2,}://", self.access):
            raise InputError(
                f"Remote sources are not supported. Save {self.access} beside the mapping."
            )


@dataclass(frozen=True)
class Reference:
    """A column's name, or a JSONPath from a record."""

    name: str


@dataclass(frozen=True)
class Template:
    """Text with references in it. One with no references is a constant."""

    parts: tuple[str | Reference, ...]

    @classmethod
    def of(cls, *parts: str | Reference) -> "Template":
        """A template with neighbouring texts joined, so that equal templates compare equal."""
        joined: list[str | Reference] = []
        for is_text, run in groupby(filter(None, parts), key=lambda part: isinstance(part, str)):
            neighbours = list(run)
            joined += ["".join(map(str, neighbours))] if is_text else neighbours
        return cls(tuple(joined))


Value = Reference | Template


def references(*values: Value | None) -> list[str]:
    """The names that the values refer to, each once."""
    parts = (p for v in values for p in (v.parts if isinstance(v, Template) else [v]))
    return list(dict.fromkeys(part.name for part in parts if isinstance(part, Reference)))


def constant(value: Value | None) -> str | None:
    """The text of a value that refers to nothing."""
    if isinstance(value, Template) and not references(value):
        return "".join(map(str, value.parts))
    return None


@dataclass(frozen=True)
class Condition:
    left: Value
    right: Value
    equal: bool = True


@dataclass(frozen=True)
class TermMap:
    """How to make a term from a record that meets the conditions."""

    value: Value
    kind: Kind = "IRI"
    datatype: Value | None = None
    language: Value | None = None
    base: str | None = None
    conditions: tuple[Condition, ...] = ()

    def __post_init__(self) -> None:
        if self.datatype and self.language:
            raise InputError("A literal has a datatype or a language. Remove one of them.")
        if constant(self.datatype) == RDF.langString:
            raise InputError("rdf:langString is not given as a datatype. Give a language instead.")
        if (self.datatype or self.language) and self.kind != "Literal":
            raise InputError(f"Only a literal has a datatype or a language, not a {self.kind}.")

    def when(self, conditions: tuple[Condition, ...]) -> "TermMap":
        return replace(self, conditions=self.conditions + conditions)

    @cached_property
    def references(self) -> list[str]:
        compared = (side for c in self.conditions for side in (c.left, c.right))
        return references(self.value, self.datatype, self.language, *compared)


def record_node(owner: str) -> TermMap:
    """A blank node for each record, apart from those of any other owner."""
    tag = blake2b(owner.encode(), digest_size=6).hexdigest()
    return TermMap(Template.of(tag, Reference(ROW)), "BlankNode")


@dataclass(frozen=True)
class Join:
    """The subjects of another source's records. A key's left side is the child's value."""

    source: Source
    subject: TermMap
    keys: tuple[Condition, ...]


@dataclass(frozen=True)
class Rule:
    source: Source
    subject: TermMap
    predicate: TermMap
    object: TermMap | Join
    graph: TermMap | None = None
    inverse: bool = False

    def __post_init__(self) -> None:
        if self.subject.kind == "Literal":
            raise InputError("A subject cannot be a literal. Make it an IRI or a blank node.")
        if self.inverse and isinstance(self.object, TermMap) and self.object.kind == "Literal":
            raise InputError("An inverse predicate needs an object that is not a literal.")
        for place, term_map in (("predicate", self.predicate), ("graph", self.graph)):
            if term_map and term_map.kind in ("Literal", "BlankNode"):
                raise InputError(f"A {place} must be an IRI, not a {term_map.kind}.")

    @property
    def object_references(self) -> list[str]:
        if isinstance(self.object, Join):
            return references(*(key.left for key in self.object.keys))
        return self.object.references


def linked(
    child: Source, parent: Source, subject: TermMap, keys: tuple[Condition, ...]
) -> TermMap | Join:
    """The object that links to a parent's subject: with no keys, that of the same record."""
    if keys:
        return Join(parent, subject, keys)
    if child != parent:
        raise InputError(f"The link from {child.access} to {parent.access} needs a join condition.")
    return subject


def combinations(
    source: Source,
    subject: TermMap,
    predicates: Iterable[TermMap],
    objects: Iterable[TermMap | Join],
    graphs: Iterable[TermMap | None],
    *,
    inverse: bool = False,
) -> Iterator[Rule]:
    for terms in product(predicates, objects, list(graphs) or [None]):
        yield Rule(source, subject, *terms, inverse=inverse)


@dataclass(frozen=True)
class Mapping:
    """The rules of one file. `core` says that RML-Core's stricter semantics apply."""

    path: Path
    rules: tuple[Rule, ...] = field(repr=False)
    core: bool = False

    def references(self) -> dict[Source, list[str]]:
        """Each source, with the names that are read from it."""
        found: dict[Source, list[str]] = {}
        for rule in self.rules:
            names = found.setdefault(rule.source, [])
            for term_map in filter(None, (rule.subject, rule.predicate, rule.graph)):
                names += term_map.references
            names += rule.object_references
            if isinstance(join := rule.object, Join):
                keys = references(*(key.right for key in join.keys))
                found.setdefault(join.source, []).extend(join.subject.references + keys)
        return {
            source: [name for name in dict.fromkeys(names) if name != ROW]
            for source, names in found.items()
        }

    def tables(self) -> list[str]:
        """The access name of each source."""
        return list(dict.fromkeys(source.access for source in self.references()))

    def files(self) -> list[Path]:
        """The data files that the mapping reads when it is given no tables."""
        return [self.path.parent / access for access in self.tables()]

    def columns(self, table: str, predicate: str) -> list[str]:
        """The columns of a table from which the objects of a constant predicate are made."""
        names = (
            name
            for rule in self.rules
            if rule.source.access == table and constant(rule.predicate.value) == predicate
            for name in rule.object_references
        )
        return list(dict.fromkeys(names))
