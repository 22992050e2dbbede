"""Geometry literals in WKT, GML or GeoJSON, in any CRS that has an EPSG code."""

import re
from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
import pyoxigraph as ox
import shapely
from numpy.typing import NDArray
from shapely import Geometry

from placeweave.spatial.nesting import TOO_NESTED, is_too_nested
from placeweave.store.geo import gml
from placeweave.vocabulary import GEO, XSD

if TYPE_CHECKING:
    from pyproj import Transformer

CRS84 = "http://www.opengis.net/def/crs/OGC/1.3/CRS84"

_WKT = ox.NamedNode(GEO.wktLiteral)
_EPSG = re.compile(
    r"(?:https?://www\.opengis\.net/def/crs/EPSG/[\d.]+/|urn:ogc:def:crs:EPSG:[\d.]*:|EPSG:)(\d+)"
)


class Placed(NamedTuple):
    """A shape in CRS84, beside the same shape as it was written in its own CRS."""

    shape: Geometry
    written: Geometry
    crs: str = CRS84


def read(text: str, datatype: str) -> Placed:
    """Raises ValueError for a literal that is no geometry, or whose CRS is unknown."""
    try:
        written, crs = _parse(text.strip(), datatype)
    except (shapely.errors.ShapelyError, NotImplementedError, RecursionError) as error:
        raise ValueError(str(error)) from None
    if crs is None or crs.endswith("CRS84"):
        return Placed(written, written)
    return Placed(transformed(written, crs, CRS84), written, crs)


@lru_cache(maxsize=4096)
def of_term(term: object) -> Placed:
    if not isinstance(term, ox.Literal):
        raise ValueError("not a literal")
    return read(term.value, term.datatype.value)


def shapes(texts: Sequence[str | None], datatypes: Sequence[str | None]) -> NDArray[Any]:
    """Many literals as shapes in CRS84, with None for each that `read` refuses."""
    wkt = GEO.wktLiteral
    plain = [
        text if datatype == wkt and text and text.startswith(("PO", "LI")) else None
        for text, datatype in zip(texts, datatypes, strict=True)
    ]
    found: NDArray[Any] = shapely.from_wkt(np.array(plain, dtype=object), on_invalid="ignore")
    for position in np.flatnonzero(shapely.is_missing(found)).tolist():
        text, datatype = texts[position], datatypes[position]
        if text is not None and datatype is not None:
            try:
                found[position] = read(text, datatype).shape
            except ValueError:
                continue
    return found


def to_term(written: Geometry, crs: str) -> ox.Literal:
    text = shapely.to_wkt(written, rounding_precision=-1)
    return ox.Literal(text if crs == CRS84 else f"<{crs}> {text}", datatype=_WKT)


def transformed(shape: Geometry, source: str, target: str) -> Geometry:
    """Axes are in the order that each CRS defines: EPSG:4326 puts latitude first."""
    if source == target:
        return shape
    return shapely.transform(shape, _transformer(source, target).transform, interleaved=False)


@lru_cache(maxsize=64)
def _transformer(source: str, target: str) -> "Transformer":
    from pyproj import Transformer
    from pyproj.exceptions import ProjError

    try:
        return Transformer.from_crs(_code(source), _code(target))
    except ProjError as error:
        raise ValueError(str(error)) from None


def _code(crs: str) -> str:
    if crs == CRS84:
        return "OGC:CRS84"
    if found := _EPSG.fullmatch(crs):
        return f"EPSG:{found[1]}"
    raise ValueError(f"the CRS {crs} is unknown")


def _parse(text: str, datatype: str) -> tuple[Geometry, str | None]:
    if (reader := _READERS.get(datatype)) is None:
        raise ValueError(f"{datatype} is not a datatype for geometries")
    if is_too_nested(text):
        raise ValueError(f"it {TOO_NESTED}")
    return reader(text) if text else (shapely.GeometryCollection(), None)


def _wkt(text: str) -> tuple[Geometry, str | None]:
    if text.startswith("<"):
        crs, _, wkt = text[1:].partition(">")
        return shapely.from_wkt(wkt), crs
    return shapely.from_wkt(text), None


_READERS: dict[str, Callable[[str], tuple[Geometry, str | None]]] = {
    GEO.wktLiteral: _wkt,
    XSD.string: _wkt,
    GEO.gmlLiteral: gml.read,
    GEO.geoJSONLiteral: lambda text: (shapely.from_geojson(text), None),
}
