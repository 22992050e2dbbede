"""Counts of distinct triples and instances, over parts that may repeat each other."""

from dataclasses import dataclass

import polars as pl

from placeweave.triples import term
from placeweave.vocabulary import GEO, RDF

# Small predicates share a scan, since opening all the parts takes longer than reading one.
_TRIPLES_IN_A_SCAN = 300_000


@dataclass(frozen=True)
class Census:
    triples: pl.LazyFrame
    entities: int
    """Resources that have a type, geometries aside."""
    classes: dict[str, int]
    properties: dict[str, int]


def take(triples: pl.LazyFrame) -> Census:
    sizes = triples.group_by("p").len().collect(engine="streaming").sort("len", "p")
    distinct = pl.struct("s", "o").hash().n_unique()
    properties: dict[str, int] = {}
    for batch in sizes.group_by(pl.col("len").cum_sum() // _TRIPLES_IN_A_SCAN).agg("p")["p"]:
        if len(batch) == 1:
            counts = _of(triples, batch[0]).select(p=pl.lit(batch[0]), count=distinct)
        else:
            chosen = triples.filter(pl.col("p").is_in(batch.implode()))
            counts = chosen.group_by("p").agg(count=distinct)
        properties |= {p[1:-1]: count for p, count in counts.collect(engine="streaming").rows()}
    types = (
        _of(triples, term(RDF.type))
        .filter(pl.col("o").str.starts_with("<"))
        .select(pl.col("s").hash(), "o")
        .unique()
        .collect(engine="streaming")
    )
    geometries = types.filter(o=term(GEO.Geometry)).height
    classes = {name[1:-1]: count for name, count in types.group_by("o").len().sort("o").rows()}
    return Census(
        triples, types["s"].n_unique() - geometries, classes, dict(sorted(properties.items()))
    )


def with_others(census: Census, others: pl.LazyFrame) -> int:
    """How many distinct triples there are once a few others are added."""
    few = others.select("s", "p", "o").unique().collect()
    repeated = census.triples.filter(
        pl.col("p").is_in(few["p"].unique().implode()) & pl.col("s").is_in(few["s"].implode())
    )
    added = few.lazy().join(repeated, on=["s", "p", "o"], how="anti").collect(engine="streaming")
    return sum(census.properties.values()) + added.height


def _of(triples: pl.LazyFrame, predicate: str) -> pl.LazyFrame:
    return triples.filter(pl.col("p") == predicate)
