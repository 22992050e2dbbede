"""pySHACL, for SPARQL constraints, recursive shapes and whatever else Polars does not cover."""

import logging
import warnings
from collections import deque
from collections.abc import Iterator
from typing import Any

import polars as pl
import pyoxigraph as ox
import pyshacl
import rdflib
from rdflib.plugins.stores.memory import Memory

from placeweave import triples
from placeweave.progress import log
from placeweave.validation.graph import SUBCLASS, Graph
from placeweave.validation.paths import Path
from placeweave.validation.report import FINDINGS, PROPERTIES, Deferred
from placeweave.validation.shapes import TARGETS, TYPE, Shapes, sh, short
from placeweave.vocabulary import SH

_CORE_TARGETS = {sh(name) for name in TARGETS if name != "target"}


def findings(graph: Graph, shapes: Shapes, deferred: list[Deferred]) -> pl.DataFrame:
    """The findings of the deferred constraints."""
    log.info("Some shapes go to pySHACL, which is slower.")
    copies = {f"_:deferred{index}": part for index, part in enumerate(deferred)}
    rows = pl.DataFrame(list(_shape_triples(shapes, copies)), triples.SCHEMA, orient="row")
    shapes_graph = rdflib.Graph()
    for triple in zip(*map(_nodes, rows), strict=True):
        shapes_graph.add(triple)
    data = rdflib.Graph(_OnDemand(graph))
    for prefix, namespace in _prefixes(shapes).items():
        data.bind(prefix, namespace, replace=True)
    try:
        with warnings.catch_warnings(action="ignore"):
            _, report, _ = pyshacl.validate(
                data,
                shacl_graph=shapes_graph,
                inplace=True,
                advanced=bool(shapes.having("target") or shapes.having("expression")),
            )
        if isinstance(report, Exception):
            raise report
    # rdflib raises the bare class for some faults in a query.
    except Exception as error:
        names = ", ".join(dict.fromkeys(short(part.shape) for part in deferred))
        raise shapes.error(deferred[0].shape, f"pySHACL cannot run {names}: {error}") from error

    def finding(result: rdflib.term.Node) -> dict[str, str | None]:
        found = {key: report.value(result, rdflib.URIRef(SH[n])) for key, n in PROPERTIES.items()}
        row = {key: None if node is None else _term(node) for key, node in found.items()}
        shape = row["shape"] = copies[s].shape if (s := str(row["shape"])) in copies else s
        if row["path"] and row["path"].startswith("_") and (path := shapes.one(shape, "path")):
            row["path"] = Path.read(shapes, path).text()
        return row | {"message": str(found["message"] or f"The node must fit {short(shape)}.")}

    results = report.objects(None, rdflib.URIRef(SH.result))
    return pl.DataFrame([finding(result) for result in results], schema=FINDINGS)


def _prefixes(shapes: Shapes) -> dict[str, str]:
    """The files' own prefixes, which many queries use without `sh:prefixes`."""
    prefixes = {}
    for file in dict.fromkeys(shapes.files.values()):
        with triples.parsing(file) as parser:
            deque(parser, maxlen=0)
        prefixes.update(parser.prefixes)
    return prefixes


def _shape_triples(shapes: Shapes, copies: dict[str, Deferred]) -> Iterator[tuple[str, str, str]]:
    """The shapes without targets or rules, and a copy of each deferred one aimed at its nodes."""

    def statements(node: str, dropped: set[str]) -> Iterator[tuple[str, str]]:
        is_class = node in shapes.statements and shapes.is_class(node)
        for predicate, values in shapes.statements.get(node, {}).items():
            if predicate not in dropped and not (is_class and predicate == TYPE):
                yield from ((predicate, value) for value in values)

    dropped = {*_CORE_TARGETS, sh("rule")}
    for node in shapes.statements:
        yield from ((node, *pair) for pair in statements(node, {*dropped, sh("target")}))
    for copy, (shape, focus, handled) in copies.items():
        yield from ((copy, *pair) for pair in statements(shape, dropped | _companions(handled)))
        yield from ((copy, sh("targetNode"), node) for node in focus)
        yield copy, TYPE, sh("PropertyShape" if shapes.one(shape, "path") else "NodeShape")
        # Disjoint qualified shapes look at their siblings, so the copy gets a parent of its own.
        for parent in shapes.having("property", shape):
            for child in shapes.all(parent, "property"):
                yield f"{copy}-parent", sh("property"), copy if child == shape else child


def _companions(handled: set[str]) -> set[str]:
    """The parameters, with those that pySHACL refuses to see alone."""
    companions = {
        "pattern": ["flags"],
        "closed": ["ignoredProperties"],
        "qualifiedMinCount": ["qualifiedValueShape", "qualifiedValueShapesDisjoint"],
        "qualifiedMaxCount": ["qualifiedValueShape", "qualifiedValueShapesDisjoint"],
    }
    return handled | {
        sh(n) for name, more in companions.items() if sh(name) in handled for n in more
    }


class _OnDemand(Memory):
    """A store that loads a predicate's triples when it is first asked for them."""

    def __init__(self, graph: Graph) -> None:
        super().__init__()
        self._source = graph
        self._waiting = {rdflib.URIRef(p[1:-1]): p for p in (*graph.predicates, SUBCLASS)}

    def triples(self, triple_pattern: Any, context: Any = None) -> Any:
        wanted = triple_pattern[1]
        for predicate in list(self._waiting) if wanted is None else [wanted]:
            if term := self._waiting.pop(predicate, None):
                for subject, value in zip(*map(_nodes, self._source.pairs(term)), strict=True):
                    self.add((subject, predicate, value), context)
        return super().triples(triple_pattern, context)


def _nodes(terms: pl.Series) -> list[rdflib.term.Identifier]:
    """rdflib's nodes for terms, with each literal spelt as it was."""

    def node(term: str, text: str, language: str | None) -> rdflib.term.Identifier:
        if term.startswith("_"):
            return rdflib.BNode(term.removeprefix("_:"))
        if term.startswith("<"):
            return rdflib.URIRef(text)
        datatype = term.rpartition('"^^<')[2][:-1] if term.endswith(">") else None
        return rdflib.Literal(text, language, datatype, normalize=False)

    column = pl.col("term")
    distinct = terms.unique().to_frame("term")
    rows = distinct.with_columns(text=triples.value(column), language=triples.language(column))
    # rdflib logs a traceback for each ill-formed literal, which is a finding here.
    logging.getLogger("rdflib.term").setLevel(logging.ERROR)
    made = {row[0]: node(*row) for row in rows.iter_rows()}
    return [made[term] for term in terms]


def _term(node: rdflib.term.Node) -> str:
    if isinstance(node, rdflib.Literal):
        datatype = ox.NamedNode(node.datatype) if node.datatype else None
        return str(ox.Literal(str(node), language=node.language, datatype=datatype))
    return f"_:{node}" if isinstance(node, rdflib.BNode) else f"<{node}>"
