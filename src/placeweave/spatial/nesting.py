"""Geometries that are unsafe to parse.

GEOS reads collections by recursion, and enough of them would overflow the stack.
"""

MAX_COLLECTIONS = 100
TOO_NESTED = f"holds over {MAX_COLLECTIONS} geometry collections"
SHORTEST_TOO_NESTED = 9 * MAX_COLLECTIONS
"""In bytes, in any spelling. Callers with many geometries need not ask about shorter ones."""


def is_too_nested(geometry: str | bytes) -> bool:
    """For text in WKT, GML or GeoJSON, or bytes in WKB."""
    if len(geometry) < SHORTEST_TOO_NESTED:
        return False
    if isinstance(geometry, str):
        return geometry.upper().count("COLLECTION") > MAX_COLLECTIONS
    # The first five bytes give the type, and only a collection holds others of its own type.
    return geometry.count(geometry[:5]) > MAX_COLLECTIONS
