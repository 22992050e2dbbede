"""The regions themselves: the grid's cells, and which regions border or are near which."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import polars as pl
import shapely

from placeweave import triples
from placeweave.arrays import Geometries
from placeweave.spatial import grid, joins
from placeweave.spatial.projection import Projection
from placeweave.vocabulary import PW
from placeweave.workflows.build.context import Build, Fragment
from placeweave.workflows.build.derived.statements import links, rule, rule_iri
from placeweave.workflows.build.regions import Cells, Layer, Regions, Zones

_CELL_DECIMALS = 7


@dataclass(frozen=True)
class Layout:
    """All of the project's regions."""

    regions: Regions
    projection: Projection
    terms: pl.Series

    @property
    def inputs(self) -> list[object]:
        return [*self.regions.inputs, self.projection.epsg, self.terms]

    @cached_property
    def shapes(self) -> Geometries:
        """In metres."""
        if isinstance(self.regions, Zones):
            return self.projection.to_metres(self.regions.layer.shapes)
        return self.regions.grid.squares(self.regions.cells(self.terms))

    def borders(self) -> joins.Pairs:
        if isinstance(self.regions, Zones):
            return joins.borders(self.shapes)
        return self.regions.grid.borders(self.regions.cells(self.terms))

    def near(self, distance: float) -> joins.Pairs:
        if isinstance(self.regions, Zones):
            return joins.near(self.shapes, distance)
        return self.regions.grid.near(self.regions.cells(self.terms), distance)


def lay_out(build: Build, regions: Regions, projection: Projection) -> Layout:
    if isinstance(regions, Zones):
        layout = Layout(regions, projection, regions.layer.terms)
    else:
        cells = regions.filling if regions.is_filled else _occupied(build, regions)
        layout = Layout(regions, projection, regions.terms(cells))
        build.add("grid", [*layout.inputs], lambda: _cells(build, regions, cells))
    distance = build.settings.regions.near
    build.add("adjacency", [*layout.inputs, distance], lambda: _adjacency(build, layout, distance))
    return layout


def _occupied(build: Build, regions: Cells) -> grid.Codes:
    """The cells that a place meets, or that a source has counted something in."""
    facts = build.facts
    zones = facts.instances(PW.Zone)
    places = facts.outlines(facts.instances(PW.Place))
    layer = Layer(places.filter(~pl.col("s").is_in(zones.implode())))
    located = regions.locate(layer.shapes)
    mentioned = [
        facts.frame.select(pl.col(end).filter(pl.col(end).str.starts_with(regions.prefix)).unique())
        .collect()
        .to_series()
        for end in "so"
    ]
    return regions.cells(pl.concat([located["region"], *mentioned]))


def _cells(build: Build, regions: Cells, cells: grid.Codes) -> Iterator[pl.DataFrame]:
    size, crs = regions.grid.size, regions.projection.crs
    yield from rule(build, "grid", "Grid", f"Squares of {size} m in {crs}.", PW.Cell)
    outlines = regions.projection.to_degrees(regions.grid.squares(cells))
    x, y = grid.unpack(cells)
    wkt = pl.Series(shapely.to_wkt(outlines, rounding_precision=_CELL_DECIMALS), dtype=pl.String)
    frame = pl.DataFrame({"s": regions.terms(cells), "x": x, "y": y, "wkt": wkt})
    records = frame.with_columns(iri=triples.value(pl.col("s"))).select(
        "iri",
        "wkt",
        geometry=pl.col("iri") + "/geometry",
        name=pl.format("Cell {}, {}", "x", "y"),
        type=pl.lit(PW.Cell),
        source=pl.lit(rule_iri(build, "grid")),
    )
    yield from build.mapped([Fragment(records)])


def _adjacency(build: Build, layout: Layout, distance: float) -> Iterator[pl.DataFrame]:
    measured = "edge to edge" if isinstance(layout.regions, Zones) else "centre to centre"
    method = f"Regions within {distance:g} m of each other, {measured}."
    yield from rule(build, "nearness", "Nearness", method, PW.near, threshold=distance)
    yield from rule(
        build, "borders", "Borders", "Regions that share an edge or a corner.", PW.borders
    )
    for predicate, (first, second) in {
        PW.borders: layout.borders(),
        PW.near: layout.near(distance),
    }.items():
        yield links(layout.terms[first], predicate, layout.terms[second])
