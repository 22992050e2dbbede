"""A user's rasters, points and polygons as indicators in windows."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import rasterio
import shapely
from rasterio.enums import Resampling
from rasterio.errors import RasterioError
from rasterio.transform import Affine
from rasterio.vrt import WarpedVRT

from placeweave import sources
from placeweave.arrays import Flags, Floats, Integers
from placeweave.errors import InputError, suggestion
from placeweave.morphology.indicators import Indicator, Layer, raster_mean
from placeweave.morphology.lattice import Windows
from placeweave.morphology.unknowns import ratio
from placeweave.progress import log
from placeweave.project.morphology import IndicatorSettings, QuantitySettings
from placeweave.spatial.projection import Projection
from placeweave.workflows.morph.city import Resolve, in_metres, located, read_areas

SAMPLES_PER_SIDE = 12
"""A raster is resampled to this many pixels along a window's side."""
MAX_CATEGORIES = 2_000


@dataclass(frozen=True, eq=False)
class IndicatorReader:
    windows: Windows
    projection: Projection
    resolve: Resolve = Path

    def read(self, entries: Sequence[IndicatorSettings]) -> list[Indicator]:
        """One indicator for each name, with its first year as the one to learn from."""
        indicators = []
        for name in dict.fromkeys(entry.name for entry in entries):
            namesakes = (entry for entry in entries if entry.name == name)
            first, *rest = sorted(namesakes, key=lambda entry: entry.year or 0)
            values = self._values(first)
            later = {entry.year or 0: self._values(entry) for entry in rest}
            label = first.label or name
            indicators.append(Indicator(name, label, first.dimension, values, first.year, later))
        return indicators

    def _values(self, entry: IndicatorSettings) -> Floats:
        values = self._quantity(entry)
        if isinstance(per := entry.per, str):
            per = entry.model_copy(update={"value": per, "factor": 1, "offset": 0})
        if per:
            values = ratio(values, self._quantity(per))
        if not (known := int(np.isfinite(values).sum())):
            raise InputError(
                f'The indicator "{entry.name}" has no value in any window. Check that {entry.file} '
                "covers the same place as the footprints, and that its crs is right."
            )
        if entry.log:
            if np.nanmin(values) <= -1:
                raise InputError(
                    f'The indicator "{entry.name}" falls to {np.nanmin(values):g}, so it has no '
                    "logarithm. Leave out log."
                )
            values = np.log1p(values)
        log.info("%s: known in %s of %s windows.", entry.name, f"{known:,}", f"{len(values):,}")
        return values

    def _quantity(self, settings: QuantitySettings) -> Floats:
        values = self._raster(settings) if settings.is_raster else self._features(settings)
        if settings.extent:
            extent = shapely.union_all(read_areas(settings.extent, self.resolve, self.projection))
            values = np.where(self._centred_in(extent), values, np.nan)
        return values * settings.factor + settings.offset

    def _features(self, settings: QuantitySettings) -> Floats:
        table = located(settings, self.resolve, settings.value)
        shapes = in_metres(table.geometries, self.projection)
        layer, column = Layer(shapes, self.windows), settings.value or ""
        if settings.measure == "mean":
            return layer.mean(table.numbers(column).to_numpy())
        if settings.measure == "shannon":
            return layer.shannon(_categories(table, column))
        if settings.measure == "share":
            return layer.mean(_among(table, column, settings.among))

        totals = layer.sum(table.numbers(column).to_numpy()) if column else layer.count()
        if not settings.extent:
            # No features may mean none there or no data there. Only inside the hull is it zero.
            hull = shapely.convex_hull(shapely.multipoints(shapely.get_coordinates(shapes)))
            totals = np.where(self._centred_in(hull), totals, np.nan)
        return totals / (self.windows.area / 1e6) if settings.measure == "density" else totals

    def _centred_in(self, area: shapely.Geometry) -> Flags:
        inside: Flags = shapely.intersects_xy(area, self.windows.centres)
        return inside

    def _raster(self, settings: QuantitySettings) -> Floats:
        path, step = self.resolve(settings.file), self.windows.size / SAMPLES_PER_SIDE
        west, south, east, north = self.windows.bounds
        x, y = np.arange(west + step / 2, east, step), np.arange(north - step / 2, south, -step)
        try:
            with rasterio.open(path, driver="GTiff") as raster:
                if not (crs := settings.crs or raster.crs):
                    raise InputError(f'{path} has no coordinate system. Set crs, as "EPSG:4326".')
                if settings.band > raster.count:
                    raise InputError(f"{path} has no band {settings.band}, only {raster.count}.")
                with WarpedVRT(
                    raster,
                    src_crs=crs,
                    src_nodata=_no_data(raster, settings),
                    crs=self.projection.crs,
                    transform=Affine(step, 0, west, 0, -step, north),
                    width=len(x),
                    height=len(y),
                    resampling=Resampling.average,
                    dtype="float64",
                    nodata=np.nan,
                ) as warped:
                    pixels = warped.read(settings.band)
                pixels = (
                    pixels * raster.scales[settings.band - 1] + raster.offsets[settings.band - 1]
                )
        except (RasterioError, ValueError) as error:
            raise InputError(f"{path} cannot be read as a GeoTIFF: {error}") from error
        centres = np.stack(np.meshgrid(x, y), axis=-1).reshape(-1, 2)
        return raster_mean(self.windows, centres, pixels.ravel())


def _no_data(raster: rasterio.DatasetReader, settings: QuantitySettings) -> float | None:
    """The value that marks a pixel as unknown. Many files of floats use NaN without saying so."""
    if settings.nulls:
        return float(settings.nulls[0])
    undeclared = np.nan if np.dtype(raster.dtypes[0]).kind == "f" else None
    return undeclared if raster.nodata is None else float(raster.nodata)


def _categories(table: sources.Table, column: str) -> Integers:
    """A number for each row's category, and -1 where it has none."""
    cells = table.frame[table.column(column)]
    if cells.n_unique() > MAX_CATEGORIES:
        raise InputError(
            f"{table.where(column=column)} has {cells.n_unique():,} different values, and the "
            f"limit for a diversity is {MAX_CATEGORIES:,}. Name a column of categories."
        )
    return cells.rank("dense").cast(int).fill_null(-1).to_numpy()


def _among(table: sources.Table, column: str, wanted: Sequence[str]) -> Floats:
    cells = table.frame[table.column(column)]
    for category in wanted:
        if category not in cells:
            advice = suggestion(category, cells.drop_nulls().unique(maintain_order=True).head(30))
            raise InputError(f'{table.where(column=column)} never holds "{category}". {advice}')
    return cells.is_in(wanted).cast(float).to_numpy()
