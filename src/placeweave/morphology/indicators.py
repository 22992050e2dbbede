"""Indicators in windows, from points and polygons. What is not known is NaN, never zero."""

from dataclasses import dataclass, field

import numpy as np
import shapely
from scipy.special import entr

from placeweave.arrays import Flags, Floats, Geometries, Integers
from placeweave.morphology.lattice import Windows
from placeweave.morphology.overlay import NEGLIGIBLE_AREA, Overlay
from placeweave.morphology.unknowns import ratio
from placeweave.project.morphology import NOISE

LEAST_COVER = 0.5
"""The share of a window for which polygons or pixels must have values."""


@dataclass(frozen=True, eq=False)
class Indicator:
    name: str
    label: str
    dimension: str
    values: Floats
    """One for each window."""
    year: int | None = None
    later: dict[int, Floats] = field(default_factory=dict)
    """The values of other years, against which the models are scored without being refitted."""


class Layer:
    """Features laid over the windows. Polygons count by their area, anything else as one point."""

    def __init__(self, geometries: Geometries, windows: Windows) -> None:
        self._windows = windows
        overlay = Overlay(windows)
        self.is_areal = bool(np.all(shapely.get_dimensions(geometries) == 2))
        if self.is_areal:
            self._total = overlay.polygons(geometries)
            self._sizes: Floats = shapely.area(geometries)
        else:
            points = shapely.get_coordinates(shapely.point_on_surface(geometries))
            self._total = overlay.points(points)
            self._sizes = np.ones(len(geometries))

    def count(self) -> Floats:
        """The number of features. A polygon counts by the share of it that lies in the window."""
        counts = self._total(1 / self._sizes)
        return np.where(self._amount(self._sizes > 0) > 0, counts, 0)

    def sum(self, values: Floats) -> Floats:
        """Σv, with a polygon's value spread evenly over it. One unknown value masks the window."""
        unknown = np.isnan(values)
        sums = self._total(np.nan_to_num(values) / self._sizes)
        return np.where(self._covered(~unknown) & (self._amount(unknown) == 0), sums, np.nan)

    def mean(self, values: Floats) -> Floats:
        """The mean of the known values, with polygons weighted by their area in the window."""
        known = ~np.isnan(values)
        means = ratio(self._total(np.nan_to_num(values)), self._amount(known))
        return np.where(self._covered(known), means, np.nan)

    def shannon(self, categories: Integers) -> Floats:
        """−Σ p ln p, over the shares p of the categories. A negative category is unknown."""
        known = categories >= 0
        whole = self._amount(known)
        diversity = np.where(self._covered(known) & (whole > 0), 0.0, np.nan)
        for category in np.unique(categories[known]):
            diversity += entr(ratio(self._amount(categories == category), whole))
        return diversity

    def _amount(self, chosen: Flags) -> Floats:
        """The number of the chosen points, or the area of the chosen polygons."""
        amounts = self._total(chosen)
        return np.where(amounts > NEGLIGIBLE_AREA, amounts, 0)

    def _covered(self, known: Flags) -> Flags:
        least = LEAST_COVER * self._windows.area - NEGLIGIBLE_AREA if self.is_areal else 0
        return self._amount(known) >= least


def raster_mean(windows: Windows, centres: Floats, values: Floats) -> Floats:
    """The mean of the known pixels, from their centres and values."""
    total = Overlay(windows).points(centres)
    known = total(~np.isnan(values))
    means = ratio(total(np.nan_to_num(values)), known)
    return np.where(known >= LEAST_COVER * total(1.0), means, np.nan)


def noise(windows: Windows, seed: int) -> Indicator:
    """A target that nothing can truly predict. A score above zero shows that a split leaks."""
    values = Overlay(windows).white_noise(np.random.default_rng(seed)) / windows.size
    return Indicator(NOISE, "Noise (control)", "control", values)
