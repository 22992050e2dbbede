"""A band of a user's GeoTIFF as a mean in each window."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import rasterio
import shapely
from rasterio import DatasetReader
from rasterio.enums import Resampling
from rasterio.errors import RasterioError, WindowError
from rasterio.features import geometry_window
from rasterio.transform import Affine
from rasterio.vrt import WarpedVRT
from rasterio.warp import transform_bounds
from rasterio.windows import Window

from placeweave.arrays import Bounds, Floats
from placeweave.errors import InputError
from placeweave.morphology.indicators import raster_mean
from placeweave.morphology.lattice import Windows
from placeweave.project.morphology import QuantitySettings
from placeweave.spatial.projection import Projection

SAMPLES_PER_SIDE = 12
"""A raster is resampled to this many pixels along a window's side."""


def read_raster(
    path: Path, settings: QuantitySettings, windows: Windows, projection: Projection
) -> Floats:
    step = windows.size / SAMPLES_PER_SIDE
    west, south, east, north = windows.bounds
    x, y = np.arange(west + step / 2, east, step), np.arange(north - step / 2, south, -step)
    try:
        with rasterio.open(path, driver="GTiff") as raster:
            if not (crs := settings.crs or raster.crs):
                raise InputError(f'{path} has no coordinate system. Set crs, as "EPSG:4326".')
            if settings.band > raster.count:
                raise InputError(f"{path} has no band {settings.band}, only {raster.count}.")
            bounds = transform_bounds(projection.crs, crs, *windows.bounds)
            with (
                _with_one_null(raster, settings, bounds) as (source, band, null),
                WarpedVRT(
                    source,
                    src_crs=crs,
                    src_nodata=null,
                    crs=projection.crs,
                    transform=Affine(step, 0, west, 0, -step, north),
                    width=len(x),
                    height=len(y),
                    resampling=Resampling.average,
                    dtype="float64",
                    nodata=np.nan,
                ) as warped,
            ):
                pixels = warped.read(band)
            pixels = pixels * raster.scales[settings.band - 1] + raster.offsets[settings.band - 1]
    except (RasterioError, ValueError) as error:
        raise InputError(f"{path} cannot be read as a GeoTIFF: {error}") from error
    centres = np.stack(np.meshgrid(x, y), axis=-1).reshape(-1, 2)
    return raster_mean(windows, centres, pixels.ravel())


@contextmanager
def _with_one_null(
    raster: DatasetReader, settings: QuantitySettings, bounds: Bounds
) -> Iterator[tuple[DatasetReader, int, float | None]]:
    """A raster, its band, and the one value that marks a pixel as unknown. GDAL takes no more."""
    if not settings.nulls:
        # Many files of floats use NaN without saying so.
        undeclared = np.nan if np.dtype(raster.dtypes[0]).kind == "f" else None
        yield raster, settings.band, undeclared if raster.nodata is None else float(raster.nodata)
        return
    try:
        part = geometry_window(raster, [shapely.box(*bounds)], pad_x=1, pad_y=1)
    except WindowError:
        part = Window(0, 0, 1, 1)
    dtype = np.promote_types(raster.dtypes[0], np.float32)
    place = {"crs": raster.crs, "transform": raster.window_transform(part)}
    shape = {"width": part.width, "height": part.height, "count": 1, "dtype": dtype}
    with rasterio.MemoryFile() as memory:
        with memory.open(driver="GTiff", compress="lzw", **place, **shape) as copy:
            for _, rows in copy.block_windows():
                source = Window(part.col_off, part.row_off + rows.row_off, rows.width, rows.height)
                pixels = raster.read(settings.band, window=source, masked=True).astype(dtype)
                pixels[np.isin(pixels, np.array(settings.nulls, dtype))] = np.nan
                copy.write(pixels.filled(np.nan), 1, window=rows)
        with memory.open() as copy:
            yield copy, 1, np.nan
