"""Triple frames for what a rule derives, and for the rule itself."""

from collections.abc import Iterator

import polars as pl

from placeweave import triples
from placeweave.triples import term
from placeweave.vocabulary import PW, XSD
from placeweave.workflows.build.context import Build, Fragment


def links(subjects: pl.Series, predicate: str, objects: pl.Series) -> pl.DataFrame:
    pairs = pl.DataFrame({"s": subjects, "o": objects}, schema={"s": pl.String, "o": pl.String})
    return pairs.select("s", p=pl.lit(term(predicate)), o="o")


def integers(subjects: pl.Series, predicate: str, numbers: pl.Series) -> pl.DataFrame:
    literals = numbers.to_frame().select(triples.literal(pl.first(), datatype=XSD.integer))
    return links(subjects, predicate, literals.to_series())


def rule(
    build: Build, name: str, title: str, method: str, *yields: str, threshold: float | None = None
) -> Iterator[pl.DataFrame]:
    record = pl.DataFrame({"yields": yields}).with_columns(
        iri=pl.lit(rule_iri(build, name)),
        type=pl.lit(PW.Derivation),
        title=pl.lit(title),
        description=pl.lit(method),
        threshold=pl.lit(threshold, pl.Float64),
    )
    return build.mapped([Fragment(record, "source")])


def rule_iri(build: Build, name: str) -> str:
    return build.iri(f"derivation/{name}")
