"""Exact totals of points and polygons in all windows at once.

The edges of the windows cut the city into cells. Each feature is placed in the cells once, and a
window adds up its cells, so overlapping windows share all of the geometric work.
"""

from collections.abc import Callable

import numpy as np
import shapely

from placeweave.arrays import Flags, Floats, Geometries, Integers
from placeweave.morphology.lattice import Windows

Total = Callable[[Floats | Flags | float], Floats]
"""Takes a weight for each feature, or one for all, and gives the total in each window."""

NEGLIGIBLE_AREA = 1e-3


class Overlay:
    def __init__(self, windows: Windows) -> None:
        self._places = windows.places
        self._ys, self._row_spans = _lines(windows, windows.rows)
        self._xs, self._column_spans = _lines(windows, windows.columns)

    def points(self, coordinates: Floats) -> Total:
        """Totals of the weights of points. A window has its south and west edges."""
        cells = self._cells(coordinates)
        return lambda weights: self._per_window(
            self._per_cell(cells, np.broadcast_to(weights, len(cells)))
        )

    def polygons(self, polygons: Geometries) -> Total:
        """Totals of each polygon's weight times the area that it has in the window.

        By Green's theorem an area is the sum of the signed strips below the edges of its rings.
        """
        parts, part_owners = shapely.get_parts(shapely.orient_polygons(polygons), return_index=True)
        rings, ring_parts = shapely.get_rings(parts, return_index=True)
        corners, ring = shapely.get_coordinates(rings, return_index=True)
        joined = ring[:-1] == ring[1:]
        starts, ends = corners[:-1][joined], corners[1:][joined]
        owners = part_owners[ring_parts[ring[1:][joined]]]
        for axis, lines in enumerate((self._xs, self._ys)):
            starts, ends, edges = _cut(starts, ends, lines, axis)
            owners = owners[edges]

        middles, widths = (starts + ends) / 2, starts[:, 0] - ends[:, 0]
        cells = self._cells(middles)
        above_floor = middles[:, 1] - self._ys[cells // (len(self._xs) + 1) - 1]
        cell_heights = np.diff(self._ys)[:, None]

        def total(weights: Floats | Flags | float) -> Floats:
            strips = widths * np.broadcast_to(weights, len(polygons))[owners]
            areas = self._per_cell(cells, strips * above_floor)
            from_above = np.cumsum(self._per_cell(cells, strips)[::-1], axis=0)[::-1]
            areas[1:-1] += from_above[2:] * cell_heights
            return self._per_window(areas)

        return total

    def touches(self, polygons: Geometries) -> Flags:
        """Whether each window has any area of these polygons."""
        return self.polygons(polygons)(1.0) > NEGLIGIBLE_AREA

    def white_noise(self, random: np.random.Generator) -> Floats:
        """Independent random numbers on the ground, totalled in each window as point data is."""
        areas = np.pad(np.outer(np.diff(self._ys), np.diff(self._xs)), 1)
        return self._per_window(random.standard_normal(areas.shape) * np.sqrt(areas))

    def _cells(self, coordinates: Floats) -> Integers:
        """Flat indexes into the cells, of which the outermost take all that lies outside."""
        columns = np.searchsorted(self._xs, coordinates[:, 0], side="right")
        rows = np.searchsorted(self._ys, coordinates[:, 1], side="right")
        return rows * (len(self._xs) + 1) + columns

    def _per_cell(self, cells: Integers, weights: Floats) -> Floats:
        rows, columns = len(self._ys) + 1, len(self._xs) + 1
        sums = np.bincount(cells, weights, minlength=rows * columns)
        return sums.astype(float, copy=False).reshape(rows, columns)

    def _per_window(self, cells: Floats) -> Floats:
        strips = np.add.reduceat(cells, self._row_spans, axis=0)[::2]
        return np.add.reduceat(strips, self._column_spans, axis=1)[:, ::2][self._places]


def _lines(windows: Windows, steps: Integers) -> tuple[Floats, Integers]:
    """The windows' edges along one axis, and each step's first cell and end cell, interleaved."""
    starts = np.arange(steps.min(), steps.max() + 1) * float(windows.stride)
    edges = np.column_stack([starts, starts + windows.size]).ravel()
    lines, spans = np.unique(edges, return_inverse=True)
    return lines, spans + 1


def _cut(starts: Floats, ends: Floats, lines: Floats, axis: int) -> tuple[Floats, Floats, Integers]:
    """Segments cut where they cross the lines, and the segment that each piece comes from."""
    a, b = starts[:, axis], ends[:, axis]
    first = np.searchsorted(lines, np.minimum(a, b), side="right")
    crossings = np.maximum(np.searchsorted(lines, np.maximum(a, b)) - first, 0)
    segments = np.repeat(np.arange(len(a)), crossings + 1)
    number = np.arange(len(segments)) - np.searchsorted(segments, segments)

    inner = np.flatnonzero(number)
    cut = segments[inner]
    line = first[cut] + np.where(a[cut] < b[cut], number[inner] - 1, crossings[cut] - number[inner])
    along = (lines[line] - a[cut]) / (b[cut] - a[cut])
    piece_starts, piece_ends = starts[segments], ends[segments]
    crossing = starts[cut] + along[:, None] * (ends[cut] - starts[cut])
    piece_starts[inner] = piece_ends[inner - 1] = crossing
    return piece_starts, piece_ends, segments
