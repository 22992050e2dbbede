"""A shapes graph. Its nodes are terms in N-Triples syntax, as in a triple frame."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Self

import polars as pl

from placeweave import triples
from placeweave.errors import InputError, listing
from placeweave.triples import term
from placeweave.validation import syntax
from placeweave.vocabulary import OWL, RDF, RDFS, SH, compact

TYPE = term(RDF.type)
TRUE = '"true"^^<http://www.w3.org/2001/XMLSchema#boolean>'
TARGETS = ("targetClass", "targetNode", "targetSubjectsOf", "targetObjectsOf", "target")


def sh(name: str) -> str:
    """The term for a name in SHACL's namespace."""
    return term(SH[name])


def short(node: str) -> str:
    """A term as a message shows it: `pw:Region`, `Person`, `"text"` or `42`."""
    if node.startswith("<"):
        name = compact(node[1:-1])
        return name if name != node[1:-1] else re.split("[/#]", name.rstrip("/#"))[-1]
    typed = re.fullmatch(r'"(.*)"\^\^<[^"]*>', node)
    return typed[1] if typed else node


@dataclass(frozen=True)
class Shapes:
    """Shapes, read once to validate any number of graphs."""

    statements: dict[str, dict[str, list[str]]] = field(default_factory=dict, repr=False)
    files: dict[str, Path] = field(default_factory=dict, repr=False)
    texts: dict[str, str] = field(default_factory=dict, repr=False)

    @classmethod
    def load(cls, files: Iterable[Path]) -> Self:
        """Read RDF files, and refuse what a validator would pass over in silence."""
        shapes = cls()
        problems = []
        for file in files:
            rows = triples.read(file).select("s", "p", "o", text=triples.value(pl.col("o")))
            problems += [f"{file}: {problem}" for problem in syntax.problems(rows)]
            for subject, predicate, value, text in rows.iter_rows():
                values = shapes.statements.setdefault(subject, {}).setdefault(predicate, [])
                if value not in values:
                    values.append(value)
                shapes.files.setdefault(subject, file)
                shapes.texts[value] = text
        if problems:
            raise InputError(listing(problems))
        return shapes

    def objects(self, node: str, predicate: str) -> list[str]:
        return self.statements.get(node, {}).get(predicate, [])

    def all(self, node: str, name: str) -> list[str]:
        """The values of `sh:name` at a node."""
        return self.objects(node, sh(name))

    def one(self, node: str, name: str) -> str | None:
        return next(iter(self.all(node, name)), None)

    def having(self, name: str, value: str | None = None) -> list[str]:
        """The nodes that have `sh:name`, with this value if one is given."""
        found = ((node, self.all(node, name)) for node in self.statements)
        return [node for node, values in found if values and (value is None or value in values)]

    def members(self, head: str) -> list[str]:
        """The members of an RDF list."""
        found: dict[str, str] = {}
        node = head
        while node != term(RDF.nil):
            first, rest = (self.objects(node, term(link)) for link in (RDF.first, RDF.rest))
            if len(first) != 1 or len(rest) != 1 or node in found:
                raise self.error(head, f"{short(head)} stands where a list should. Write ( a b ).")
            found[node], node = first[0], rest[0]
        return list(found.values())

    def properties(self, shape: str) -> list[str]:
        """The property shapes of a shape."""
        found = self.all(shape, "property")
        for inner in found:
            if not self.one(inner, "path") and self.is_active(inner):
                name = short(inner) if inner.startswith("<") else "a node in [ ]"
                raise self.error(shape, f"{name} is a sh:property with no sh:path. Give it one.")
        return found

    def targeted(self) -> Iterator[str]:
        """The active shapes that have targets."""
        for node in self.statements:
            has_target = any(self.all(node, name) for name in TARGETS) or self.is_class(node)
            if has_target and self.is_active(node):
                yield node

    def is_active(self, shape: str) -> bool:
        return TRUE not in self.all(shape, "deactivated")

    def is_class(self, node: str) -> bool:
        """Whether a shape is also a class, and so targets its own instances."""
        kinds = list(self.objects(node, TYPE))
        for kind in kinds:
            kinds += [k for k in self.objects(kind, term(RDFS.subClassOf)) if k not in kinds]
        is_shape = any(p.startswith(f"<{SH.iri}") for p in self.statements[node])
        return is_shape and not {term(RDFS.Class), term(OWL.Class)}.isdisjoint(kinds)

    def custom_parameters(self) -> set[str]:
        """The predicates that bring in a constraint component which these files define."""
        components = self.having("parameter")
        parameters = (p for component in components for p in self.all(component, "parameter"))
        return {path for parameter in parameters for path in self.all(parameter, "path")}

    def error(self, node: str, problem: str) -> InputError:
        file = self.files.get(node) or ", ".join(map(str, dict.fromkeys(self.files.values())))
        return InputError(f"{file}: {problem}")
