"""Distances, areas and buffers in metres on the WGS 84 ellipsoid, for shapes in CRS84."""

import math
from functools import cache
from typing import TYPE_CHECKING

import numpy as np
import shapely
from shapely import Geometry

from placeweave.arrays import Coordinates

if TYPE_CHECKING:
    from pyproj import Geod


@cache
def _ellipsoid() -> "Geod":
    from pyproj import Geod

    return Geod(ellps="WGS84")


def distance(first: Geometry, second: Geometry) -> float:
    """The geodesic between the nearest points, found on a plane that is true near the shapes."""
    if type(first) is shapely.Point and type(second) is shapely.Point:
        start, end = shapely.get_coordinates([first, second])
    else:
        pair = np.array([first, second])
        south, north = shapely.bounds(pair)[:, 1::2].T
        scale = _degree_lengths((south.max() + north.min()) / 2)
        flat = shapely.transform(pair, lambda coordinates: coordinates * scale)
        start, end = shapely.get_coordinates(shapely.shortest_line(*flat)) / scale
    return float(_ellipsoid().inv(*start.tolist(), *end.tolist())[2])


def area(shape: Geometry) -> float:
    polygons = [part for part in _parts(shape) if isinstance(part, shapely.Polygon)]
    oriented = shapely.orient_polygons(polygons)
    return float(sum(_ellipsoid().geometry_area_perimeter(polygon)[0] for polygon in oriented))


def length(shape: Geometry) -> float:
    """The length of lines, and of the rings of polygons, holes included."""
    lines = [part for part in _parts(shape) if isinstance(part, shapely.LineString)]
    rings = shapely.get_rings(_parts(shape))
    return float(sum(_ellipsoid().geometry_length(line) for line in (*lines, *rings)))


def buffer(shape: Geometry, metres: float) -> Geometry:
    """The buffer on the azimuthal equidistant plane about the shape's centroid."""
    if shape.is_empty:
        return shape
    centre = shapely.get_coordinates(shape.centroid)

    def to_plane(points: Coordinates) -> Coordinates:
        azimuth, _, reach = _ellipsoid().inv(*centre.repeat(len(points), 0).T, *points.T)
        angle = np.radians(azimuth)
        return np.column_stack([reach * np.sin(angle), reach * np.cos(angle)])

    def to_globe(points: Coordinates) -> Coordinates:
        azimuth, reach = np.degrees(np.arctan2(*points.T)), np.hypot(*points.T)
        longitudes, latitudes = centre.repeat(len(points), 0).T
        return np.column_stack(_ellipsoid().fwd(longitudes, latitudes, azimuth, reach)[:2])

    return shapely.transform(shapely.transform(shape, to_plane).buffer(metres), to_globe)


def widened(box: Coordinates, metres: float) -> Coordinates:
    """A box that holds every point within so many metres of this one."""
    west, south, east, north = box
    # No degree of latitude is shorter than this, and no degree of the equator.
    rise = metres / 110_570
    farthest = max(abs(south), abs(north)) + rise
    run = rise / math.cos(math.radians(farthest)) if farthest < 90 else math.inf
    if west - run <= -180 or east + run >= 180:
        run = math.inf
    return np.array([west - run, south - rise, east + run, north + rise])


def _degree_lengths(latitude: float) -> Coordinates:
    """The lengths of a degree of longitude and of latitude, as a ratio."""
    cosine, flattening = math.cos(math.radians(latitude)), _ellipsoid().es
    return np.array([cosine * (1 + flattening / (1 - flattening) * cosine**2), 1])


def _parts(shape: Geometry) -> list[Geometry]:
    return [part for part in shapely.get_parts(shapely.get_parts(shape)) if not part.is_empty]
