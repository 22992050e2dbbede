"""Property paths: reading them from a shapes graph, and following them through the data."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Self

import polars as pl

from placeweave.triples import term
from placeweave.validation.graph import NO_PAIRS, Graph, among
from placeweave.validation.shapes import Shapes
from placeweave.vocabulary import RDF

_OPERATORS = {
    "inversePath": "^",
    "alternativePath": "|",
    "zeroOrMorePath": "*",
    "oneOrMorePath": "+",
    "zeroOrOnePath": "?",
}
DEEPEST_PATH = 20


@dataclass(frozen=True)
class Path:
    """A predicate, or one of SPARQL's path operators over other paths."""

    node: str
    operator: str | None = None
    parts: tuple[Self, ...] = ()

    @classmethod
    def read(cls, shapes: Shapes, node: str, depth: int = 0) -> Self:
        if node.startswith("<"):
            return cls(node)
        if depth > DEEPEST_PATH:
            raise shapes.error(node, f"a path nests over {DEEPEST_PATH} deep. Simplify it.")
        if shapes.objects(node, term(RDF.first)):
            return cls(
                node, "/", tuple(cls.read(shapes, n, depth + 1) for n in shapes.members(node))
            )
        for name, operator in _OPERATORS.items():
            if inner := shapes.one(node, name):
                parts = shapes.members(inner) if operator == "|" else [inner]
                return cls(node, operator, tuple(cls.read(shapes, n, depth + 1) for n in parts))
        raise shapes.error(node, "a sh:path is not a path. Give a property, or a list of them.")

    def text(self, name: Callable[[str], str] = str) -> str:
        """The path in SPARQL's syntax."""
        if not self.operator:
            return name(self.node)
        parts = [f"({p.text(name)})" if p.operator else p.text(name) for p in self.parts]
        if self.operator in "/|":
            return self.operator.join(parts)
        return f"^{parts[0]}" if self.operator == "^" else parts[0] + self.operator

    def follow(self, graph: Graph, starts: pl.Series, *, backwards: bool = False) -> pl.DataFrame:
        """Each start as `focus`, with each node that the path leads to as `value`."""

        def step(pairs: pl.DataFrame, path: Path) -> pl.DataFrame:
            onward = path.follow(graph, pairs["value"].unique(), backwards=backwards)
            joined = pairs.join(onward, left_on="value", right_on="focus")
            return joined.select("focus", value="value_right").unique()

        match self.operator:
            case None:
                pairs = graph.pairs(self.node)
                if backwards:
                    pairs = pairs.select(focus="value", value="focus")
                return among(pairs, "focus", starts)
            case "^":
                return self.parts[0].follow(graph, starts, backwards=not backwards)
            case "|":
                found = (path.follow(graph, starts, backwards=backwards) for path in self.parts)
                return pl.concat([NO_PAIRS, *found])
            case "/":
                pairs = themselves(starts)
                for path in reversed(self.parts) if backwards else self.parts:
                    pairs = step(pairs, path)
                return pairs
        reached = new = step(themselves(starts), self.parts[0])
        while self.operator != "?" and not new.is_empty():
            new = step(new, self.parts[0]).join(reached, on=["focus", "value"], how="anti")
            reached = pl.concat([reached, new])
        return reached if self.operator == "+" else pl.concat([themselves(starts), reached])


def themselves(starts: pl.Series) -> pl.DataFrame:
    return pl.DataFrame({"focus": starts, "value": starts})
