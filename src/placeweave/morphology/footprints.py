"""Building footprints with their floors, and what overlapping footprints mean."""

import hashlib
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
import shapely
from numpy.typing import NDArray
from scipy.spatial import KDTree

from placeweave.arrays import Bounds, Flags, Floats, Geometries, Integers

NEIGHBOURS_FOR_FLOORS = 7


@dataclass(frozen=True, eq=False)
class Footprints:
    """Valid polygons in metres. They may overlap, as a tower does its podium."""

    shapes: Geometries
    floors: Floats
    gaps: Geometries = field(default_factory=lambda: np.empty(0, dtype=object))
    """Polygons in which the footprints are known to be missing."""

    def __len__(self) -> int:
        return len(self.shapes)

    def __getitem__(self, chosen: Integers | Flags) -> Self:
        return replace(self, shapes=self.shapes[chosen], floors=self.floors[chosen])

    @property
    def bounds(self) -> Bounds:
        west, south, east, north = shapely.total_bounds(self.shapes)
        return west, south, east, north

    @cached_property
    def tree(self) -> shapely.STRtree:
        return shapely.STRtree(self.shapes)

    def near(self, bounds: Bounds) -> Self:
        """The footprints whose boxes meet the bounds."""
        return self[np.sort(self.tree.query(shapely.box(*bounds)))]

    @cached_property
    def digest(self) -> str:
        outlines = b"".join(shapely.to_wkb(self.shapes))
        return hashlib.sha256(outlines + self.floors.astype(float).tobytes()).hexdigest()

    @cached_property
    def roofs(self) -> Self:
        """The city from above, with no overlap: of two footprints, the taller hides the other."""
        lower, higher = self._overlaps(self.floors)
        shapes = self.shapes.copy()
        # Each round takes one more neighbour away from every footprint that still has one.
        rounds = np.arange(len(lower)) - np.searchsorted(lower, lower)
        for number in range(rounds.max(initial=-1) + 1):
            hidden, hiding = lower[rounds == number], higher[rounds == number]
            shapes[hidden] = shapely.difference(shapes[hidden], self.shapes[hiding])
        return replace(self, shapes=shapes)[~shapely.is_empty(shapes)]

    @cached_property
    def buildings(self) -> Self:
        """Whole buildings, each as tall as its tallest part.

        A footprint that lies mostly inside a larger one is a part of it.
        """
        areas = shapely.area(self.shapes)
        smaller, larger = self._overlaps(areas)
        shared = shapely.area(shapely.intersection(self.shapes[smaller], self.shapes[larger]))
        inside = shared > areas[smaller] / 2
        floors = self.floors.copy()
        np.maximum.at(floors, larger[inside], self.floors[smaller[inside]])
        return replace(self, floors=floors)[np.setdiff1d(np.arange(len(self)), smaller[inside])]

    def _overlaps(self, measure: Floats) -> tuple[Integers, Integers]:
        """The pairs that share area, as (lesser, greater) by a measure, sorted by the lesser."""
        a, b = self._overlapping_pairs
        lesser, greater = np.where(measure[a] <= measure[b], (a, b), (b, a))
        order = np.argsort(lesser, kind="stable")
        return lesser[order], greater[order]

    @cached_property
    def _overlapping_pairs(self) -> Integers:
        pairs: Integers = self.tree.query(self.shapes)
        pairs = pairs[:, pairs[0] < pairs[1]]
        return pairs[:, shapely.relate_pattern(*self.shapes[pairs], "2********")]

    def as_arrays(self) -> dict[str, NDArray[Any]]:
        """Plain arrays for a safetensors file, which `from_arrays` reads."""
        outlines = shapely.to_wkb(shapely.geometrycollections([*self.shapes, *self.gaps]))
        return {"outlines": np.frombuffer(outlines, np.uint8), "floors": self.floors}

    @classmethod
    def from_arrays(cls, arrays: dict[str, NDArray[Any]]) -> Self:
        outlines = shapely.get_parts(shapely.from_wkb(arrays["outlines"].tobytes()))
        floors = arrays["floors"]
        return cls(outlines[: len(floors)], floors, outlines[len(floors) :])


def centroids(shapes: Geometries) -> Floats:
    """To a micrometre, so that the order of corners moves none across a window's edge."""
    coordinates: Floats = shapely.get_coordinates(shapely.centroid(shapes)).round(6)
    return coordinates


def completed_floors(shapes: Geometries, floors: Floats) -> Floats:
    """Whole floors, at least one. A NaN becomes the median of the nearest known footprints."""
    known = ~np.isnan(floors)
    floors = floors.copy()
    if not known.all():
        points = centroids(shapes)
        ranks = range(1, min(NEIGHBOURS_FOR_FLOORS, known.sum()) + 1)
        nearest = KDTree(points[known]).query(points[~known], k=list(ranks))[1]
        floors[~known] = np.median(floors[known][nearest], axis=1)
    whole: Floats = np.floor(floors + 0.5).clip(min=1)
    return whole
