"""The data graph, read one predicate at a time."""

from collections.abc import Iterable
from functools import cached_property

import polars as pl

from placeweave.triples import term
from placeweave.validation.shapes import TYPE
from placeweave.vocabulary import RDFS

SUBCLASS = term(RDFS.subClassOf)
NO_PAIRS = pl.DataFrame(schema={"focus": pl.String, "value": pl.String})

# The smallest predicates, up to this many triples in all, are read in one scan and kept.
KEPT_TRIPLES = 1_200_000


def nodes(terms: Iterable[str]) -> pl.Series:
    return pl.Series("focus", list(terms), dtype=pl.String)


def union(parts: Iterable[pl.Series]) -> pl.Series:
    """The distinct nodes of several series."""
    return pl.concat([nodes([]), *parts]).unique()


def among(frame: pl.DataFrame, column: str, members: pl.Series) -> pl.DataFrame:
    """The rows whose node is one of the members."""
    if frame.is_empty() or members.is_empty():
        return frame.clear()
    return frame.filter(frame[column].is_in(members.implode()))


def outside(frame: pl.DataFrame, column: str, members: pl.Series) -> pl.DataFrame:
    """The rows whose node is none of the members."""
    if frame.is_empty() or members.is_empty():
        return frame
    return frame.filter(~frame[column].is_in(members.implode()))


class Graph:
    """Triples as pairs of `focus` and `value`. A pair can occur more than once."""

    def __init__(self, triples: pl.LazyFrame, wanted: set[str], axioms: pl.DataFrame) -> None:
        self._triples = triples.select("p", focus="s", value="o")
        self._axioms = axioms.filter(pl.col("p") == SUBCLASS).select(focus="s", value="o")
        counts = self._triples.group_by("p").len().sort("len", "p").collect()
        self.predicates: list[str] = counts["p"].to_list()
        small = counts.filter(pl.col("p").is_in([*wanted, TYPE, SUBCLASS])).filter(
            pl.col("len").cum_sum() <= KEPT_TRIPLES
        )
        kept = self._triples.filter(pl.col("p").is_in(small["p"].to_list())).collect()
        self._kept = kept.partition_by("p", as_dict=True, include_key=False)
        self._instances: dict[str, pl.Series] = {}

    def pairs(self, predicate: str) -> pl.DataFrame:
        found = self._kept.get((predicate,))
        if found is None:
            found = self._read(predicate) if predicate in self.predicates else NO_PAIRS
        return pl.concat([found, self._axioms]) if predicate == SUBCLASS else found

    def instances(self, kind: str) -> pl.Series:
        """The distinct instances of a class and of its subclasses."""
        if kind not in self._instances:
            kinds = [kind]
            for parent in kinds:
                kinds += [child for child in self._children.get(parent, ()) if child not in kinds]
            typed = (self._typed[key]["focus"] for k in kinds if (key := (k,)) in self._typed)
            self._instances[kind] = union(typed)
        return self._instances[kind]

    @cached_property
    def _typed(self) -> dict[tuple[str, ...], pl.DataFrame]:
        return self.pairs(TYPE).partition_by("value", as_dict=True, include_key=False)

    @cached_property
    def _children(self) -> dict[str, list[str]]:
        return dict(self.pairs(SUBCLASS).unique().group_by("value").agg("focus").iter_rows())

    def _read(self, predicate: str) -> pl.DataFrame:
        return self._triples.filter(pl.col("p") == predicate).drop("p").collect()
