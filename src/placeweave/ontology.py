"""The ontology's axioms, as far as builds, models and pages act on them."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import pyoxigraph as ox

from placeweave import triples
from placeweave.vocabulary import OWL, PW, RDF, RDFS, SCHEMA, SKOS

Terms = frozenset[str]

_CLASS_TYPES = {OWL.Class, RDFS.Class}
_PROPERTY_TYPES = {OWL.ObjectProperty, OWL.DatatypeProperty, OWL.AnnotationProperty, RDF.Property}


@dataclass(frozen=True)
class Term:
    """A class, property or individual that the ontology declares. IRIs are plain strings."""

    iri: str
    types: Terms
    labels: Mapping[str, str]
    """By language tag; the key of an untagged label is empty."""
    definitions: Mapping[str, str]
    ancestors: Terms
    """Every superclass or superproperty, however distant, outside terms included."""
    layer: str | None
    """`PW.HistoricalLayer`, `PW.ContemporaryLayer` or `PW.SpatialLayer`: its own or inherited."""
    domain: Terms
    """A subject belongs to at least one of these classes. Its own or inherited; empty if open."""
    range: Terms
    inverses: Terms
    """In both directions of `owl:inverseOf`. A symmetric property is its own inverse."""

    @property
    def is_class(self) -> bool:
        return bool(self.types & _CLASS_TYPES)

    @property
    def is_property(self) -> bool:
        return bool(self.types & _PROPERTY_TYPES)

    @property
    def is_symmetric(self) -> bool:
        return self.iri in self.inverses

    def label(self, language: str = "en") -> str:
        fallback = self.labels.get("en") or next(iter(self.labels.values()), self.iri)
        return self.labels.get(language.partition("-")[0], fallback)


@dataclass(frozen=True)
class Ontology:
    terms: Mapping[str, Term]

    @classmethod
    def load(cls, files: Iterable[Path]) -> Self:
        axioms = _Axioms(files)
        return cls({iri: axioms.term(iri) for iri in sorted(axioms.declared)})

    @property
    def classes(self) -> list[Term]:
        return [term for term in self.terms.values() if term.is_class]

    @property
    def properties(self) -> list[Term]:
        return [term for term in self.terms.values() if term.is_property]

    def descendants(self, iri: str) -> Terms:
        """The term itself, and all its subclasses or subproperties."""
        return frozenset({iri, *(t.iri for t in self.terms.values() if iri in t.ancestors)})

    def most_specific(self, iris: Iterable[str]) -> list[str]:
        """Those of the classes or properties that no other among them implies."""
        given = set(iris)
        implied = {
            ancestor
            for iri in given & self.terms.keys()
            for ancestor in self.terms[iri].ancestors - {iri}
        }
        return sorted(given - implied)


class _Axioms:
    def __init__(self, files: Iterable[Path]) -> None:
        self._objects: dict[tuple[str, str], list[str]] = defaultdict(list)
        self._texts: dict[tuple[str, str], dict[str, str]] = defaultdict(dict)
        self.declared: set[str] = set()
        for file in files:
            with triples.parsing(file) as quads:
                for quad in quads:
                    self._add(quad)

    def _add(self, quad: ox.Quad) -> None:
        subject, predicate, value = quad.subject, quad.predicate.value, quad.object
        if isinstance(subject, ox.Triple) or isinstance(value, ox.Triple):
            return
        if isinstance(subject, ox.NamedNode):
            self.declared.add(subject.value)
        if isinstance(value, ox.Literal):
            self._texts[subject.value, predicate][value.language or ""] = value.value
            return
        self._objects[subject.value, predicate].append(value.value)
        if predicate == OWL.inverseOf:
            self._objects[value.value, predicate].append(subject.value)
            self.declared.add(value.value)

    def term(self, iri: str) -> Term:
        lineage = self._lineage(iri)
        types = frozenset(self._objects[iri, RDF.type])
        symmetric = [iri] if OWL.SymmetricProperty in types else []
        return Term(
            iri=iri,
            types=types,
            labels=self._texts[iri, RDFS.label],
            definitions=self._texts[iri, RDFS.comment] | self._texts[iri, SKOS.definition],
            ancestors=frozenset(lineage[1:]),
            layer=min(self._inherited(lineage, PW.layer), default=None),
            domain=self._inherited(lineage, RDFS.domain, SCHEMA.domainIncludes),
            range=self._inherited(lineage, RDFS.range, SCHEMA.rangeIncludes),
            inverses=frozenset(filter(_is_iri, self._objects[iri, OWL.inverseOf] + symmetric)),
        )

    def _lineage(self, iri: str) -> list[str]:
        """The term and its ancestors, nearest first."""
        found = [iri]
        for term in found:
            parents = self._objects[term, RDFS.subClassOf] + self._objects[term, RDFS.subPropertyOf]
            found.extend(p for p in dict.fromkeys(parents) if _is_iri(p) and p not in found)
        return found

    def _inherited(self, lineage: list[str], *predicates: str) -> Terms:
        for term in lineage:
            values = [value for p in predicates for value in self._objects[term, p]]
            if members := frozenset(m for value in values for m in self._members(value)):
                return members
        return frozenset()

    def _members(self, node: str) -> list[str]:
        """A named class, or the named classes in an `owl:unionOf`."""
        cells = list(self._objects[node, OWL.unionOf])
        for cell in cells:
            cells.extend(rest for rest in self._objects[cell, RDF.rest] if rest not in cells)
        members = [first for cell in cells for first in self._objects[cell, RDF.first]]
        return list(filter(_is_iri, members or [node]))


def _is_iri(name: str) -> bool:
    return ":" in name
