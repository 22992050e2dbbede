"""Tables of entities as spreadsheets and GIS files."""

from pathlib import Path
from typing import Any

import polars as pl
import shapely
from numpy.typing import NDArray

from placeweave.errors import InputError
from placeweave.files import replacing
from placeweave.progress import log
from placeweave.publish.tables import Names, Table, Tables
from placeweave.sources import LIST_SEPARATOR
from placeweave.sources.writing import MAX_CELL_CHARACTERS, write_table
from placeweave.text import counted

_BATCH_ROWS = 50_000


def write_sheet(table: Table, path: Path) -> None:
    """A workbook has no `wkt`, since its cells are too short for detailed outlines."""
    is_workbook = path.suffix.lower() == ".xlsx"
    frame = table.flat(LIST_SEPARATOR)
    if is_workbook:
        frame = _cut_to_fit(frame, path)
    if table.has_shapes:
        frame = frame.hstack(table.points())
        if not is_workbook:
            wkt = shapely.to_wkt(table.shapes, rounding_precision=-1)
            frame = frame.with_columns(wkt=pl.Series(wkt.tolist(), dtype=pl.String))
    write_table(frame, path)


def _cut_to_fit(frame: pl.DataFrame, path: Path) -> pl.DataFrame:
    """One large site lies in more regions than a workbook's cell can list."""
    for column in frame.select(pl.col(pl.String)):
        if (too_long := column.str.len_chars() > MAX_CELL_CHARACTERS).any():
            cut = column.str.head(MAX_CELL_CHARACTERS - 1) + "…"
            frame = frame.with_columns(cut.zip_with(too_long, column))
            log.warning(
                '%s, column "%s": cut %s to what a workbook holds. A .csv file keeps all of it.',
                path.name,
                column.name,
                counted(int(too_long.sum()), "cell"),
            )
    return frame


def as_geojson(shapes: NDArray[Any]) -> pl.Series:
    """Geometries as RFC 7946 wants them, with outer rings counterclockwise."""
    texts = shapely.to_geojson(shapely.orient_polygons(shapes))
    return pl.Series(texts.tolist(), dtype=pl.String).fill_null("null")


def write_geojson(table: Table, path: Path) -> None:
    with replacing(path) as draft, draft.open("w", encoding="utf-8") as file:
        file.write('{"type":"FeatureCollection","features":[')
        for start in range(0, len(table.frame), _BATCH_ROWS):
            features = table.frame.slice(start, _BATCH_ROWS).select(
                pl.format(
                    '\n{{"type":"Feature","id":"{}","properties":{},"geometry":{}}}',
                    "iri",
                    pl.struct(pl.all()).struct.json_encode(),
                    pl.lit(as_geojson(table.shapes[start : start + _BATCH_ROWS])),
                ).str.join(",")
            )
            file.write(("," if start else "") + features.item())
        file.write("\n]}\n")


def write_geopackage(tables: Tables, path: Path) -> None:
    """A layer for each class and dimension, as a GIS draws one kind of geometry in a layer."""
    import pyogrio
    from pyogrio.errors import DataLayerError, DataSourceError

    names = Names()
    with replacing(path) as draft:
        for kind, table in tables.by_class():
            dimensions = shapely.get_dimensions(table.shapes)
            frame = table.flat(LIST_SEPARATOR)
            present = sorted(set(dimensions))
            for dimension in present:
                chosen = dimensions == dimension
                rows = frame.filter(chosen)
                options: dict[str, str] = {}
                if dimension >= 0:
                    rows, options = _with_geometry(rows, table.shapes[chosen])
                suffix = ("_points", "_lines", "_areas", "_unlocated")[dimension]
                layer = names.new(kind, suffix if len(present) > 1 else "")
                try:
                    arrow = rows.to_arrow(compat_level=pl.CompatLevel.oldest())
                    pyogrio.write_arrow(arrow, draft, layer=layer, driver="GPKG", **options)
                except (DataLayerError, DataSourceError) as error:
                    raise InputError(f"{path}: {error}") from error


def _with_geometry(rows: pl.DataFrame, shapes: NDArray[Any]) -> tuple[pl.DataFrame, dict[str, str]]:
    kinds = {shape.geom_type for shape in shapes}
    if len(kinds) > 1 and "GeometryCollection" not in kinds:
        gather = (shapely.multipoints, shapely.multilinestrings, shapely.multipolygons)
        parts, owners = shapely.get_parts(shapes, return_index=True)
        shapes = gather[shapely.get_dimensions(shapes[0])](parts, indices=owners)
        kinds = {shapes[0].geom_type}
    wkb = pl.Series(shapely.to_wkb(shapes).tolist(), dtype=pl.Binary)
    kind = kinds.pop() if len(kinds) == 1 else "Unknown"
    options = {"geometry_name": "geom", "geometry_type": kind, "crs": "EPSG:4326"}
    return rows.with_columns(geom=wkb), options
