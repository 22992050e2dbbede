"""Indicators in windows, from points and polygons. What is not known is NaN, never zero."""

from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np
import shapely
from scipy.special import entr

from placeweave.arrays import Flags, Floats, Geometries, Integers
from placeweave.morphology.lattice import Windows
from placeweave.morphology.overlay import NEGLIGIBLE_AREA, Overlay, Total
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
    """Features laid over the windows: by area if most are polygons, or else each as one point.

    A point or line among polygons is counted and summed, and has no weight in a mean.
    """

    def __init__(self, geometries: Geometries, windows: Windows) -> None:
        self._windows = windows
        overlay, areas = Overlay(windows), shapely.area(geometries)
        self.is_areal = bool(np.mean(areas > 0) > 0.5)
        self._spread = (areas > 0) & self.is_areal
        self._sizes: Floats = np.where(self._spread, areas, 1)
        middles = shapely.point_on_surface(geometries[~self._spread])
        points, found = shapely.get_coordinates(middles, return_index=True)
        self._at_points = _among(overlay.points(points), np.flatnonzero(~self._spread)[found])
        self._by_area = _among(overlay.polygons(geometries[self._spread]), self._spread)

    @property
    def weightless(self) -> int:
        """How many features are points or lines among polygons."""
        return int(np.sum(~self._spread)) if self.is_areal else 0

    def count(self) -> Floats:
        """The number of features. A polygon counts by the share of it that lies in the window."""
        counts = np.where(self._amount(self._spread) > 0, self._by_area(1 / self._sizes), 0)
        return counts + self._at_points(~self._spread)

    def sum(self, values: Floats) -> Floats:
        """Σv, with a polygon's value spread evenly over it. One unknown value masks the window."""
        unknown, known = np.isnan(values), np.nan_to_num(values)
        sums = self._by_area(known / self._sizes) + self._at_points(known)
        masked = self._amount(unknown) + self._at_points(unknown) > 0
        return np.where(self._covered(~unknown) & ~masked, sums, np.nan)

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

    def _total(self, weights: Floats | Flags) -> Floats:
        return self._by_area(weights) if self.is_areal else self._at_points(weights)

    def _amount(self, chosen: Flags) -> Floats:
        """The number of the chosen points, or the area of the chosen polygons."""
        amounts = self._total(chosen)
        return np.where(amounts > NEGLIGIBLE_AREA, amounts, 0)

    def _covered(self, known: Flags) -> Flags:
        least = LEAST_COVER * self._windows.area - NEGLIGIBLE_AREA if self.is_areal else 0
        return self._amount(known) >= least


def _among(total: Total, chosen: Flags | Integers) -> Callable[[Floats | Flags], Floats]:
    """A total of some features, which takes the weights of all."""
    return lambda weights: total(weights[chosen])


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
