"""The files that `neo4j-admin database import` reads.

They are compressed, so no spreadsheet opens them, and their text needs no guard against formulas.
"""

import re
from pathlib import Path
from tempfile import TemporaryDirectory

import polars as pl

from placeweave import triples
from placeweave.errors import InputError
from placeweave.publish.tables import Names, Table, Tables
from placeweave.store.entities import having, nodes_of
from placeweave.store.releases import Release
from placeweave.vocabulary import GEO, PW, RDF

ARGUMENTS = "arguments.txt"

# Neo4j cannot escape its array delimiter, and text often holds the usual semicolon.
_DELIMITER = "\x1f"
_OPTIONS = ("--array-delimiter=U+001F", "--multiline-fields=true")
_TYPES = {pl.Int64: "long", pl.Float64: "double", pl.Boolean: "boolean", pl.List: "string[]"}


def write_neo4j(release: Release, entities: pl.DataFrame, folder: Path) -> None:
    """A file of nodes for each class, one of relationships for each property, and `ARGUMENTS`."""
    if folder.exists() and (folder.is_file() or any(folder.iterdir())):
        raise InputError(f"{folder} is in use. Name a new or an empty folder for Neo4j's files.")
    folder.parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=folder.parent, prefix=".") as scratch:
        (draft := Path(scratch) / "neo4j").mkdir()
        arguments = list(_OPTIONS)

        def add(role: str, name: str, frame: pl.DataFrame) -> None:
            file = f"{role}-{name}.csv.gz"
            frame.write_csv(draft / file, compression="gzip", compression_level=3)
            arguments.append(f"--{role}={file}")

        classes, properties = Names(["resource"]), Names()
        names = {iri: classes.new(iri) for iri in _own_first(release.manifest.classes)}
        labels = _labels(release, names)
        for kind, table in Tables.of(release, entities, links=False).by_class():
            add("nodes", names[kind], _nodes(table, labels))

        outside = [pl.Series("term", [], pl.String)]
        for iri in _own_first(release.manifest.properties):
            if len(links := _links(release, iri, entities)):
                name = re.sub("(?<=[a-z])(?=[A-Z])", "_", iri).upper()
                kind = properties.new(name)
                ends = {":START_ID": _id(pl.col("s")), ":END_ID": _id(pl.col("o"))}
                add("relationships", kind, links.select(**ends, **{":TYPE": pl.lit(kind)}))
                targets = links.select(term="o").unique()
                outside.append(targets.join(entities, on="term", how="anti")["term"])
        add("nodes", "Resource", _bare_nodes(release, pl.concat(outside)))
        (draft / ARGUMENTS).write_text("\n".join(arguments) + "\n", encoding="utf-8")
        draft.replace(folder)


def _own_first(iris: dict[str, int]) -> list[str]:
    """So that the ontology's terms keep their plain names where others share them."""
    return sorted(iris, key=lambda iri: (not iri.startswith(PW.iri), iri))


def _id(terms: pl.Expr) -> pl.Expr:
    return terms.str.strip_prefix("<").str.strip_suffix(">")


def _labels(release: Release, names: dict[str, str]) -> pl.DataFrame:
    label = _id(pl.col("o")).replace_strict(names, default=None)
    return (
        having(release.triples(), RDF.type)
        .group_by(iri=_id(pl.col("s")))
        .agg(label.drop_nulls().unique().sort().alias(":LABEL"))
        .with_columns(pl.col(":LABEL").list.join(_DELIMITER) + f"{_DELIMITER}Resource")
        .collect()
    )


def _nodes(table: Table, labels: pl.DataFrame) -> pl.DataFrame:
    headers = {
        name: f"{name}:{_TYPES[type(dtype)]}"
        for name, dtype in table.frame.schema.items()
        if type(dtype) in _TYPES
    }
    frame = table.flat(_DELIMITER).drop("type").rename(headers)
    if table.has_shapes:
        point = pl.format("{{longitude:{},latitude:{}}}", "longitude", "latitude")
        frame = frame.hstack(table.points().select(point.alias("location:point")))
    return frame.join(labels, on="iri", maintain_order="left").rename({"iri": "iri:ID"})


def _links(release: Release, iri: str, entities: pl.DataFrame) -> pl.DataFrame:
    """Cypher follows a relationship either way, so entailed inverses are left out."""
    if iri in (RDF.type, GEO.hasGeometry, GEO.hasDefaultGeometry):
        return pl.DataFrame()
    return (
        having(release.triples(), iri)
        .filter(~pl.col("entailed"), ~triples.is_literal(pl.col("o")))
        .join(entities.lazy(), left_on="s", right_on="term", how="semi", maintain_order="left")
        .select("s", "o")
        .unique(maintain_order=True)
        .collect()
    )


def _bare_nodes(release: Release, terms: pl.Series) -> pl.DataFrame:
    """What relationships lead to but the export does not describe, such as authority records."""
    named = terms.unique().sort().to_frame().join(nodes_of(release), on="term", how="left")
    return named.select(
        _id(pl.col("term")).alias("iri:ID"), pl.lit("Resource").alias(":LABEL"), name="label"
    )
