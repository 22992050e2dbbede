"""Finding the projection of bare coordinates from places known to be near them."""

from collections.abc import Iterator

import numpy as np
import pyproj
from pyproj.aoi import AreaOfInterest
from pyproj.database import CRSInfo, query_crs_info
from pyproj.enums import PJType
from scipy.spatial import KDTree

from placeweave.arrays import Coordinates

_CURRENT_DATUMS = ("WGS 84 /", "NAD83 /", "ETRS89", "CGCS2000 /", "GDA", "JGD2011 /")
_MARGIN_DEGREES = 0.05
_SAME_DEGREES = 0.0002


def plausible_projections(points: Coordinates, known: Coordinates) -> list[tuple[str, str]]:
    """The code and name of each EPSG system that puts the points among the known ones.

    Of systems that agree to about 20 m, one stands for all. A system is ruled out if another
    puts the points twice as near to the known ones.
    """
    fits = list(_fits(points, known))
    fits = [fit for fit in fits if fit[0].name.startswith(_CURRENT_DATUMS)] or fits
    neighbours = KDTree(known)
    gaps: dict[tuple[str, str], float] = {}
    middles: list[Coordinates] = []
    for system, degrees in sorted(fits, key=lambda fit: int(fit[0].code)):
        middle = np.median(degrees, axis=0)
        if all(abs(middle - other).max() > _SAME_DEGREES for other in middles):
            middles.append(middle)
            gaps[f"EPSG:{system.code}", system.name] = np.median(neighbours.query(degrees)[0])
    return [system for system, gap in gaps.items() if gap <= 2 * min(gaps.values())]


def _fits(points: Coordinates, known: Coordinates) -> Iterator[tuple[CRSInfo, Coordinates]]:
    low, high = np.percentile(known, [1, 99], axis=0)
    low, high = low - _MARGIN_DEGREES, high + _MARGIN_DEGREES
    for system in query_crs_info("EPSG", PJType.PROJECTED_CRS, AreaOfInterest(*low, *high)):
        crs = pyproj.CRS.from_epsg(system.code)
        try:
            inverse = pyproj.Transformer.from_crs(crs, crs.geodetic_crs, always_xy=True)
        except pyproj.exceptions.ProjError:
            continue
        degrees = np.column_stack(inverse.transform(*points.T))
        if ((degrees >= low) & (degrees <= high)).all(axis=1).mean() > 1 / 2:
            yield system, degrees[np.isfinite(degrees).all(axis=1)]
