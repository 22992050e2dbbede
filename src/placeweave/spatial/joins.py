"""Spatial joins, as pairs of positions in two arrays of geometries."""

import numpy as np
import shapely
from numpy.typing import NDArray

from placeweave.arrays import Geometries
from placeweave.errors import InputError

Pairs = tuple[NDArray[np.int64], NDArray[np.int64]]

MAX_PAIRS = 50_000_000

_ONE_SAMPLED_IN = 100
# Outlines that were digitised apart, or reprojected, miss each other by about this many metres.
_SLIVER = 0.5


def meeting(shapes: Geometries, areas: Geometries, *, within: float = 0) -> Pairs:
    """Each shape beside each area that it intersects, or comes within a distance of."""
    # GEOS prepares the side that asks, so the areas ask.
    tree = shapely.STRtree(shapes)
    if within and len(sample := areas[::_ONE_SAMPLED_IN]):
        found = tree.query(sample, "dwithin", within).shape[1]
        check_pairs(found * len(areas) / len(sample), within)
    area, shape = (
        tree.query(areas, "dwithin", within) if within else tree.query(areas, "intersects")
    )
    order = np.lexsort((area, shape))
    return shape[order], area[order]


def check_pairs(expected: float, distance: float) -> None:
    if expected > MAX_PAIRS:
        raise InputError(
            f"About {expected:,.0f} pairs of regions are within {distance:g} m, and the limit is "
            f"{MAX_PAIRS:,}. Under [regions], lower near or choose larger regions."
        )


def holding(shapes: Geometries, areas: Geometries) -> Pairs:
    """As `meeting`, but a point on a shared edge belongs to the first of the areas alone."""
    shape, area = meeting(shapes, areas)
    is_point = shapely.get_type_id(shapes[shape]) == shapely.GeometryType.POINT
    repeated = is_point & (np.diff(shape, prepend=-1) == 0)
    return shape[~repeated], area[~repeated]


def near(areas: Geometries, distance: float) -> Pairs:
    """Different areas within a distance of each other, edge to edge, in both directions."""
    first, second = meeting(areas, areas, within=distance)
    return first[first != second], second[first != second]


def borders(areas: Geometries) -> Pairs:
    return near(areas, _SLIVER)
