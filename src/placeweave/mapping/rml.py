"""RML in Turtle: RML-Core, and the older vocabulary that extends R2RML."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from typing import Any, cast, get_args

import pyoxigraph as ox

from placeweave import triples
from placeweave.errors import InputError, suggestion
from placeweave.mapping.rules import (
    Condition,
    Join,
    Kind,
    Reference,
    Rule,
    Source,
    Template,
    TermMap,
    Value,
    combinations,
    constant,
    linked,
    record_node,
)
from placeweave.vocabulary import RDF, XSD

_CORE = "http://w3id.org/rml/"
_NAMESPACES = (
    _CORE,
    "http://www.w3.org/ns/r2rml#",
    "http://semweb.mmlab.be/ns/rml#",
    "http://semweb.mmlab.be/ns/ql#",
    "http://semweb.mmlab.be/ns/fnml#",
    "http://semweb.mmlab.be/ns/rml-target#",
    "http://www.w3.org/ns/csvw#",
)
_POSITIONS = ("subject", "predicate", "object", "graph", "datatype", "language", "child", "parent")
_PROPERTIES = {
    *_POSITIONS,
    *(f"{position}Map" for position in (*_POSITIONS, "predicateObject", "parentTriples")),
    *("logicalSource", "source", "referenceFormulation", "iterator", "root", "path"),
    *("url", "dialect", "delimiter", "encoding", "baseIRI", "class", "joinCondition"),
    *("constant", "reference", "column", "template", "termType", "inverseExpression"),
}
_TEMPLATE_PART = re.compile(r"((?:\\[\\{}]|[^\\{}])+)|\{((?:\\[\\{}]|[^\\{}])+)\}")

Node = Any


def _local(node: Node) -> str | None:
    """The name of a term of the mapping vocabularies, which agree on their names."""
    if isinstance(node, ox.NamedNode) and node.value.startswith(_NAMESPACES):
        return re.split("[#/]", node.value)[-1]
    return None


def _template(text: str) -> Template:
    if _TEMPLATE_PART.sub("", text):
        raise InputError(
            f'The template "{text}" has a stray brace or backslash. Put a backslash before it.'
        )
    parts: list[str | Reference] = []
    for fixed, name in _TEMPLATE_PART.findall(text):
        plain = re.sub(r"\\(.)", r"\1", fixed or name)
        parts.append(plain if fixed else Reference(plain))
    return Template.of(*parts)


class RmlDocument:
    def __init__(self, text: str, location: str) -> None:
        self._nodes: dict[Node, dict[str, list[Node]]] = defaultdict(lambda: defaultdict(list))
        self._name = location.rpartition("/")[2]
        self.core = False
        parser = triples.parse(text.encode(), ox.RdfFormat.TURTLE, base_iri=location)
        try:
            for subject, predicate, value, _ in parser:
                if (name := _local(predicate)) is None:
                    continue
                if name not in _PROPERTIES:
                    hint = suggestion(name, sorted(_PROPERTIES))
                    hint = hint if hint.endswith("?") else "See the manual's page on mappings."
                    raise InputError(f"{predicate} is not supported. {hint}")
                self.core |= predicate.value.startswith(_CORE)
                if value not in (values := self._nodes[subject][name]):
                    values.append(value)
        except SyntaxError as error:
            raise InputError(f"This is not valid Turtle: {error.msg}") from error
        self._base = None if parser.base_iri == location else parser.base_iri

    def rules(self) -> Iterator[Rule]:
        marks = {"logicalSource", "subjectMap", "subject", "predicateObjectMap"}
        for node in [node for node, properties in self._nodes.items() if marks & set(properties)]:
            try:
                yield from self._rules_of(node)
            except InputError as error:
                raise InputError(f"triples map {node}: {error}") from error

    def _rules_of(self, triples_map: Node) -> Iterator[Rule]:
        source, subject = self._source(triples_map), self._subject(triples_map)
        base = self._base_of(triples_map)
        subject_map = self._optional(triples_map, "subjectMap")
        graphs = self._graphs(subject_map, base)
        classes = [self._constant(node, base) for node in self._all(subject_map, "class")]
        yield from combinations(
            source, subject, [TermMap(Template.of(RDF.type), base=base)], classes, graphs
        )
        for pairs in self._all(triples_map, "predicateObjectMap"):
            predicates = self._term_maps(pairs, "predicate", base)
            objects: list[TermMap | Join] = [
                *self._term_maps(pairs, "object", base),
                *(self._link(node, source) for node in self._links(pairs)),
            ]
            if not (predicates and objects):
                raise InputError("A predicateObjectMap needs both a predicate and an object.")
            yield from combinations(
                source, subject, predicates, objects, graphs + self._graphs(pairs, base)
            )

    def _base_of(self, triples_map: Node) -> str | None:
        return self._text(triples_map, "baseIRI") or self._base

    def _source(self, triples_map: Node) -> Source:
        logical = self._one(triples_map, "logicalSource")
        place = self._one(logical, "source")
        access = self._text(place, "path") or self._text(place, "url")
        if isinstance(place, ox.Literal):
            access = place.value
        if access is None:
            raise InputError("Only files are supported as sources, not databases or services.")
        if (root := self._optional(place, "root")) and _local(root) != "MappingDirectory":
            raise InputError(f"The root {root} is not supported. Use rml:MappingDirectory.")
        formulation = self._optional(logical, "referenceFormulation")
        if _local(formulation) == "JSONPath":
            return Source(access, iterator=self._text(logical, "iterator") or "$")
        if formulation and _local(formulation) != "CSV":
            raise InputError(f"{formulation} is not supported. Sources are CSV or JSONPath.")
        dialect = self._optional(place, "dialect")
        encoding = self._optional(dialect, "encoding") or self._optional(place, "encoding")
        return Source(
            access,
            delimiter=self._text(dialect, "delimiter"),
            encoding=encoding and (_local(encoding) or encoding.value),
        )

    def _subject(self, triples_map: Node) -> TermMap:
        subjects = self._term_maps(triples_map, "subject", self._base_of(triples_map))
        if len(subjects) != 1:
            raise InputError(f"It needs exactly one subjectMap, and has {len(subjects)}.")
        return subjects[0]

    def _graphs(self, node: Node, base: str | None) -> list[TermMap | None]:
        defaults = {f"{namespace}defaultGraph" for namespace in _NAMESPACES}
        graphs = self._term_maps(node, "graph", base)
        return [None if constant(graph.value) in defaults else graph for graph in graphs]

    def _links(self, node: Node) -> list[Node]:
        return [o for o in self._all(node, "objectMap") if self._all(o, "parentTriplesMap")]

    def _link(self, node: Node, source: Source) -> TermMap | Join:
        parent = self._one(node, "parentTriplesMap")
        keys = tuple(
            Condition(self._key(join, "child"), self._key(join, "parent"))
            for join in self._all(node, "joinCondition")
        )
        return linked(source, self._source(parent), self._subject(parent), keys)

    def _key(self, join: Node, side: str) -> Value:
        if name := self._text(join, side):
            return Reference(name)
        if value := self._value(self._one(join, f"{side}Map")):
            return value
        raise InputError(f"A {side}Map needs a constant, a reference or a template.")

    def _term_maps(self, node: Node, position: str, base: str | None) -> list[TermMap]:
        links = self._links(node)
        return [self._constant(value, base) for value in self._all(node, position)] + [
            self._term_map(term_map, position, base)
            for term_map in self._all(node, f"{position}Map")
            if term_map not in links
        ]

    def _constant(self, node: Node, base: str | None) -> TermMap:
        if isinstance(node, ox.NamedNode):
            return TermMap(Template.of(node.value), base=base)
        if not isinstance(node, ox.Literal):
            raise InputError("A constant is an IRI or a literal. For a term map, write ...Map.")
        plain = TermMap(Template.of(node.value), "Literal", base=base)
        if node.language:
            return replace(plain, language=Template.of(node.language))
        if node.datatype.value != XSD.string:
            return replace(plain, datatype=Template.of(node.datatype.value))
        return plain

    def _term_map(self, node: Node, position: str, base: str | None) -> TermMap:
        value, kind = self._value(node), self._kind(node)
        if value is None:
            if kind != "BlankNode":
                raise InputError(f"A {position}Map needs a constant, a reference or a template.")
            return record_node(f"{self._name} {list(self._nodes).index(node)}")
        datatype, language = self._annotation(node, "datatype"), self._annotation(node, "language")
        if (fixed := self._optional(node, "constant")) is not None:
            term = self._constant(fixed, base)
            if self.core and kind == "BlankNode":
                raise InputError(f"The constant {fixed} cannot be a blank node. Use a template.")
            # Generated mappings spell constant IRIs as strings.
            implied = term.kind if position == "object" else "IRI"
            return TermMap(
                value, kind or implied, datatype or term.datatype, language or term.language, base
            )
        is_literal = position == "object" and (isinstance(value, Reference) or datatype or language)
        return TermMap(
            value, kind or ("Literal" if is_literal else "IRI"), datatype, language, base
        )

    def _kind(self, node: Node) -> Kind | None:
        if (term_type := self._optional(node, "termType")) is None:
            return None
        if (name := _local(term_type)) not in get_args(Kind):
            hint = suggestion(name or "", get_args(Kind))
            raise InputError(f"The term type {term_type} is not supported. {hint}")
        return cast(Kind, name)

    def _annotation(self, node: Node, name: str) -> Value | None:
        if text := self._text(node, name):
            return Template.of(text)
        return self._value(self._optional(node, f"{name}Map"))

    def _value(self, node: Node) -> Value | None:
        values: list[Value] = [
            *(Template.of(term.value) for term in self._all(node, "constant")),
            *(Reference(term.value) for term in self._all(node, "reference")),
            *(Reference(term.value) for term in self._all(node, "column")),
            *(_template(term.value) for term in self._all(node, "template")),
        ]
        if len(values) > 1:
            raise InputError("A term map has one constant, reference or template, not several.")
        return values[0] if values else None

    def _all(self, node: Node, name: str) -> list[Node]:
        return self._nodes.get(node, {}).get(name, [])

    def _optional(self, node: Node, name: str) -> Node:
        if len(values := self._all(node, name)) > 1:
            raise InputError(f"There are {len(values)} values of {name}. Keep one.")
        return values[0] if values else None

    def _one(self, node: Node, name: str) -> Node:
        if (value := self._optional(node, name)) is None:
            raise InputError(f"{node if isinstance(node, ox.NamedNode) else 'It'} has no {name}.")
        return value

    def _text(self, node: Node, name: str) -> str | None:
        return None if (value := self._optional(node, name)) is None else str(value.value)
