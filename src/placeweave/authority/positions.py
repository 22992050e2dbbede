"""A layer's geometries as columns, which the matcher reads and a linked sheet keeps."""

from dataclasses import replace

import numpy as np
import polars as pl

from placeweave.arrays import Geometries
from placeweave.authority.columns import Columns, role_of
from placeweave.errors import InputError
from placeweave.progress import log
from placeweave.sources import Table, locate

_ROLES = {"longitude": "longitude", "latitude": "latitude", "radius_km": "radius"}
_KM_PER_DEGREE = 111.2


def with_positions(table: Table, columns: Columns) -> tuple[Table, Columns]:
    """With a point on each geometry, and how far the geometry reaches from it.

    Nothing is added to a table of persons, or to one that has coordinates in its cells.
    """
    roles = {*columns.roles.values(), *map(role_of, table.columns)}
    if table.shapes is None or columns.of_agents or roles & {*_ROLES.values()}:
        return table, columns
    try:
        measured = _measured(locate(table))
    except InputError:
        log.warning(
            "%s: its geometry is not used, as it does not fit its coordinate system. "
            "Save the layer with the right one.",
            table.name,
        )
        return table, columns
    added = {cells.name: _ROLES[cells.name] for cells in measured}
    return table.with_columns(*measured), replace(columns, roles={**columns.roles, **added})


def _measured(shapes: Geometries) -> list[pl.Series]:
    """The columns of `_ROLES`. Points need no radius, and a layer may have no geometry at all."""
    import shapely

    points = shapely.point_on_surface(shapes)
    x, y = shapely.get_x(points), shapely.get_y(points)
    west, south, east, north = shapely.bounds(shapes).T
    across = np.maximum(x - west, east - x) * np.cos(np.radians(y))
    radius = _KM_PER_DEGREE * np.hypot(across, np.maximum(y - south, north - y))
    values = {"longitude": x.round(6), "latitude": y.round(6), "radius_km": radius.round(2)}
    cells = pl.DataFrame(values).fill_nan(None).with_columns(pl.col("radius_km").replace(0, None))
    return [column for column in cells.cast(pl.String) if column.count()]
