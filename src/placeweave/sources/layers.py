"""Parquet, GeoParquet, and the GIS formats that GDAL reads."""

import json
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import polars as pl

from placeweave.errors import InputError, suggestion
from placeweave.files import with_sidecars
from placeweave.sources.extents import check_cells, check_parquet_lists, check_view
from placeweave.sources.options import Options
from placeweave.sources.table import Table
from placeweave.sources.typed import text_table
from placeweave.spatial import nesting
from placeweave.unpacking import detect_encoding, read_bytes

SIGNATURES = {".gpkg": b"SQLite format 3\0", ".shp": b"\0\0\x27\x0a", ".fgb": b"fgb"}

_QGIS_TABLES = ("layer_styles", "qgis_projects")
_HEADER_LENGTH = slice(8, 10)
_LANGUAGE_DRIVER = slice(29, 30)
_UNSPECIFIED_LANGUAGES = (b"\0", b"\x57")


def read_parquet(path: Path, options: Options, expect: Collection[str]) -> Table:
    try:
        scan = pl.scan_parquet(path, glob=False, hive_partitioning=False)
        rows = scan.select(pl.len()).collect().item()
        schema = scan.collect_schema()
        check_cells(rows, len(schema), path.stat().st_size, path.name)
        if any(dtype.is_nested() for dtype in schema.values()):
            check_parquet_lists(path)
        frame = scan.collect()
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


def read_layer(path: Path, options: Options, expect: Collection[str]) -> Table:
    import pyogrio

    layers = list_layers(path)
    if options.layer is None and len(layers) != 1:
        raise InputError(f"{path.name}: set layer to one of: {', '.join(layers)}.")
    if (layer := options.layer or layers[0]) not in layers:
        raise InputError(f'{path.name} has no layer "{layer}". {suggestion(layer, layers)}')
    if path.suffix.lower() == ".gpkg":
        check_view(path, layer)
    encoding = options.encoding
    if path.suffix.lower() == ".shp" and not encoding:
        parts = _shapefile_parts(path)
        encoding = None if ".cpg" in parts else _dbase_encoding(parts[".dbf"])
    with _explaining(path):
        about, arrow = pyogrio.read_arrow(
            path, layer=layer, encoding=encoding, return_fids=path.suffix.lower() == ".gpkg"
        )
        arrow.validate(full=True)
    frame = pl.DataFrame(arrow.replace_schema_metadata())
    name = path.name if len(layers) == 1 else f'{path.name}, layer "{layer}"'
    column = about["geometry_name"] or "wkb_geometry"
    table = text_table(frame.drop(column, strict=False), name, height=len(frame), unit="feature")
    return _with_shapes(table, frame[column], about["crs"]) if column in frame else table


def list_layers(path: Path) -> list[str]:
    import pyogrio

    # GDAL picks its driver by content, and some formats point at other files or at servers.
    with path.open("rb") as file:
        if not file.read(16).startswith(SIGNATURES[path.suffix.lower()]):
            raise InputError(f"{path.name} is not in the format that its name says.")
    if path.suffix.lower() == ".shp":
        _shapefile_parts(path)
    with _explaining(path):
        return [name for name, _ in pyogrio.list_layers(path) if name not in _QGIS_TABLES]


@contextmanager
def _explaining(path: Path) -> Iterator[None]:
    from pyogrio.errors import DataLayerError, DataSourceError

    try:
        yield
    except (DataSourceError, DataLayerError) as error:
        raise InputError(f"{path.name} cannot be read as a layer: {error}") from error
    except (ValueError, LookupError) as error:
        raise InputError(
            f'{path.name}: its text cannot be decoded. Set encoding, for example to "gb18030".'
        ) from error


def _shapefile_parts(path: Path) -> dict[str, Path]:
    parts = {file.suffix.lower(): file for file in with_sidecars(path)}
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


def _with_shapes(table: Table, wkb: pl.Series, crs: str | None) -> Table:
    import shapely

    if isinstance(wkb.dtype, pl.BaseExtension):
        wkb = wkb.ext.storage()
    for row in (wkb.bin.size() >= nesting.SHORTEST_TOO_NESTED).arg_true():
        if nesting.is_too_nested(wkb[row]):
            raise InputError(f"{table.where(row + 1)} {nesting.TOO_NESTED}. Flatten them.")
    shapes = shapely.from_wkb(wkb.to_numpy(), on_invalid="fix")
    if (unread := shapely.is_missing(shapes) & wkb.is_not_null().to_numpy()).any():
        raise InputError(f"{table.where(int(unread.argmax()) + 1)}: its geometry cannot be read.")
    return replace(table, shapes=shapes, crs=crs)
