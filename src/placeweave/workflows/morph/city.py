"""A user's footprints, in metres and with whole floors."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import polars as pl
import shapely

from placeweave import sources
from placeweave.arrays import Floats, Geometries
from placeweave.errors import InputError
from placeweave.morphology.footprints import Footprints, completed_floors
from placeweave.progress import log
from placeweave.project.morphology import FootprintSettings, GapSettings
from placeweave.project.tables import TableSettings
from placeweave.spatial.projection import Projection

Resolve = Callable[[str], Path]

FARTHEST_METRES = 150_000
FLOOR_COLUMNS = ("floors", "levels", "building:levels", "num_floors", "storeys", "层数", "楼层")
HEIGHT_COLUMNS = ("height", "height_m", "building:height", "高度")


def in_metres(shapes: Geometries, projection: Projection) -> Geometries:
    projected = projection.to_metres(shapes)
    # Rounding can make an outline that touched itself cross itself.
    invalid = ~shapely.is_valid(projected)
    projected[invalid] = shapely.make_valid(projected[invalid], method="structure")
    return projected


@dataclass(frozen=True, eq=False)
class City:
    footprints: Footprints
    projection: Projection
    estimated_floors: int
    """How many footprints had no floors or height, and took those of their neighbours."""
    height_column: str | None
    """The column of heights, if any footprint's floors come from it."""

    def footprints_in(self, projection: Projection) -> Footprints:
        if projection == self.projection:
            return self.footprints
        shapes = in_metres(self.projection.to_degrees(self.footprints.shapes), projection)
        return Footprints(shapes, self.footprints.floors)

    def fits(self, projection: Projection) -> bool:
        """Whether a UTM zone is the city's own or the next one, and so can hold it."""
        return abs(self.projection.epsg % 100 - projection.epsg % 100) <= 1


def read_city(
    settings: FootprintSettings, resolve: Resolve = Path, *, gaps: GapSettings | None = None
) -> City:
    """Footprints from any table or layer, in the UTM zone in which they lie."""
    table = located(settings, resolve, settings.floors, settings.height)
    projection = Projection.around(table.geometries)
    _refuse_strays(table)
    table = _polygons(replace(table, shapes=in_metres(table.geometries, projection)))
    floors, height_column = _floors(table, settings)
    shapes, rows = shapely.get_parts(table.geometries, return_index=True)
    if unknown := int(np.isnan(floors[rows]).sum()):
        log.info(
            "%s: %s of %s footprints have no floors or height, and take their neighbours' median.",
            *(table.name, f"{unknown:,}", f"{len(shapes):,}"),
        )
    footprints = Footprints(shapes, completed_floors(shapes, floors[rows]))
    if gaps:
        footprints = replace(footprints, gaps=_read_gaps(gaps, resolve, projection))
    return City(footprints, projection, unknown, height_column)


def located(settings: TableSettings, resolve: Resolve, *columns: str | None) -> sources.Table:
    """The rows of a table that have a position."""
    table = sources.load(settings, resolve, expect=[name for name in columns if name])
    placed = ~shapely.is_missing(table.geometries)
    if not placed.any():
        raise InputError(
            f"{table.name} has no row with a position. Give a GIS layer, or name the columns that "
            "hold positions: wkt, or x and y."
        )
    if not placed.all():
        count = f"{np.sum(~placed):,} of {len(table):,}"
        log.warning("%s: %s rows have no position, and are left out.", table.name, count)
    return table.filter(placed)


def read_areas(settings: TableSettings, resolve: Resolve, projection: Projection) -> Geometries:
    """The polygons of a layer, in metres."""
    table = located(settings, resolve)
    return _polygons(replace(table, shapes=in_metres(table.geometries, projection))).geometries


def _read_gaps(settings: GapSettings, resolve: Resolve, projection: Projection) -> Geometries:
    if not settings.margin:
        return read_areas(settings, resolve, projection)
    shapes = in_metres(located(settings, resolve).geometries, projection)
    gaps: Geometries = shapely.buffer(
        shapes, settings.margin, cap_style="square", join_style="mitre"
    )
    return gaps


def _polygons(table: sources.Table) -> sources.Table:
    """The rows that have area, without the lines and points that some of them also hold."""
    shapes = table.geometries.copy()
    mixed = shapely.get_type_id(shapes) == shapely.GeometryType.GEOMETRYCOLLECTION
    shapes[mixed] = shapely.buffer(shapes[mixed], 0)
    areal = shapely.area(shapes) > 0
    if not areal.any():
        raise InputError(f"{table.name} has no polygons. Give outlines, not points or lines.")
    if not areal.all():
        first = table.where(table.frame[sources.ROW][int(areal.argmin())])
        log.warning("%s: not a polygon. Left out %s such.", first, f"{np.sum(~areal):,}")
    return replace(table, shapes=shapes).filter(areal)


def _refuse_strays(table: sources.Table) -> None:
    corners = shapely.bounds(table.geometries).reshape(-1, 2)
    middle = np.median(corners, axis=0)
    metres_per_degree = 111_000 * np.array([np.cos(np.radians(middle[1])), 1])
    distances = np.hypot(*((corners - middle) * metres_per_degree).T).reshape(-1, 2).max(1)
    if (strays := distances > FARTHEST_METRES).any():
        raise InputError(
            f"{table.where(table.frame[sources.ROW][int(distances.argmax())])} lies "
            f"{distances.max() / 1000:,.0f} km from the middle of the footprints, and the limit is "
            f"{FARTHEST_METRES // 1000} km ({strays.sum():,} in all are past it). Correct or drop "
            "them, or give one city at a time."
        )


def _floors(table: sources.Table, settings: FootprintSettings) -> tuple[Floats, str | None]:
    """NaN where a row has no floors or height above zero; and the column of heights, if used."""
    floors, height = settings.floors, settings.height
    if not (floors or height):
        floors, height = (
            next(filter(None, map(table.find, names)), None)
            for names in (FLOOR_COLUMNS, HEIGHT_COLUMNS)
        )
        if not (floors or height):
            raise InputError(
                f"{table.name}: say which column has the floors or the height, with --floors or "
                f"--height, or in [morph.footprints]. It has: {', '.join(table.columns) or 'none'}."
            )
        log.info(
            "%s: floors come from %s.", table.name, " or ".join(filter(None, [floors, height]))
        )
    columns = [
        table.numbers(name) / per_floor
        for name, per_floor in ((floors, 1), (height, settings.floor_height))
        if name
    ]
    counts = pl.select(pl.coalesce(pl.when(column > 0).then(column) for column in columns))
    if counts.to_series().is_null().all():
        raise InputError(f"{table.where(column=floors or height)} has no number above zero.")
    counted = (columns[0] > 0).sum() if floors else 0
    return counts.to_series().to_numpy(), height if counts.to_series().count() > counted else None
