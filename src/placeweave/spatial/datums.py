"""Coordinates in any reference system, or in the shifted datums of Chinese maps, to CRS84.

GCJ-02 adds a published series of sines to WGS 84, and BD-09 turns and stretches GCJ-02.
Neither has a closed inverse, so both are undone by iteration, to under a millimetre.
"""

import re
from collections.abc import Callable
from functools import cache
from typing import TYPE_CHECKING

import numpy as np

from placeweave.arrays import Bounds, Coordinates
from placeweave.errors import InputError

if TYPE_CHECKING:
    from pyproj import CRS


CRS84 = "OGC:CRS84"

_KRASOVSKY_RADIUS = 6378245.0
_KRASOVSKY_ECCENTRICITY_SQUARED = 0.00669342162296594323
_CHINA = ((72.004, 0.8293), (137.8347, 55.8271))
_ITERATIONS = 5
_LEEWAY = 1.5


def to_crs84(coordinates: Coordinates, crs: str) -> Coordinates:
    """Longitudes and latitudes on WGS 84. Positions that `crs` cannot hold become infinite."""
    match _code(crs):
        case "OGCCRS84" | "CRS84" | "WGS84" | "EPSG4326" | "4326":
            return coordinates
        case "GCJ02":
            return _undo(wgs84_to_gcj02, coordinates)
        case "BD09" | "BD09LL":
            return _undo(wgs84_to_gcj02, _undo(gcj02_to_bd09, coordinates))
    from pyproj import Transformer
    from pyproj.exceptions import ProjError

    try:
        transformer = Transformer.from_crs(_parse(crs), CRS84, always_xy=True)
    except ProjError as error:
        raise InputError(
            f'"{_parse(crs).name}" is not tied to the Earth. Set crs to an EPSG code.'
        ) from error
    return np.column_stack(transformer.transform(*coordinates.T))


def in_degrees(crs: str) -> bool:
    """Whether the system's coordinates are longitudes and latitudes."""
    return _code(crs) in {"OGCCRS84", "CRS84", "GCJ02", "BD09", "BD09LL"} or (
        _parse(crs).is_geographic
    )


def area_of_use(crs: str) -> Bounds | None:
    """Where a projected system is meant for, and somewhat beyond, as data often goes."""
    if in_degrees(crs) or not (area := _parse(crs).area_of_use):
        return None
    west, south, east, north = area.bounds
    return west - _LEEWAY, south - _LEEWAY, east + _LEEWAY, north + _LEEWAY


def wgs84_to_gcj02(coordinates: Coordinates) -> Coordinates:
    """The positions as Amap, Tencent and other maps of China show them."""
    x, y = (coordinates - (105, 35)).T
    ripple = _waves(x, (20, 6), (20, 2))
    east = 300 + x + 2 * y + 0.1 * x * x + 0.1 * x * y + 0.1 * np.sqrt(abs(x))
    east += ripple + _waves(x, (20, 1), (40, 1 / 3), (150, 1 / 12), (300, 1 / 30))
    north = -100 + 2 * x + 3 * y + 0.2 * y * y + 0.1 * x * y + 0.2 * np.sqrt(abs(x))
    north += ripple + _waves(y, (20, 1), (40, 1 / 3), (160, 1 / 12), (320, 1 / 30))

    latitude = np.radians(coordinates[:, 1])
    flattening = 1 - _KRASOVSKY_ECCENTRICITY_SQUARED * np.sin(latitude) ** 2
    parallel_radius = _KRASOVSKY_RADIUS * np.cos(latitude) / np.sqrt(flattening)
    meridian_radius = _KRASOVSKY_RADIUS * (1 - _KRASOVSKY_ECCENTRICITY_SQUARED) / flattening**1.5
    shift = np.degrees(np.column_stack([east / parallel_radius, north / meridian_radius]))
    in_china = ((coordinates >= _CHINA[0]) & (coordinates <= _CHINA[1])).all(axis=1, keepdims=True)
    return np.where(in_china, coordinates + shift, coordinates)


def gcj02_to_bd09(coordinates: Coordinates) -> Coordinates:
    """The positions as Baidu's maps show them."""
    x, y = coordinates.T
    radius = np.hypot(x, y) + 0.00002 * np.sin(np.radians(3000 * y))
    angle = np.arctan2(y, x) + 0.000003 * np.cos(np.radians(3000 * x))
    return np.column_stack([radius * np.cos(angle) + 0.0065, radius * np.sin(angle) + 0.006])


def _waves(degrees: Coordinates, *terms: tuple[float, float]) -> Coordinates:
    sizes, rates = np.transpose(terms)
    total: Coordinates = np.sin(np.pi * np.outer(degrees, rates)) @ sizes * 2 / 3
    return total


def _undo(shift: Callable[[Coordinates], Coordinates], shifted: Coordinates) -> Coordinates:
    guess = shifted
    for _ in range(_ITERATIONS):
        guess = guess - (shift(guess) - shifted)
    return guess


def _code(crs: str) -> str:
    return re.sub(r"[\W_]", "", crs).upper()


@cache
def _parse(crs: str) -> "CRS":
    from pyproj import CRS
    from pyproj.exceptions import CRSError

    try:
        return CRS.from_user_input(crs)
    except CRSError as error:
        raise InputError(
            f'"{crs}" is not a known coordinate system. '
            'Write a code such as "EPSG:2263", or "GCJ-02" or "BD-09".'
        ) from error
