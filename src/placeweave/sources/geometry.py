"""A table's positions as valid two-dimensional geometries in CRS84."""

from collections.abc import Iterator
from contextlib import contextmanager
from itertools import repeat

import numpy as np
import polars as pl
from numpy.typing import NDArray

from placeweave.arrays import Bounds, Coordinates, Flags, Geometries
from placeweave.errors import InputError
from placeweave.sources.table import ROW, Table, header_key
from placeweave.spatial.datums import CRS84, area_of_use, in_degrees, to_crs84
from placeweave.spatial.nesting import MAX_COLLECTIONS, TOO_NESTED

_LONGITUDE_NAMES = frozenset({"lon", "lng", "long", "longitude", "经度", "經度"})
_LATITUDE_NAMES = frozenset({"lat", "latitude", "纬度", "緯度"})

_GLOBE = (-180, -90, 180, 90)
_FAR_EAST = 170
_SEXAGESIMAL = (
    r"^(?<before>[NSEW-])?\s*(?<degrees>[0-9]+(?:[.,][0-9]+)?)\s*[°º度]?\s*"
    r"(?:(?<minutes>[0-5]?[0-9](?:[.,][0-9]+)?)\s*['′’分]\s*)?"
    r"""(?:(?<seconds>[0-5]?[0-9](?:[.,][0-9]+)?)\s*(?:["″”秒]|'')\s*)?(?<after>[NSEW])?$"""
)


class SwappedError(InputError):
    """The columns of x and y are each other's."""


def locate(
    table: Table,
    *,
    x: str | None = None,
    y: str | None = None,
    wkt: str | None = None,
    crs: str | None = None,
    area: Bounds | None = None,
) -> Geometries:
    """Geometries from the columns named, else the table's own. A row without one has None.

    Given the study `area` in CRS84, positions that would lie in it if swapped are reported.
    Without one, columns in a projected system are held to where that system is used.
    """
    import shapely

    if x and y:
        coordinates = _coordinates(table, table.column(x), table.column(y))
        rows = np.flatnonzero(~np.isnan(coordinates).any(axis=1))
        points = np.full(len(table), None)
        points[rows] = shapely.points(_to_crs84(table, coordinates[rows], rows, crs, area))
        if crs and not area:
            _check_order(table, coordinates[rows], crs)
        return points

    shapes = _parse_wkt(table, table.column(wkt)) if wkt else table.geometries.copy()
    shapes[shapely.is_empty(shapes)] = None
    shapes[_placeholders(table, (shapely.bounds(shapes) == 0).all(axis=1))] = None
    coordinates, rows = shapely.get_coordinates(shapes, return_index=True)
    coordinates = _to_crs84(table, coordinates, rows, crs or (None if wkt else table.crs), area)
    # Coordinates without a height flatten the geometries that take them.
    shapes = shapely.set_coordinates(shapes, coordinates)
    _check_sides(table, shapes)
    return _repair(table, shapes)


def _coordinates(table: Table, x: str, y: str) -> Coordinates:
    coordinates = np.column_stack([read_ordinates(table, x), read_ordinates(table, y)])
    named_backwards = header_key(x) in _LATITUDE_NAMES and header_key(y) in _LONGITUDE_NAMES
    if named_backwards and not (abs(coordinates[:, 0]) > 90).any():
        raise InputError(f'{table.name}: x is the longitude. Set x = "{y}" and y = "{x}".')
    table.report(np.isnan(coordinates).sum(axis=1) == 1, "only one coordinate, so no position")
    coordinates[_placeholders(table, (coordinates == 0).all(axis=1))] = np.nan
    return coordinates


def read_ordinates(table: Table, column: str) -> NDArray[np.float64]:
    """A column of numbers, some of which may be written as 40°42′46″N."""
    marked = table.frame[column].str.contains("[°º度NSW]|E$|^E").fill_null(False)
    if not marked.any():
        return table.numbers(column).to_numpy()
    parts = table.frame[column].str.extract_groups(_SEXAGESIMAL).struct.unnest()
    degrees, minutes, seconds = (
        pl.col(part).str.replace(",", ".").cast(float) for part in ("degrees", "minutes", "seconds")
    )
    sign = pl.when(pl.coalesce("before", "after").is_in(["S", "W", "-"])).then(-1).otherwise(1)
    angle = sign * (degrees + minutes.fill_null(0) / 60 + seconds.fill_null(0) / 3600)
    angles = parts.select(pl.when(marked).then(angle)).to_series()
    rest = table.with_columns(pl.when(angles.is_null()).then(column).alias(column))
    return rest.numbers(column).fill_null(angles).to_numpy()


def check_nesting(table: Table, column: str) -> None:
    """Refuse a column of well-known text that would crash its parser."""
    if (nested := table.frame[column].str.count_matches("(?i)collection") > MAX_COLLECTIONS).any():
        raise table.refusal(column, nested, TOO_NESTED, "Flatten them.")


def _parse_wkt(table: Table, column: str) -> Geometries:
    import shapely

    check_nesting(table, column)
    cells = table.frame[column]
    shapes: Geometries = shapely.from_wkt(cells.to_numpy(), on_invalid="fix")
    if (faulty := pl.Series(shapely.is_missing(shapes)) & cells.is_not_null()).any():
        advice = "Write it as POINT (longitude latitude). Excel cuts cells at 32,767 characters."
        raise table.refusal(column, faulty, "is not a geometry in well-known text", advice)
    return shapes


def _placeholders(table: Table, at_origin: Flags) -> Flags:
    table.report(at_origin, "the coordinates 0, 0, taken as no position")
    return at_origin


def _to_crs84(
    table: Table,
    coordinates: Coordinates,
    rows: NDArray[np.intp],
    crs: str | None,
    area: Bounds | None,
) -> Coordinates:
    """`rows` gives the position in the table that each pair of coordinates belongs to."""
    if not len(rows):
        return coordinates

    def fault(faulty: Flags, problem: str) -> InputError:
        x, y = coordinates[faulty.argmax()]
        others = len(np.unique(rows[faulty])) - 1
        more = f" (and {others:,} more)" if others else ""
        where = table.where(table.frame[ROW][int(rows[faulty.argmax()])])
        return InputError(f"{where}{more}: x = {x:.10g}, y = {y:.10g} {problem}")

    on_globe = _inside(coordinates, _GLOBE)
    with _naming(table):
        degrees = in_degrees(crs or CRS84)
    if degrees and not on_globe.all():
        if _inside(coordinates[~on_globe], (-90, -180, 90, 180)).all():
            raise fault(~on_globe, "look swapped: x is the longitude, and y the latitude.")
        if on_globe.mean() > 0.5:
            raise fault(~on_globe, "is not a longitude and latitude. Correct or drop the row.")
        raise fault(
            ~on_globe,
            'are not degrees. Set crs to the system that they are in, such as "EPSG:2263".',
        )
    if not degrees and on_globe.all():
        raise fault(on_globe, 'look like degrees, but the crs is projected. Set crs = "EPSG:4326".')

    with _naming(table):
        converted = to_crs84(coordinates, crs or CRS84)
    if (lost := ~_inside(converted, _GLOBE)).any():
        raise fault(lost, "lies outside its coordinate system. Check crs.")
    if area and (outside := ~_inside(converted, area)).any():
        swapped = outside.copy()
        swapped[outside] = _inside(to_crs84(coordinates[outside, ::-1], crs or CRS84), area)
        if swapped.sum() > (~outside).sum():
            raise fault(swapped, "look swapped: the other way round they lie in the area.")
        table.report(np.isin(range(len(table)), rows[swapped]), "x and y that look swapped")
    return converted


def _check_order(table: Table, coordinates: Coordinates, crs: str) -> None:
    """Many national grids call the northing X."""
    if not (len(coordinates) and (used := area_of_use(crs))):
        return
    x, y = np.median(coordinates, axis=0)
    as_given, swapped = _inside(to_crs84(np.array([[x, y], [y, x]]), crs), used)
    if swapped and not as_given:
        raise SwappedError(
            f"{table.name}: x = {x:.10g}, y = {y:.10g} look swapped: only the other way round do "
            "they lie where their crs is used. x is the easting. If they are right, set an [area]."
        )


def _check_sides(table: Table, shapes: Geometries) -> None:
    """In degrees, an edge across the 180th meridian would run the other way round the Earth."""
    import shapely

    def crosses(part: shapely.Geometry) -> bool:
        x = shapely.get_coordinates(part)[:, 0]
        return len(x) > 1 and bool(abs(x).min() > _FAR_EAST and 180 < np.ptp(x) < 360)

    west, _, east, _ = shapely.bounds(shapes).T
    is_across = east - west > 180
    is_across[is_across] = [any(map(crosses, shapely.get_parts(it))) for it in shapes[is_across]]
    if is_across.any():
        problem = "its geometry crosses the 180th meridian. Cut it there."
        raise table.error_at(None, table.frame.filter(is_across), repeat(problem))


def _inside(coordinates: Coordinates, bounds: Bounds) -> Flags:
    x, y = coordinates.T
    west, south, east, north = bounds
    inside: Flags = (x >= west) & (x <= east) & (y >= south) & (y <= north)
    return inside


def _repair(table: Table, shapes: Geometries) -> Geometries:
    import shapely

    invalid = ~shapely.is_valid(shapes) & ~shapely.is_missing(shapes)
    table.report(invalid, "an invalid outline, now repaired")
    shapes[invalid] = shapely.make_valid(shapes[invalid], method="structure", keep_collapsed=True)
    return shapes


@contextmanager
def _naming(table: Table) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(f"{table.name}: {error}") from error
