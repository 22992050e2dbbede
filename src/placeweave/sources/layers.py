"""Parquet, GeoParquet, and the GIS formats that GDAL reads."""

import json
from collections.abc import Collection
from dataclasses import replace
from pathlib import Path

import polars as pl

from placeweave.errors import InputError, suggestion
from placeweave.project.tables import TableSettings
from placeweave.sources.table import Table
from placeweave.sources.typed import text_table
from placeweave.unpacking import detect_encoding, read_bytes

_HEADER_LENGTH = slice(8, 10)
_LANGUAGE_DRIVER = slice(29, 30)
_UNSPECIFIED_LANGUAGES = (b"\0", b"\x57")


def read_parquet(path: Path, settings: TableSettings, expect: Collection[str]) -> Table:
    try:
        frame = pl.read_parquet(path, glob=False, hive_partitioning=False)
        geo = json.loads(pl.read_parquet_metadata(path).get("geo", "null"))
    except (pl.exceptions.PolarsError, json.JSONDecodeError) as error:
        raise InputError(f"{path.name} cannot be read as Parquet: {error}") from error
    if not geo or geo["primary_column"] not in frame.columns:
        return text_table(frame, path.name, height=frame.height)
    column = geo["primary_column"]
    about = geo["columns"][column]
    if about["encoding"] != "WKB":
        raise InputError(f"{path.name}: save its geometries with the WKB encoding.")
    table = text_table(frame.drop(column), path.name, height=frame.height)
    crs = about.get("crs")
    return _with_shapes(table, frame[column], json.dumps(crs) if isinstance(crs, dict) else crs)


def read_layer(path: Path, settings: TableSettings, expect: Collection[str]) -> Table:
    import pyogrio
    from pyogrio.errors import DataLayerError, DataSourceError

    encoding = settings.encoding
    if path.suffix.lower() == ".shp":
        parts = _shapefile_parts(path)
        if not (encoding or ".cpg" in parts):
            encoding = _dbase_encoding(parts[".dbf"])
    try:
        layers = dict(pyogrio.list_layers(path).tolist())
        layer = _choose(layers, settings.layer, path.name)
        about, arrow = pyogrio.read_arrow(
            path, layer=layer, encoding=encoding, return_fids=path.suffix == ".gpkg"
        )
        arrow.validate(full=True)
    except (DataSourceError, DataLayerError) as error:
        raise InputError(f"{path.name} cannot be read as a layer: {error}") from error
    except ValueError as error:
        raise InputError(
            f'{path.name}: its text is not UTF-8. Set encoding, for example to "gb18030".'
        ) from error
    frame = pl.DataFrame(arrow.replace_schema_metadata())
    name = path.name if len(layers) == 1 else f'{path.name}, layer "{layer}"'
    column = about["geometry_name"] or "wkb_geometry"
    table = text_table(frame.drop(column, strict=False), name, height=len(frame), unit="feature")
    return _with_shapes(table, frame[column], about["crs"]) if column in frame else table


def _shapefile_parts(path: Path) -> dict[str, Path]:
    parts = {file.suffix.lower(): file for file in TableSettings(file=str(path)).files(Path)}
    if missing := [path.stem + suffix for suffix in (".shx", ".dbf") if suffix not in parts]:
        raise InputError(f"{path.name} needs {' and '.join(missing)} in the same folder.")
    return parts


def _dbase_encoding(path: Path) -> str | None:
    """The encoding of a table that names none, which GDAL would take for Latin-1."""
    data = read_bytes(path)
    if data[_LANGUAGE_DRIVER] not in _UNSPECIFIED_LANGUAGES:
        return None
    start = int.from_bytes(data[_HEADER_LENGTH], "little")
    names = [data[field : field + 11].partition(b"\0")[0] for field in range(32, start - 1, 32)]
    words = data[start:].replace(b"\0", b" ").removesuffix(b"\x1a").split()
    return detect_encoding(b" ".join(names + words), path.name)


def _choose(geometry_types: dict[str, str | None], wanted: str | None, file: str) -> str:
    if wanted is not None:
        if wanted not in geometry_types:
            raise InputError(
                f'{file} has no layer "{wanted}". {suggestion(wanted, geometry_types)}'
            )
        return wanted
    # QGIS keeps its styles in a table beside the layer.
    layers = [name for name, kind in geometry_types.items() if kind] or list(geometry_types)
    if len(layers) != 1:
        raise InputError(
            f"{file} has {len(layers)} layers. Set layer to one of: {', '.join(layers)}."
        )
    return layers[0]


def _with_shapes(table: Table, wkb: pl.Series, crs: str | None) -> Table:
    import shapely

    if isinstance(wkb.dtype, pl.BaseExtension):
        wkb = wkb.ext.storage()
    shapes = shapely.from_wkb(wkb.to_numpy(), on_invalid="fix")
    if (unread := shapely.is_missing(shapes) & wkb.is_not_null().to_numpy()).any():
        raise InputError(f"{table.where(int(unread.argmax()) + 1)}: its geometry cannot be read.")
    return replace(table, shapes=shapes, crs=crs)
