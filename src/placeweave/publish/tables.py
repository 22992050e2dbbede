"""Entities as rows, with a column for each property that a source or a derivation states."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import polars as pl
import shapely
from numpy.typing import NDArray

from placeweave import triples
from placeweave.errors import InputError, suggestion
from placeweave.mapping.literals import INTEGERS
from placeweave.store import facts
from placeweave.store.entities import having, nodes_of
from placeweave.store.releases import Release
from placeweave.vocabulary import GEO, PW, RDF, XSD, compact, expand

# A cell has some ninety neighbours, which any GIS finds from its geometry.
_NOT_IN_COLUMNS = (RDF.type, GEO.hasGeometry, GEO.hasDefaultGeometry, PW.near, PW.borders)
_RESERVED = (
    "row",
    "iri",
    "name",
    "type",
    "longitude",
    "latitude",
    "wkt",
    "location",
    "geom",
    "fid",
)
_NUMBERS = (*INTEGERS, XSD.decimal, XSD.double, XSD.float)


def _local(iri: str) -> str:
    return re.split("[#/:]", iri.rstrip("#/"))[-1]


class Names:
    """Short names for IRIs, fit for files and columns, and distinct even in lower case."""

    def __init__(self, reserved: Sequence[str] = ()) -> None:
        self._taken = set(reserved)

    def new(self, iri: str, suffix: str = "") -> str:
        stem = name = re.sub(r"\W", "_", _local(iri)[:60] + suffix)
        number = 1
        while name.lower() in self._taken:
            name = f"{stem}_{(number := number + 1)}"
        self._taken.add(name.lower())
        return name


def members(release: Release, classes: Sequence[str]) -> pl.DataFrame:
    """The rows of `nodes_of` that belong to any of the classes or, given none, to any class."""
    typed = having(release.triples(), RDF.type)
    if classes:
        known = release.manifest.classes
        iris = [PW[name] if ":" not in name else expand(name) for name in classes]
        for iri in set(iris) - known.keys():
            hint = suggestion(compact(iri), map(compact, known))
            raise InputError(f"The release has no {compact(iri)}. {hint}")
        typed = typed.filter(pl.col("o").is_in([triples.term(iri) for iri in iris]))
    else:
        shapes = typed.filter(pl.col("o") == triples.term(GEO.Geometry))
        typed = typed.join(shapes, on="s", how="anti")
    nodes = nodes_of(release).lazy().drop_nulls("kind")
    return nodes.join(typed, left_on="term", right_on="s", how="semi").sort("node").collect()


def shapes_of(release: Release, entities: pl.DataFrame) -> NDArray[Any]:
    """The geometry of each entity in CRS84: None if it has none, a collection if it has several."""
    outlines = facts.Facts(release.triples()).outlines(entities["term"])
    numbers = entities.select(s="term").with_row_index("row")
    found = outlines.join(numbers, on="s").sort("row", "o")
    parsed = facts.shapes(found)
    rows, several = found["row"].to_numpy(), found["row"].is_duplicated().to_numpy()
    shapes = np.full(len(entities), None)
    shapes[rows] = parsed
    if several.any():
        shapely.geometrycollections(parsed[several], indices=rows[several], out=shapes)
    return shapes


@dataclass(frozen=True)
class Table:
    """`iri`, `name` and `type`, then properties. One that can have several values is a list."""

    frame: pl.DataFrame
    shapes: NDArray[Any]

    @property
    def has_shapes(self) -> bool:
        return not shapely.is_missing(self.shapes).all()

    def points(self) -> pl.DataFrame:
        """`longitude` and `latitude` of a point inside each geometry."""
        inside = shapely.point_on_surface(self.shapes)
        xy, rows = shapely.get_coordinates(inside, return_index=True)
        points = np.full((len(inside), 2), np.nan)
        points[rows] = xy.round(7)
        return pl.DataFrame(points, ["longitude", "latitude"], orient="row").fill_nan(None)

    def flat(self, separator: str) -> pl.DataFrame:
        return self.frame.with_columns(pl.col(pl.List(pl.String)).list.join(separator))


@dataclass(frozen=True)
class Tables:
    _entities: pl.DataFrame
    _shapes: NDArray[Any]
    _columns: list[pl.DataFrame]
    """Each has the entity's `row`, and one column of values."""

    @classmethod
    def of(cls, release: Release, entities: pl.DataFrame, *, links: bool = True) -> Self:
        """With `links`, a link gives two columns: the target's name, and its IRI."""
        numbered = entities.with_row_index("row")
        labels = nodes_of(release).lazy().select("label", o="term")
        properties = release.manifest.properties.keys() - _NOT_IN_COLUMNS
        stated = having(release.triples(), *properties).filter(~pl.col("entailed"))
        if not links:
            stated = stated.filter(triples.is_literal(pl.col("o")))
        found = stated.join(numbered.lazy().select("row", s="term"), on="s").select("p", "row", "o")
        groups = found.collect(engine="streaming").partition_by(
            "p", as_dict=True, include_key=False
        )
        names, columns = Names(_RESERVED), []
        for iri in sorted((p[1:-1] for (p,) in groups), key=lambda iri: (_local(iri), iri)):
            for suffix, column in _columns(groups[triples.term(iri),].unique(), labels):
                columns.append(column.rename({"value": names.new(iri, suffix)}))
        return cls(numbered, shapes_of(release, entities), columns)

    def whole(self) -> Table:
        return self._table(self._entities)

    def by_class(self) -> Iterator[tuple[str, Table]]:
        """A table for each class that is the most specific of some entity."""
        groups = self._entities.partition_by("kind", as_dict=True)
        for (kind,), entities in sorted(groups.items()):
            yield kind, self._table(entities)

    def _table(self, entities: pl.DataFrame) -> Table:
        kinds = {kind: compact(kind) for kind in entities["kind"].unique()}
        frame = entities.select(
            iri=triples.value(pl.col("term")),
            name="label",
            type=pl.col("kind").cast(pl.String).replace(kinds),
        )
        rows = entities["row"].to_numpy()
        for column in self._columns:
            places = column["row"].search_sorted(entities["row"], "left").clip(0, len(column) - 1)
            if (present := column["row"][places] == entities["row"]).any():
                values = column.to_series(1).gather(places.set(~present, None))
                if not values.equals(frame["name"]):
                    frame = frame.with_columns(values)
        return Table(frame, self._shapes[rows])


def _columns(pairs: pl.DataFrame, labels: pl.LazyFrame) -> Iterator[tuple[str, pl.DataFrame]]:
    """One property's columns, each with the suffix of its name."""
    term = pl.col("o")
    values = pairs.with_columns(value=triples.value(term))
    written, links = (
        values.filter(triples.is_literal(term)),
        values.filter(~triples.is_literal(term)),
    )
    tagged = written.with_columns(language=triples.language(term).fill_null(""))
    for (language,), group in sorted(tagged.partition_by("language", as_dict=True).items()):
        yield f"_{language}" if language else "", _typed(group.sort("row", "value"))
    if len(links):
        named = links.lazy().join(labels, on="o", how="left").sort("row", "value").collect()
        if named["label"].count():
            yield "", _gathered(named.select("row", value=pl.coalesce("label", "value")))
        yield "_iri", _gathered(named)


def _typed(literal: pl.DataFrame) -> pl.DataFrame:
    """Numbers and truth values as such, if the whole column can be."""
    if not literal["row"].is_duplicated().any():
        datatypes = set(literal["o"].str.extract(r'"\^\^<([^"]*)>$').unique())
        text = literal["value"]
        typed = text
        if datatypes <= set(INTEGERS):
            typed = text.cast(pl.Int64, strict=False)
        elif datatypes <= set(_NUMBERS):
            typed = text.cast(pl.Float64, strict=False)
        elif datatypes == {XSD.boolean}:
            typed = text.is_in(["true", "1"])
        if not typed.has_nulls():
            literal = literal.with_columns(value=typed)
    return _gathered(literal)


def _gathered(values: pl.DataFrame) -> pl.DataFrame:
    if values["row"].is_duplicated().any():
        return values.group_by("row", maintain_order=True).agg("value")
    return values.select("row", "value")
