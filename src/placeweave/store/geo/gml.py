"""The simple features of GML 2 and 3: points, lines, polygons and collections of them."""

from xml.etree import ElementTree
from xml.etree.ElementTree import Element

import shapely
from shapely import Geometry

_COLLECTIONS = {
    "MultiPoint": shapely.MultiPoint,
    "MultiCurve": shapely.MultiLineString,
    "MultiLineString": shapely.MultiLineString,
    "MultiSurface": shapely.MultiPolygon,
    "MultiPolygon": shapely.MultiPolygon,
    "MultiGeometry": shapely.GeometryCollection,
}
_RINGS = ("exterior", "outerBoundaryIs", "interior", "innerBoundaryIs")


def read(text: str) -> tuple[Geometry, str | None]:
    """The shape, with its axes in the order written, and the name of its CRS if it has one."""
    try:
        root = ElementTree.fromstring(text)
    except ElementTree.ParseError as error:
        raise ValueError(f"not XML: {error}") from None
    return _shape(root, 2), root.get("srsName")


def _shape(element: Element, dimension: int) -> Geometry:
    dimension = int(element.get("srsDimension", dimension))
    match name := _name(element):
        case "Point":
            return shapely.Point(*_positions(element, dimension))
        case "LineString" | "LinearRing":
            return shapely.LineString(_positions(element, dimension))
        case "Polygon":
            rings = [_positions(ring, dimension) for ring in element if _name(ring) in _RINGS]
            return shapely.Polygon(rings[0], rings[1:]) if rings else shapely.Polygon()
        case "Envelope" | "Box":
            lower, upper = _positions(element, dimension)
            return shapely.box(*lower, *upper)
    if name not in _COLLECTIONS:
        raise ValueError(f"the GML geometry {name} is not supported")
    members = [part for child in element if "Member" in _name(child) for part in child]
    return _COLLECTIONS[name]([_shape(member, dimension) for member in members])


def _positions(element: Element, dimension: int) -> list[tuple[float, float]]:
    positions: list[list[str]] = []
    for child in element.iter():
        words = (child.text or "").split()
        match _name(child):
            case "pos" | "lowerCorner" | "upperCorner" if words:
                positions.append(words)
            case "posList":
                step = int(child.get("srsDimension", dimension))
                positions += [words[at : at + step] for at in range(0, len(words), step)]
            case "coordinates":
                positions += [word.split(",") for word in words]
            case "Curve":
                raise ValueError("GML curves are not supported")
    return [(float(x), float(y)) for x, y, *_ in positions]


def _name(element: Element) -> str:
    return element.tag.rpartition("}")[2]
