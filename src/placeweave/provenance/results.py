"""A run's results as triple frames. Each is a node: what a model says is never asserted."""

from collections.abc import Mapping

import polars as pl

from placeweave import triples
from placeweave.vocabulary import PROV, PW, RDF, XSD


def nodes(
    run: str, kind: str, table: pl.DataFrame, *, under: str, properties: Mapping[str, pl.Expr]
) -> pl.DataFrame:
    """One node of class `kind` for each row, numbered from 1 below the IRI `under`.

    `properties` gives each property's term. A null gives no triple.
    """
    node = pl.lit(f"{under}/") + pl.int_range(1, pl.len() + 1).cast(pl.String)
    own = (RDF.type, constant(kind)), (PROV.wasGeneratedBy, constant(run))
    return described(table, *own, *properties.items(), subject=node)


def described(
    table: pl.DataFrame, *statements: tuple[str, pl.Expr], subject: pl.Expr | None = None
) -> pl.DataFrame:
    """Each property and term, said of each row's `subject`, which by default is its `iri`."""
    rows = table.with_columns(s=triples.iri(pl.col("iri") if subject is None else subject))
    frames = (rows.select("s", p=constant(p), o=term) for p, term in statements)
    return pl.concat(frames).drop_nulls()


def constant(iri: str) -> pl.Expr:
    return pl.lit(triples.term(iri))


def predictions(run: str, table: pl.DataFrame, *, name: str = "prediction") -> pl.DataFrame:
    """`pw:Prediction` nodes, from the columns subject, property, value and maybe score and rank.

    Subjects and properties are IRIs; a value is an IRI or a number. Give each call for one run
    a `name` of its own.
    """
    properties = {PW.property: triples.iri(pl.col("property")), **_ranked(table)}
    return nodes(run, PW.Prediction, table, under=f"{run}/{name}", properties=properties)


def neighbours(run: str, table: pl.DataFrame, *, name: str = "neighbour") -> pl.DataFrame:
    """`pw:Neighbour` nodes, from the columns subject, value (IRIs), score and rank."""
    return nodes(run, PW.Neighbour, table, under=f"{run}/{name}", properties=_ranked(table))


def vector_rows(entities: pl.Series) -> pl.DataFrame:
    """The row of each entity in the run's vector file, counted from 0, from their IRIs in order."""
    return entities.to_frame("entity").select(
        s=triples.iri(pl.col("entity")),
        p=constant(PW.vectorRow),
        o=integer(pl.int_range(pl.len())),
    )


def integer(values: pl.Expr) -> pl.Expr:
    return triples.literal(values, datatype=XSD.integer)


def double(values: pl.Expr) -> pl.Expr:
    """`xsd:double` terms with six significant figures; null for what is not finite."""
    values = values.cast(pl.Float64)
    finite = pl.when(values.is_finite()).then(values.round_sig_figs(6))
    return triples.literal(finite, datatype=XSD.double)


def _ranked(table: pl.DataFrame) -> dict[str, pl.Expr]:
    value = double if table.schema["value"].is_numeric() else triples.iri
    properties = {PW.subject: triples.iri(pl.col("subject")), PW.value: value(pl.col("value"))}
    if "score" in table.columns:
        properties[PW.score] = double(pl.col("score"))
    if "rank" in table.columns:
        properties[PW.rank] = integer(pl.col("rank"))
    return properties
