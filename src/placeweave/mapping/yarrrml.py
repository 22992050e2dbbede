"""YARRRML documents as rules."""

import re
from collections.abc import Iterator
from typing import Any

from placeweave.errors import InputError, suggestion
from placeweave.mapping.rules import (
    Condition,
    Join,
    Kind,
    Rule,
    Source,
    TermMap,
    Value,
    combinations,
    constant,
    linked,
    record_node,
)
from placeweave.mapping.yarrrml_syntax import Templates, fields, items, load, named, scalar
from placeweave.vocabulary import RDF

_KINDS: dict[str, Kind] = {
    "iri": "IRI",
    "literal": "Literal",
    "blank": "BlankNode",
    "blanknode": "BlankNode",
}
_SOURCE_KEYS = ("access", "referenceFormulation", "iterator", "delimiter", "encoding", "type")
_MAPPING_KEYS = ("sources", "subjects", "predicateobjects", "graphs", "conditions")
_PAIR_KEYS = ("predicates", "objects", "inversepredicates", "graphs", "conditions")
_OBJECT_KEYS = ("value", "type", "datatype", "language", "mappings", "conditions")


class YarrrmlDocument:
    def __init__(self, text: str) -> None:
        keys = ("mappings", "sources", "prefixes", "base", "external", "authors")
        top = fields(load(text), "a YARRRML document", *keys)
        prefixes, external = (
            {name: scalar(value, f'"{name}"') for name, value in named(top.get(key), key).items()}
            for key in ("prefixes", "external")
        )
        self._templates = Templates(prefixes, external)
        self._base = scalar(top.get("base", ""), "the base") or None
        self._named_sources = named(top.get("sources"), "sources")
        self._mappings = named(top.get("mappings"), "mappings")

    def rules(self) -> Iterator[Rule]:
        for name in self._mappings:
            try:
                yield from self._rules_of(name)
            except InputError as error:
                raise InputError(f'mapping "{name}": {error}') from error

    def _rules_of(self, name: str) -> Iterator[Rule]:
        mapping = self._mapping(name)
        for source, subject in self._subjects(name):
            for pair in map(_long_pair, items(mapping.get("predicateobjects"))):
                # Every term has the conditions, so that no value is checked in a row they exclude.
                conditions = subject.conditions + self._conditions(pair)
                graphs = self._iris(mapping, "graphs", conditions)
                graphs += self._iris(pair, "graphs", conditions)
                inverses = self._iris(pair, "inversepredicates", conditions)
                for predicate in self._iris(pair, "predicates", conditions):
                    kind: Kind = "IRI" if constant(predicate.value) == RDF.type else "Literal"
                    objects = [
                        term if isinstance(term, Join) else term.when(conditions)
                        for node in items(pair["objects"])
                        for term in self._objects(node, source, kind, name)
                    ]
                    yield from combinations(source, subject, [predicate], objects, graphs)
                    yield from combinations(
                        source, subject, inverses, objects, graphs, inverse=True
                    )

    def _mapping(self, name: str) -> dict[str, Any]:
        if name not in self._mappings:
            raise InputError(f'There is no mapping "{name}". {suggestion(name, self._mappings)}')
        return fields(self._mappings[name], "a mapping", *_MAPPING_KEYS)

    def _subjects(self, name: str) -> Iterator[tuple[Source, TermMap]]:
        mapping = self._mapping(name)
        sources = items(mapping.get("sources"))
        if len(sources) == 2 and isinstance(sources[1], str) and sources[1].startswith("$"):
            sources = [sources]
        if not sources:
            raise InputError('It has no source. Add one, such as "sources: [data.csv~csv]".')
        conditions = self._conditions(mapping)
        for source in map(self._source, sources):
            for node in items(mapping.get("subjects")) or [{"type": "blank"}]:
                term = fields(_long_term(node), "a subject", "value", "type")
                subject = self._term(term, "IRI", f"{name} {source}")
                yield source, subject.when(conditions)

    def _source(self, node: Any) -> Source:
        if isinstance(node, str):
            node = self._named_sources.get(node, node)
        if not isinstance(node, dict):
            first, *rest = items(node) or [None]
            access, _, formulation = scalar(first, "a source").partition("~")
            node = {"access": access, "referenceFormulation": formulation}
            node["iterator"] = rest[0] if rest else ""
        given = {k: scalar(v, k) for k, v in fields(node, "a source", *_SOURCE_KEYS).items()}
        if not (access := given.get("access", "")):
            raise InputError('A source needs "access", the name of its file.')
        if given.get("type", "localfile") not in ("localfile", "csvw"):
            raise InputError(f'Sources of type "{given["type"]}" are not supported, only files.')
        implied = "jsonpath" if given.get("iterator") else "csv"
        formulation = given.get("referenceFormulation") or implied
        if formulation.lower() == "jsonpath":
            return Source(access, iterator=given.get("iterator") or "$")
        if formulation.lower() != "csv":
            raise InputError(f'"{formulation}" is not supported. Sources are csv or jsonpath.')
        return Source(access, delimiter=given.get("delimiter"), encoding=given.get("encoding"))

    def _iris(
        self, node: dict[str, Any], key: str, conditions: tuple[Condition, ...]
    ) -> list[TermMap]:
        texts = (scalar(item, f"each of the {key}") for item in items(node.get(key)))
        return [
            self._term({"value": RDF.type if text == "a" else text}, "IRI").when(conditions)
            for text in texts
        ]

    def _objects(
        self, node: Any, source: Source, kind: Kind, owner: str
    ) -> Iterator[TermMap | Join]:
        term = fields(_long_term(node), "an object", *_OBJECT_KEYS)
        if "mappings" not in term:
            own = self._term(term, kind, f"object of {owner} {source} {node}")
            yield own.when(self._conditions(term))
            return
        keys = self._conditions(term)
        if not all(key.equal for key in keys):
            raise InputError('A join on "notEqual" is not supported, only on "equal".')
        for parent, subject in self._subjects(scalar(term["mappings"], "a mapping's name")):
            yield linked(source, parent, subject, keys)

    def _term(self, term: dict[str, Any], kind: Kind, owner: str = "") -> TermMap:
        given = {key: scalar(term[key], f"a {key}") for key in term.keys() - {"conditions"}}
        text, marker = given.get("value", ""), given.get("type")
        if found := re.search(rf"(?<!\\)~({'|'.join(_KINDS)})$", text):
            text, marker = text[: found.start()], found[1]
        if marker and marker not in _KINDS:
            raise InputError(f'"{marker}" is not a type of term. {suggestion(marker, _KINDS)}')
        kind = _KINDS[marker] if marker else kind
        if kind == "BlankNode" and not text:
            return record_node(owner)
        if "value" not in given or (kind == "IRI" and not text):
            raise InputError("A term has no value.")
        return TermMap(
            self._templates.iri(text) if kind == "IRI" else self._templates.text(text),
            kind,
            datatype=self._templates.iri(given["datatype"]) if "datatype" in given else None,
            language=self._templates.text(given["language"]) if "language" in given else None,
            base=self._base,
        )

    def _conditions(self, node: dict[str, Any]) -> tuple[Condition, ...]:
        return tuple(map(self._condition, items(node.get("conditions"))))

    def _condition(self, node: Any) -> Condition:
        call = fields(node, "a condition", "function", "parameters")
        function = scalar(call.get("function"), "a condition's function")
        name = re.split("[:#/]", function)[-1]
        if name not in ("equal", "notEqual"):
            raise InputError(
                f'The function "{function}" is not supported. Conditions use equal or notEqual.'
            )
        sides = sorted(map(self._parameter, items(call.get("parameters"))), key=lambda s: s[0])
        if len(sides) != 2:
            raise InputError(f'"{function}" takes two parameters, such as [str1, $(id)].')
        return Condition(sides[0][1], sides[1][1], equal=name == "equal")

    def _parameter(self, node: Any) -> tuple[bool, Value]:
        """Whether a parameter is read from the parent of a join, and its value."""
        if isinstance(node, list):
            node = dict(zip(("parameter", "value", "from"), node, strict=False))
        given = fields(node, "a parameter", "parameter", "value", "from")
        name = scalar(given.get("parameter"), "a parameter's name")
        of_parent = given["from"] in ("o", "object") if "from" in given else name.endswith("2")
        return of_parent, self._templates.text(scalar(given.get("value"), "a parameter's value"))


def _long_pair(entry: Any) -> dict[str, Any]:
    """`[predicates, objects, datatype]` in the form with keys."""
    if isinstance(entry, list) and len(entry) in (2, 3):
        predicates, objects, *rest = entry
        if rest:
            objects = [[value, *rest] for value in items(objects)]
        entry = {"predicates": predicates, "objects": objects}
    pair = fields(entry, "a predicate and object", *_PAIR_KEYS) if isinstance(entry, dict) else {}
    if not (pair.get("predicates") and items(pair.get("objects"))):
        raise InputError('Each entry under "po" needs a predicate and an object: [ex:name, $(n)].')
    return pair


def _long_term(node: Any) -> Any:
    """`value`, `[value, datatype]` or `[value, en~lang]` in the form with keys."""
    match node:
        case dict():
            return node
        case [value, str(language)] if language.endswith("~lang"):
            return {"value": value, "language": language.removesuffix("~lang")}
        case [value, datatype]:
            return {"value": value, "datatype": datatype}
        case [value] | value:
            return {"value": value}
