"""A user's rasters, points and polygons as indicators in windows."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import shapely

from placeweave import sources
from placeweave.arrays import Flags, Floats, Integers
from placeweave.errors import InputError, suggestion
from placeweave.morphology.indicators import Indicator, Layer
from placeweave.morphology.lattice import Windows
from placeweave.morphology.unknowns import ratio
from placeweave.progress import log
from placeweave.project.morphology import IndicatorSettings, QuantitySettings
from placeweave.spatial.projection import Projection
from placeweave.workflows.morph.city import Resolve, in_metres, located, read_areas
from placeweave.workflows.morph.rasters import read_raster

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
            label = f"ln(1 + {first.label or name})" if first.log else first.label or name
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
        if settings.is_raster:
            path = self.resolve(settings.file)
            values = read_raster(path, settings, self.windows, self.projection)
        else:
            values = self._features(settings)
        if settings.extent:
            extent = shapely.union_all(read_areas(settings.extent, self.resolve, self.projection))
            values = np.where(self._centred_in(extent), values, np.nan)
        return values * settings.factor + settings.offset

    def _features(self, settings: QuantitySettings) -> Floats:
        table = located(settings, self.resolve, settings.value)
        shapes = in_metres(table.geometries, self.projection)
        layer, column = Layer(shapes, self.windows), settings.value or ""
        if layer.weightless and settings.measure in ("mean", "shannon", "share"):
            log.warning(
                "%s: %s of %s rows are not polygons, so they have no weight in a %s.",
                *(table.name, f"{layer.weightless:,}", f"{len(table):,}", settings.measure),
            )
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
