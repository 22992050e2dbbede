"""A synthetic town as the files that a user would bring."""

import geopandas
import numpy as np
import rasterio
from rasterio.transform import Affine

CRS = "EPSG:32633"
ORIGIN = (501_000, 5_001_000)


def save(path, shapes, crs=CRS, **columns):
    frame = geopandas.GeoDataFrame(columns, geometry=list(shapes), crs=CRS)
    frame.to_crs(crs).to_file(path)
    return path


def save_raster(path, pixels, *, metres, corner=ORIGIN, crs=CRS, **profile):
    """`pixels` has north in its first row, and `corner` is the south-west one."""
    height, width = pixels.shape
    transform = Affine(metres, 0, corner[0], 0, -metres, corner[1] + height * metres)
    shape = {"width": width, "height": height, "count": 1, "dtype": pixels.dtype}
    with rasterio.open(path, "w", crs=crs, transform=transform, **shape, **profile) as raster:
        raster.write(pixels[np.newaxis])
    return path
