"""The project's regions, a grid or its own zones, and the look-up from geometry to region."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl
import shapely

from placeweave import triples
from placeweave.arrays import Geometries
from placeweave.errors import InputError
from placeweave.spatial import joins
from placeweave.spatial.grid import Codes, Grid, pack, unpack
from placeweave.spatial.projection import Projection
from placeweave.store.facts import shapes
from placeweave.vocabulary import PW
from placeweave.workflows.build.context import Build

# With no area, a grid reaches this many degrees from the middle of the data. Beyond that a
# position is a mistake, and a city's projection no longer holds.
_REACH = 8
# Edges that are straight in degrees curve in metres, so they are cut into pieces this long.
_PIECE = 0.005


@dataclass(frozen=True)
class Layer:
    """Things and their geometry. `outlines` has each one's term in `s` and its WKT in `o`."""

    outlines: pl.DataFrame

    @cached_property
    def shapes(self) -> Geometries:
        return shapes(self.outlines)

    @property
    def terms(self) -> pl.Series:
        return self.outlines["s"]


@dataclass(frozen=True)
class Zones:
    layer: Layer

    @property
    def inputs(self) -> list[object]:
        return [self.layer.outlines]

    def locate(self, geometries: Geometries) -> pl.DataFrame:
        """The position `at` of each geometry beside the term of each `region` that it meets."""
        at, zone = joins.holding(geometries, self.layer.shapes)
        return pl.DataFrame({"at": at, "region": self.layer.terms[zone]})


@dataclass(frozen=True)
class Cells:
    grid: Grid
    projection: Projection
    extent: shapely.Geometry
    """In CRS84. No cell lies wholly outside it."""
    is_filled: bool
    """Whether every cell of the extent exists, or only those that hold something."""
    base: str

    @property
    def prefix(self) -> str:
        """How the term of every cell starts."""
        return f"<{self.base}cell/{self.projection.epsg}-{self.grid.size}_"

    @property
    def inputs(self) -> list[object]:
        return [self.prefix, self.extent, self.is_filled]

    @cached_property
    def filling(self) -> Codes:
        outline = np.array([shapely.segmentize(self.extent, _PIECE)])
        return np.unique(self.grid.cover(self.projection.to_metres(outline))[1])

    def locate(self, geometries: Geometries) -> pl.DataFrame:
        """The position `at` of each geometry beside the term of each `region` that it meets."""
        shapely.prepare(self.extent)
        within_reach = np.flatnonzero(shapely.intersects(self.extent, geometries))
        clipped = geometries[within_reach]
        beyond = ~shapely.covers(self.extent, clipped)
        clipped[beyond] = shapely.intersection(clipped[beyond], self.extent.envelope.buffer(_PIECE))
        at, cells = self.grid.cover(self.projection.to_metres(clipped))
        exists = np.isin(cells, self.filling) if self.is_filled else slice(None)
        distinct, which = np.unique(cells[exists], return_inverse=True)
        return pl.DataFrame({"at": within_reach[at[exists]], "region": self.terms(distinct)[which]})

    def terms(self, cells: Codes) -> pl.Series:
        columns, rows = unpack(cells)
        frame = pl.DataFrame({"x": columns, "y": rows})
        return frame.select(s=pl.format("{}{}_{}>", pl.lit(self.prefix), "x", "y"))["s"]

    def cells(self, terms: pl.Series) -> Codes:
        """The sorted cells among any terms."""
        own = terms.filter(terms.str.starts_with(self.prefix)).unique()
        indexes = own.str.extract_groups(r"_(-?\d+)_(-?\d+)>$").struct.unnest().drop_nulls()
        return np.unique(pack(*(index.cast(int).to_numpy() for index in indexes)))


Regions = Cells | Zones


def zones(build: Build, source: str) -> Zones:
    facts = build.facts_in([build.draft.parts[f"source.{source}"]])
    return Zones(Layer(facts.outlines(facts.instances(PW.Zone))))


def choose(build: Build) -> tuple[Regions, Projection] | None:
    """The regions, and the plane for distances. None for a project in which nothing is located."""
    settings = build.settings.regions
    if build.area:
        middle = build.area.centroid.x, build.area.centroid.y
    elif (found := _middle(build)) is None:
        return None
    else:
        middle = found
    projection = Projection.named(settings.crs) if settings.crs else Projection.utm(*middle)
    if settings.zones:
        return zones(build, settings.zones), projection
    x, y = np.round(middle)
    extent = build.area or shapely.box(x - _REACH, y - _REACH, x + _REACH, y + _REACH)
    cells = Cells(Grid(settings.size), projection, extent, bool(build.area), build.settings.base)
    return cells, projection


def required(regions: Regions | None, source: str) -> Regions:
    if regions is None:
        raise InputError(
            f'The source "{source}" is counted by region, but nothing says where the regions are. '
            "Add an [area], or a source of places or zones."
        )
    return regions


def iri_of(term: str) -> pl.Expr:
    """A column of terms as the plain IRIs that the mappings take."""
    return triples.value(pl.col(term)).alias(term)


def _middle(build: Build) -> tuple[float, float] | None:
    """The median position of the places, which a few wrong ones do not move."""
    outlines = build.facts.outlines(build.facts.instances(PW.Place))
    sample = outlines.gather_every(len(outlines) // 10_000 + 1)
    corners = shapely.bounds(shapes(sample))[:, :2]
    corners = corners[np.isfinite(corners).all(axis=1)]
    if not len(corners):
        return None
    x, y = np.quantile(corners, 0.5, axis=0, method="lower")
    return float(x), float(y)
