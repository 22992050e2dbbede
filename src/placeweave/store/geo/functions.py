"""The `geof:` functions, on Shapely. They take the place of Oxigraph's own.

Those answer with silence for any CRS but CRS84, and for distances between anything but points.
Here as there, an exception is SPARQL's type error, which leaves the value unbound.
"""

import math
from collections.abc import Callable
from functools import partial
from typing import Any

import pyoxigraph as ox
import shapely
from shapely import Geometry

from placeweave.store.geo import measures
from placeweave.store.geo.literals import CRS84, of_term, to_term, transformed
from placeweave.vocabulary import GEO, GEOF, UOM, XSD, Namespace

_QUDT = Namespace("http://qudt.org/vocab/unit/")
_SF = Namespace("http://www.opengis.net/ont/sf#")

METRES = {
    UOM.metre: 1.0,
    UOM.meter: 1.0,
    UOM.kilometre: 1000.0,
    UOM.kilometer: 1000.0,
    _QUDT.M: 1.0,
    _QUDT.KiloM: 1000.0,
    _QUDT.FT: 0.3048,
    _QUDT.MI: 1609.344,
}
_DEGREES = {UOM.degree: 1.0, UOM.radian: math.degrees(1), _QUDT.DEG: 1.0}
_SQUARE_METRES = {unit: size**2 for unit, size in METRES.items()} | {
    UOM.square_metre: 1.0,
    UOM.square_kilometre: 1e6,
    _QUDT.M2: 1.0,
    _QUDT.KiloM2: 1e6,
    _QUDT.HA: 1e4,
}


def _pattern(matrix: str) -> Callable[[Geometry, Geometry], bool]:
    return partial(shapely.relate_pattern, pattern=matrix)


# Two shapes in one of these relations share a point, which lets an index find them.
MEETING = {
    "sfEquals": shapely.equals,
    "sfIntersects": shapely.intersects,
    "sfTouches": shapely.touches,
    "sfCrosses": shapely.crosses,
    "sfWithin": shapely.within,
    "sfContains": shapely.contains,
    "sfOverlaps": shapely.overlaps,
    "ehEquals": shapely.equals,
    "ehMeet": shapely.touches,
    "ehOverlap": _pattern("T*T***T**"),
    "ehCovers": _pattern("T*TFT*FF*"),
    "ehCoveredBy": _pattern("TFF*TFT**"),
    "ehInside": _pattern("TFF*FFT**"),
    "ehContains": _pattern("T*TFF*FF*"),
    "rcc8eq": _pattern("TFFFTFFFT"),
    "rcc8ec": _pattern("FFTFTTTTT"),
    "rcc8po": _pattern("TTTTTTTTT"),
    "rcc8tppi": _pattern("TTTFTTFFT"),
    "rcc8tpp": _pattern("TFFTTFTTT"),
    "rcc8ntpp": _pattern("TFFTFFTTT"),
    "rcc8ntppi": _pattern("TTTFFTFFT"),
}
_APART = {
    "sfDisjoint": shapely.disjoint,
    "ehDisjoint": shapely.disjoint,
    "rcc8dc": _pattern("FFTFFTTTT"),
}
_OVERLAYS = {
    "intersection": shapely.intersection,
    "union": shapely.union,
    "difference": shapely.difference,
    "symDifference": shapely.symmetric_difference,
}
_DERIVED = {
    "boundary": shapely.boundary,
    "boundingCircle": shapely.minimum_bounding_circle,
    "centroid": shapely.centroid,
    "convexHull": shapely.convex_hull,
    "envelope": shapely.envelope,
}
_PROPERTIES: dict[str, Callable[[Geometry], bool | int | float]] = {
    "coordinateDimension": lambda shape: int(shapely.get_coordinate_dimension(shape)),
    "dimension": lambda shape: int(shapely.get_dimensions(shape)),
    "is3D": lambda shape: shape.has_z,
    "isEmpty": lambda shape: shape.is_empty,
    "isSimple": lambda shape: shape.is_simple,
    "maxX": lambda shape: shape.bounds[2],
    "maxY": lambda shape: shape.bounds[3],
    "minX": lambda shape: shape.bounds[0],
    "minY": lambda shape: shape.bounds[1],
    "numGeometries": lambda shape: int(shapely.get_num_geometries(shape)),
    "spatialDimension": lambda shape: 2 + shape.has_z,
}

_TRUTH = {True: ox.Literal(True), False: ox.Literal(False)}
_METRE = ox.NamedNode(UOM.metre)


def _together(first: object, second: object) -> tuple[Geometry, Geometry, str]:
    """Both shapes in one CRS: their own if they share it, so that no edge is moved."""
    one, other = of_term(first), of_term(second)
    if one.crs == other.crs:
        return one.written, other.written, one.crs
    return one.shape, other.shape, CRS84


def _relation(holds: Callable[..., bool], first: object, second: object) -> ox.Literal:
    one, other, _ = _together(first, second)
    return _TRUTH[holds(one, other)]


def _relate(first: object, second: object, matrix: ox.Literal) -> ox.Literal:
    return _relation(_pattern(matrix.value), first, second)


def _in_own_crs(shape: Geometry, crs: str, like: object) -> ox.Literal:
    own = of_term(like).crs
    return to_term(transformed(shape, crs, own), own)


def _overlay(combine: Callable[..., Geometry], first: object, second: object) -> ox.Literal:
    one, other, crs = _together(first, second)
    return _in_own_crs(combine(*shapely.make_valid([one, other])), crs, first)


def _derived(derive: Callable[[Geometry], Geometry], term: object) -> ox.Literal:
    placed = of_term(term)
    return to_term(derive(placed.written), placed.crs)


def _property(read: Callable[[Geometry], bool | int | float], term: object) -> ox.Literal:
    return ox.Literal(read(of_term(term).written))


def _distance(first: object, second: object, unit: ox.NamedNode = _METRE) -> ox.Literal | None:
    one, other = of_term(first).shape, of_term(second).shape
    if unit.value in METRES:
        distance = measures.distance(one, other) / METRES[unit.value]
    else:
        distance = one.distance(other) / _DEGREES[unit.value]
    return ox.Literal(distance) if math.isfinite(distance) else None


def _buffer(term: object, radius: ox.Literal, unit: ox.NamedNode = _METRE) -> ox.Literal:
    shape, size = of_term(term).shape, float(radius.value)
    if unit.value in METRES:
        return _in_own_crs(measures.buffer(shape, size * METRES[unit.value]), CRS84, term)
    return _in_own_crs(shape.buffer(size * _DEGREES[unit.value]), CRS84, term)


def _area(term: object, unit: ox.NamedNode = _METRE) -> ox.Literal:
    return ox.Literal(measures.area(of_term(term).shape) / _SQUARE_METRES[unit.value])


def _length(term: object, unit: ox.NamedNode = _METRE) -> ox.Literal:
    return ox.Literal(measures.length(of_term(term).shape) / METRES[unit.value])


def _transform(term: object, crs: ox.NamedNode) -> ox.Literal:
    placed = of_term(term)
    return to_term(transformed(placed.written, placed.crs, crs.value), crs.value)


def _as_geojson(term: object) -> ox.Literal:
    text = shapely.to_geojson(of_term(term).shape)
    return ox.Literal(text, datatype=ox.NamedNode(GEO.geoJSONLiteral))


def _uri(text: str) -> ox.Literal:
    return ox.Literal(text, datatype=ox.NamedNode(XSD.anyURI))


_BY_NAME: dict[str, Callable[..., Any]] = {
    **{name: partial(_relation, holds) for name, holds in (MEETING | _APART).items()},
    **{name: partial(_overlay, combine) for name, combine in _OVERLAYS.items()},
    **{name: partial(_derived, derive) for name, derive in _DERIVED.items()},
    **{name: partial(_property, read) for name, read in _PROPERTIES.items()},
    **dict.fromkeys(("distance", "metricDistance"), _distance),
    **dict.fromkeys(("buffer", "metricBuffer"), _buffer),
    **dict.fromkeys(("area", "metricArea"), _area),
    **dict.fromkeys(("length", "metricLength", "perimeter", "metricPerimeter"), _length),
    "relate": _relate,
    "transform": _transform,
    "asWKT": partial(_derived, lambda shape: shape),
    "asGeoJSON": _as_geojson,
    "getSRID": lambda term: _uri(of_term(term).crs),
    "geometryType": lambda term: _uri(_SF[of_term(term).shape.geom_type]),
}
FUNCTIONS = {ox.NamedNode(GEOF[name]): function for name, function in _BY_NAME.items()}
