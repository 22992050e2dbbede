"""Every located entity of a release, ready to be drawn: its map layer, bounds and GeoJSON."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple, Self

import numpy as np
import polars as pl
import shapely
from numpy.typing import NDArray

from placeweave import triples
from placeweave.store.entities import Entities, having, indexed
from placeweave.store.geo import literals
from placeweave.store.releases import Release
from placeweave.vocabulary import GEO, PW, RDF, SCHEMA

Layer = Literal["sites", "districts", "business", "pois", "zones", "cells"]

_CLASSES: dict[Layer, tuple[str, ...]] = {
    "districts": (PW.HistoricDistrict,),
    "business": (PW.BusinessArea,),
    "pois": (PW.PointOfInterest,),
    "zones": (PW.Zone,),
    "cells": (PW.Cell,),
}
"""Anything else that has a geometry is drawn as a site."""
_HAS_GEOMETRY = (
    GEO.hasDefaultGeometry,
    GEO.hasGeometry,
    SCHEMA.geo,
    "http://schema.org/geo",
    "http://www.w3.org/ns/locn#geometry",
)
_WGS84 = "http://www.w3.org/2003/01/geo/wgs84_pos#"
_LONGITUDE = (f"{_WGS84}long", SCHEMA.longitude, "http://schema.org/longitude")
_LATITUDE = (f"{_WGS84}lat", SCHEMA.latitude, "http://schema.org/latitude")
_DECIMALS = 6
_OUTLINE_STEPS = 300
"""An outline is true to one part in this many of its own width."""


class View(NamedTuple):
    """What a map shows, in degrees."""

    west: float
    south: float
    east: float
    north: float

    @property
    def pixel(self) -> float:
        """Roughly, in degrees."""
        return max(self.east - self.west, self.north - self.south) / 1000

    def overlaps(self) -> pl.Expr:
        across = (pl.col("east") >= self.west) & (pl.col("west") <= self.east)
        return across & (pl.col("north") >= self.south) & (pl.col("south") <= self.north)


@dataclass(frozen=True)
class Places:
    table: pl.DataFrame
    """By `node`: `layer`, `wkb`, its bounds, a point `x`, `y` inside, and `outline` in GeoJSON."""
    land: shapely.Geometry
    """All the regions as one shape, which stands in for a base map."""
    levels: pl.DataFrame
    """For each `property` and `level`, the `outline` of all its regions together."""
    flows: pl.DataFrame
    """`kind`, `origin`, `destination` (nodes) and `count`, largest first."""

    @classmethod
    def of(cls, release: Release, entities: Entities) -> Self:
        facts = release.quads("facts")
        table = indexed(release, "places", lambda: _places(facts, entities))
        land = indexed(release, "land", lambda: _land(table))
        flows = indexed(release, "flows", lambda: _flows(facts, entities.nodes))
        levels = indexed(release, "levels", lambda: _levels(table, entities))
        return cls(table, shapely.from_wkb(land.item()), levels, flows)

    def among(self, nodes: pl.Series) -> pl.DataFrame:
        return self.table.filter(pl.col("node").is_in(nodes.implode()))

    def within(self, layer: Layer, view: View) -> pl.DataFrame:
        return self.table.filter(pl.col("layer") == layer, view.overlaps())


def geometry(smallest: float = 0) -> pl.Expr:
    """Each place in GeoJSON: its outline, or a point if it is too small to be seen."""
    size = pl.max_horizontal(pl.col("east") - pl.col("west"), pl.col("north") - pl.col("south"))
    point = pl.format('{{"type":"Point","coordinates":[{},{}]}}', "x", "y")
    return pl.coalesce(pl.when(size >= smallest).then("outline"), point)


def features(table: pl.DataFrame, shape: pl.Expr, **properties: pl.Expr) -> pl.Series:
    """One GeoJSON feature for each row."""
    encoded = pl.struct(
        value.alias(name) for name, value in properties.items()
    ).struct.json_encode()
    text = pl.format('{{"type":"Feature","geometry":{},"properties":{}}}', shape, encoded)
    return table.with_columns(feature=text)["feature"]


def collection(parts: Iterable[pl.Series], total: int | None = None) -> str:
    """A GeoJSON feature collection. `total` counts the features that a limit left out too."""
    every = pl.concat([pl.Series(dtype=pl.String), *parts])
    head = f'"type":"FeatureCollection","total":{len(every) if total is None else total}'
    return f'{{{head},"features":[{every.str.join(",").item()}]}}'


def as_geojson(shapes: Any) -> Any:
    return shapely.to_geojson(shapely.transform(shapes, lambda xy: xy.round(_DECIMALS)))


def _places(facts: pl.LazyFrame, entities: Entities) -> pl.DataFrame:
    found = (
        _geometry_literals(facts)
        .join(entities.nodes.lazy().select("node", owner="term"), on="owner")
        .collect(engine="streaming")
    )
    shapes = literals.shapes(found["text"].to_list(), found["datatype"].to_list())
    bounds = shapely.bounds(shapes).reshape(-1, 4)
    # Missing and empty shapes have NaN bounds, and fail this too.
    on_earth = (np.abs(bounds) <= [360, 90, 360, 90]).all(axis=1)
    chosen = (
        found.with_columns(dimension=shapely.get_dimensions(shapes))
        .with_row_index("row")
        .filter(pl.Series(on_earth))
        .sort("node", "dimension", "text", descending=[False, True, False])
        .unique("node", keep="first", maintain_order=True)
    )
    layer: Any = pl
    for name, classes in _CLASSES.items():
        layer = layer.when(pl.col("node").is_in(entities.members(*classes).implode()))
        layer = layer.then(pl.lit(name))
    layer = layer.otherwise(pl.lit("sites")).cast(pl.Enum(["sites", *_CLASSES]))
    return chosen.select("node", layer=layer).hstack(_drawn(shapes[chosen["row"].to_numpy()]))


def _geometry_literals(facts: pl.LazyFrame) -> pl.LazyFrame:
    """`text` and `datatype` for each `owner`: a feature, or the node that has the literal."""
    datatypes = (GEO.wktLiteral, GEO.gmlLiteral, GEO.geoJSONLiteral)
    typed = pl.any_horizontal(pl.col("o").str.ends_with(f"^^<{name}>") for name in datatypes)
    text = triples.value(pl.col("o"))
    written = facts.filter(typed | (pl.col("p") == triples.term(GEO.asWKT))).select(
        "s",
        text=text,
        datatype=pl.col("o").str.extract(r'"\^\^<([^"]*)>$').fill_null(GEO.wktLiteral),
    )
    points = (
        having(facts, *_LONGITUDE)
        .select("s", x=text)
        .join(having(facts, *_LATITUDE).select("s", y=text), on="s")
        .select("s", text=pl.format("POINT({} {})", "x", "y"), datatype=pl.lit(GEO.wktLiteral))
    )
    owners = having(facts, *_HAS_GEOMETRY).select(owner="s", s="o")
    located = pl.concat([written, points]).join(owners, on="s", how="left")
    return located.select("text", "datatype", owner=pl.coalesce("owner", "s"))


def _drawn(shapes: NDArray[Any]) -> pl.DataFrame:
    west, south, east, north = shapely.bounds(shapes).reshape(-1, 4).T
    x, y = shapely.get_coordinates(shapely.point_on_surface(shapes)).round(_DECIMALS).T
    extended = shapely.get_type_id(shapes) != shapely.GeometryType.POINT
    tolerance = np.maximum(east - west, north - south)[extended] / _OUTLINE_STEPS
    outlines = np.full(len(shapes), None)
    outlines[extended] = as_geojson(shapely.simplify(shapes[extended], tolerance))
    return pl.DataFrame(
        {"west": west, "south": south, "east": east, "north": north, "x": x, "y": y}
    ).with_columns(
        outline=pl.Series(outlines.tolist(), dtype=pl.String),
        wkb=pl.Series(shapely.to_wkb(shapes).tolist(), dtype=pl.Binary),
    )


def _land(places: pl.DataFrame) -> pl.DataFrame:
    """Zones follow the shore and the city's edge, so cells serve only where there are none."""
    regions = places.filter(layer="zones")
    if regions.is_empty():
        regions = places.filter(layer="cells")
    return pl.DataFrame({"wkb": [_merged(regions).wkb]})


def _levels(places: pl.DataFrame, entities: Entities) -> pl.DataFrame:
    rows = [
        (name, level, as_geojson(_merged(places.filter(pl.col("node").is_in(nodes.implode())))))
        for level in (PW.Low, PW.Medium, PW.High)
        for name, nodes in entities.links(level, "in").items()
    ]
    schema = dict.fromkeys(["property", "level", "outline"], pl.String)
    return pl.DataFrame(rows, schema, orient="row")


def _merged(regions: pl.DataFrame) -> shapely.Geometry:
    shapes = shapely.make_valid(shapely.from_wkb(regions["wkb"].to_numpy()))
    # Regions that share their edges exactly, as cells do, merge ten times quicker this way.
    with suppress(shapely.GEOSException):
        if (merged := shapely.coverage_union_all(shapes)).is_valid:
            return merged
    return shapely.union_all(shapes)


def _flows(facts: pl.LazyFrame, nodes: pl.DataFrame) -> pl.DataFrame:
    counted = (
        having(facts, RDF.type)
        .filter(pl.col("o").is_in([triples.term(PW.TripFlow), triples.term(PW.CommuteFlow)]))
        .select("s", kind=triples.value(pl.col("o")))
        .join(having(facts, PW.origin).select("s", start="o"), on="s")
        .join(having(facts, PW.destination).select("s", end="o"), on="s")
        .join(having(facts, PW.count).select("s", "o"), on="s")
        .unique()
        .group_by("kind", "start", "end")
        .agg(count=triples.value(pl.col("o")).cast(pl.Float64, strict=False).sum())
    )
    kinds = {triples.term(PW.flowsTo): PW.TripFlow, triples.term(PW.worksIn): PW.CommuteFlow}
    uncounted = (
        having(facts, PW.flowsTo, PW.worksIn)
        .select(kind=pl.col("p").replace(kinds), start="s", end="o")
        .join(counted.select("kind").unique(), on="kind", how="anti")
        .unique()
    )
    numbers = nodes.lazy().select("node", "term")
    return (
        pl.concat([counted, uncounted], how="diagonal")
        .filter(pl.col("start") != pl.col("end"))
        .join(numbers.select(start="term", origin="node"), on="start")
        .join(numbers.select(end="term", destination="node"), on="end")
        .select(pl.col("kind").cast(pl.Enum(kinds.values())), "origin", "destination", "count")
        .collect(engine="streaming")
        .sort("count", "origin", "destination", descending=True, nulls_last=True)
    )
