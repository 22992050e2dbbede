"""Hand-crafted metrics of form: statistical, individual and configurational, in 2D and 3D.

The three kinds are the paper's; the list is this project's own. Metrics of built area use the
roofs, cut at the window's edge. The others use the whole buildings whose centroids lie in the
window, and are NaN if there is none. In the formulas, W is the window's area, and a, p and f are
an area, a perimeter and a number of floors.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import shapely
from scipy.spatial import KDTree

from placeweave.arrays import Flags, Floats, Geometries
from placeweave.morphology.footprints import Footprints, centroids
from placeweave.morphology.lattice import Windows
from placeweave.morphology.overlay import NEGLIGIBLE_AREA, Overlay
from placeweave.morphology.unknowns import ratio
from placeweave.project.morphology import METRES_PER_FLOOR

HIGH_RISE_FLOORS = 10
ATTACHED_METRES = 0.5
WIDEST_GAP_METRES = 100.0


class Fabric:
    """What the metrics share: measures of each building, and their totals in each window."""

    def __init__(self, footprints: Footprints, windows: Windows) -> None:
        overlay, roofs, buildings = Overlay(windows), footprints.roofs, footprints.buildings
        self.windows = windows
        self.shapes, self.floors = buildings.shapes, buildings.floors
        self.heights = METRES_PER_FLOOR * self.floors
        self.areas: Floats = shapely.area(self.shapes)
        self.perimeters: Floats = shapely.length(self.shapes)
        self.centroids = centroids(self.shapes)
        self.total = overlay.points(self.centroids)
        self.count = self.total(1.0)

        self.roof_floors = roofs.floors
        self.roof_total = overlay.polygons(roofs.shapes)
        built = self.roof_total(1.0)
        self.built = np.where(built > NEGLIGIBLE_AREA, built, 0)

    def mean(self, values: Floats | Flags) -> Floats:
        return ratio(self.total(values), self.count)

    def roof_mean(self, values: Floats | Flags) -> Floats:
        return ratio(self.roof_total(values), self.built)

    @cached_property
    def hulls(self) -> Geometries:
        hulls: Geometries = shapely.convex_hull(self.shapes)
        return hulls

    @cached_property
    def sides(self) -> Floats:
        """Two adjacent sides of each smallest enclosing rectangle, as complex numbers."""
        corners = shapely.get_coordinates(shapely.oriented_envelope(self.shapes)) @ [1, 1j]
        sides: Floats = np.diff(corners.reshape(-1, 5)[:, :3])
        return sides

    @cached_property
    def gaps(self) -> Floats:
        tree, gaps = shapely.STRtree(self.shapes), np.full(len(self.shapes), WIDEST_GAP_METRES)
        # Finding what touches is much cheaper than finding what is nearest.
        first, second = tree.query(self.shapes, "intersects")
        gaps[first[first != second]] = 0
        apart = np.flatnonzero(gaps)
        (found, _), distances = tree.query_nearest(
            self.shapes[apart], WIDEST_GAP_METRES, return_distance=True, exclusive=True
        )
        gaps[apart[found]] = distances
        return gaps


def _deviation(mean: Callable[[Floats], Floats], values: Floats) -> Floats:
    return np.sqrt(np.maximum(mean(values**2) - mean(values) ** 2, 0))


def coverage_ratio(fabric: Fabric) -> Floats:
    """Σa / W, over roofs."""
    return fabric.built / fabric.windows.area


def building_density(fabric: Fabric) -> Floats:
    """Buildings per hectare."""
    return fabric.count / (fabric.windows.area / 10_000)


def floor_area_ratio(fabric: Fabric) -> Floats:
    """Σaf / W, over roofs."""
    return fabric.roof_total(fabric.roof_floors) / fabric.windows.area


def open_space_ratio(fabric: Fabric) -> Floats:
    """(W − Σa) / Σaf, over roofs: open ground for each square metre of floor."""
    return ratio(fabric.windows.area - fabric.built, fabric.built * mean_floors(fabric))


def mean_floors(fabric: Fabric) -> Floats:
    """Σaf / Σa, over roofs."""
    return fabric.roof_mean(fabric.roof_floors)


def floor_deviation(fabric: Fabric) -> Floats:
    """The standard deviation of f, over roofs weighted by area."""
    return _deviation(fabric.roof_mean, fabric.roof_floors)


def high_rise_share(fabric: Fabric) -> Floats:
    """The share of roof area that has ten floors or more."""
    return np.clip(fabric.roof_mean(fabric.roof_floors >= HIGH_RISE_FLOORS), 0, 1)


def mean_footprint_area(fabric: Fabric) -> Floats:
    """The mean of a, in square metres."""
    return fabric.mean(fabric.areas)


def footprint_area_variation(fabric: Fabric) -> Floats:
    """The standard deviation of a over its mean."""
    return _deviation(fabric.mean, fabric.areas) / mean_footprint_area(fabric)


def square_compactness(fabric: Fabric) -> Floats:
    """The mean of (4√a / p)², which is 1 for a square."""
    return fabric.mean(16 * fabric.areas / fabric.perimeters**2)


def convexity(fabric: Fabric) -> Floats:
    """The mean of a over the area of the convex hull."""
    return fabric.mean(fabric.areas / shapely.area(fabric.hulls))


def elongation(fabric: Fabric) -> Floats:
    """The mean of the short side over the long side of the smallest enclosing rectangle."""
    lengths = np.abs(fabric.sides)
    return fabric.mean(lengths.min(1) / lengths.max(1))


def mean_volume(fabric: Fabric) -> Floats:
    """The mean of ah, in cubic metres, where the height h is 3 m for each floor."""
    return fabric.mean(fabric.areas * fabric.heights)


def slenderness(fabric: Fabric) -> Floats:
    """The mean of h / √a."""
    return fabric.mean(fabric.heights / np.sqrt(fabric.areas))


def form_factor(fabric: Fabric) -> Floats:
    """The mean of (ph + a) / (ah)^⅔: walls and roof, against the volume that they enclose."""
    surfaces = fabric.perimeters * fabric.heights + fabric.areas
    return fabric.mean(surfaces / (fabric.areas * fabric.heights) ** (2 / 3))


def mean_gap(fabric: Fabric) -> Floats:
    """The mean distance to the nearest other building, in metres, counting at most 100."""
    return fabric.mean(fabric.gaps)


def attached_share(fabric: Fabric) -> Floats:
    """The share of buildings within half a metre of another."""
    return fabric.mean(fabric.gaps < ATTACHED_METRES)


def orientation_order(fabric: Fabric) -> Floats:
    """|mean of exp(4iθ)| for the rectangles' bearings θ: 1 on one grid, near 0 on none."""
    turns = 4 * np.angle(fabric.sides[:, 0])
    return np.hypot(fabric.mean(np.cos(turns)), fabric.mean(np.sin(turns)))


def dispersion(fabric: Fabric) -> Floats:
    """The standard distance of the centroids, over the window's side. An even spread gives 0.41."""
    x, y = (fabric.centroids - fabric.windows.corners[0]).T
    return np.hypot(_deviation(fabric.mean, x), _deviation(fabric.mean, y)) / fabric.windows.size


def floor_contrast(fabric: Fabric) -> Floats:
    """The mean difference in f from the building with the nearest centroid."""
    rank = min(2, len(fabric.floors))
    nearest = KDTree(fabric.centroids).query(fabric.centroids, k=[rank])[1][:, 0]
    return fabric.mean(np.abs(fabric.floors - fabric.floors[nearest]))


def frontal_area_index(fabric: Fabric) -> Floats:
    """Σwh / W, where w is the width averaged over all bearings: the hull's perimeter over π."""
    return fabric.total(shapely.length(fabric.hulls) / np.pi * fabric.heights) / fabric.windows.area


def mass_offset(fabric: Fabric) -> Floats:
    """How far the centroids' mean, weighted by af, lies from the window's centre, over its side."""
    masses = fabric.areas * fabric.floors
    centre = [ratio(fabric.total(masses * x), fabric.total(masses)) for x in fabric.centroids.T]
    offsets: Floats = np.linalg.norm(np.column_stack(centre) - fabric.windows.centres, axis=1)
    return offsets / fabric.windows.size


@dataclass(frozen=True)
class Metric:
    function: Callable[[Fabric], Floats]
    kind: str

    @property
    def name(self) -> str:
        return self.function.__name__


_KINDS = {
    "statistical, 2D": (coverage_ratio, building_density),
    "statistical, 3D": (
        floor_area_ratio,
        open_space_ratio,
        mean_floors,
        floor_deviation,
        high_rise_share,
    ),
    "individual, 2D": (
        mean_footprint_area,
        footprint_area_variation,
        square_compactness,
        convexity,
        elongation,
    ),
    "individual, 3D": (mean_volume, slenderness, form_factor),
    "configurational, 2D": (mean_gap, attached_share, orientation_order, dispersion),
    "configurational, 3D": (floor_contrast, frontal_area_index, mass_offset),
}
METRICS = tuple(Metric(function, kind) for kind, group in _KINDS.items() for function in group)
NAMES = tuple(metric.name for metric in METRICS)


def measure(footprints: Footprints, windows: Windows) -> Floats:
    """A row for each window, and a column for each of `METRICS`."""
    fabric = Fabric(footprints, windows)
    return np.column_stack([metric.function(fabric) for metric in METRICS])
