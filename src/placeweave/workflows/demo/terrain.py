"""The hidden structure of the synthetic city, from which every synthetic table is drawn."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import polars as pl
import shapely
from numpy.typing import NDArray
from scipy.ndimage import gaussian_filter

from placeweave.arrays import Floats, Integers
from placeweave.spatial.projection import Projection

CRS = "EPSG:32649"
CELL = 100
PAPER_CELLS = 22_664

# The old city's south-west corner in metres, and its size in cells.
_WEST, _SOUTH, _COLUMNS, _ROWS = 728_400, 2_556_400, 68, 49
_RIVER = [
    (113.2280, 23.1030),
    (113.2400, 23.1064),
    (113.2500, 23.1088),
    (113.2628, 23.1150),
    (113.2720, 23.1156),
    (113.2820, 23.1135),
    (113.2990, 23.1100),
]
_RIVER_HALF_WIDTH = 80
# Where the old city is busiest, so that the map has a familiar shape.
_CENTRES = [
    (113.2640, 23.1245),
    (113.2425, 23.1172),
    (113.2480, 23.1125),
    (113.2790, 23.1280),
    (113.2800, 23.1400),
    (113.2660, 23.1040),
]
_CELLS_PER_CENTRE = 550


def projected(geometry: shapely.Geometry) -> shapely.Geometry:
    return Projection.named(CRS).to_metres(np.array([geometry]))[0]


@dataclass(frozen=True)
class Terrain:
    """A grid of cells, counted row by row from the south-west. The last row may be short."""

    west: int
    south: int
    columns: int
    size: int
    random: np.random.Generator
    centres: Floats
    """The middle of each business area, in metres."""
    land: NDArray[np.bool_]
    bustle: Floats
    """How busy each cell is: about 1 at a centre, and 0 on the river."""
    wealth: Floats
    """With mean 0 and deviation 1."""
    age: Floats
    """How old the fabric is, on about the same scale. It is oldest in the historic districts."""

    @classmethod
    def of(cls, scale: float | None, seed: int, districts: Sequence[str]) -> Self:
        """The demo's grid, or one with `scale` times the paper's cells. Districts are in WKT."""
        size = round(PAPER_CELLS * scale) if scale else _COLUMNS * _ROWS
        columns = round(math.sqrt(size * _COLUMNS / _ROWS))
        rows = math.ceil(size / columns)
        west = _WEST - (columns - _COLUMNS) // 2 * CELL
        south = _SOUTH - (rows - _ROWS) // 2 * CELL
        random = np.random.default_rng(seed)

        row, column = np.divmod(np.arange(size), columns)
        cells = shapely.points(west + (column + 0.5) * CELL, south + (row + 0.5) * CELL)
        land = shapely.distance(cells, projected(shapely.LineString(_RIVER))) > _RIVER_HALF_WIDTH
        further = random.choice(cells[land], size // _CELLS_PER_CENTRE - len(_CENTRES))
        centres = np.append(shapely.get_parts(projected(shapely.MultiPoint(_CENTRES))), further)
        _, metres = shapely.STRtree(centres).query_nearest(
            cells, return_distance=True, all_matches=False
        )
        texture, wealth, age = (_smooth(random, size, columns, reach) for reach in (2, 6, 3))
        bustle = (0.12 + np.exp(-metres / 350)) * np.exp(0.45 * texture) * land
        old = projected(shapely.union_all(shapely.from_wkt(districts)))
        age = 0.8 * age + 1.8 * np.exp(-shapely.distance(cells, old) / 150) - 0.4
        xy = shapely.get_coordinates(centres)
        return cls(west, south, columns, size, random, xy, land, bustle, wealth, age)

    def field(self, reach: float) -> Floats:
        """A new value for each cell, alike over about so many cells, with deviation 1."""
        return _smooth(self.random, self.size, self.columns, reach)

    def draw(self, weights: Floats, count: int) -> Integers:
        """Cells on land, each as often as its weight makes likely."""
        return self.random.choice(
            self.size, count, p=weights * self.land / weights[self.land].sum()
        )

    def choose(self, logits: Floats) -> Integers:
        """For each row of logits, a column drawn from their softmax."""
        return np.asarray(np.argmax(logits + self.random.gumbel(size=logits.shape), axis=1))

    def shifted(self, cells: Integers, reach: float) -> Integers:
        """For each cell, another at a normally distributed offset, kept inside the grid."""
        row, column = np.divmod(cells, self.columns)
        north, east = self.random.normal(0, reach, (2, len(cells))).round().astype(np.int64)
        row = np.clip(row + north, 0, self.size // self.columns - 1)
        return np.asarray(row * self.columns + np.clip(column + east, 0, self.columns - 1))

    def corners(self, cells: Integers) -> tuple[Integers, Integers]:
        """The south-west corner of each cell, in metres."""
        row, column = np.divmod(cells, self.columns)
        return self.west + column * CELL, self.south + row * CELL

    def points(self, cells: Integers, *, scattered: bool = False) -> pl.DataFrame:
        """`x` and `y` at the middle of each cell, or anywhere inside it."""
        x, y = self.corners(cells)
        east, north = self.random.integers(3, 98, (2, len(cells))) if scattered else (50, 50)
        return pl.DataFrame({"x": x + east, "y": y + north})

    def outline(self) -> shapely.Geometry:
        """A polygon that meets these cells and no others."""
        rows, rest = divmod(self.size, self.columns)
        west, south, top = self.west, self.south, self.south + rows * CELL
        whole = shapely.box(west, south, west + self.columns * CELL, top)
        short = shapely.box(west, south, west + (rest or 1) * CELL, top + CELL * bool(rest))
        return whole.union(short).buffer(-1, join_style="mitre")


def boxes(west: str, south: str, east: str, north: str) -> pl.Expr:
    """Rectangles in well-known text, from four columns."""
    ring = (west, south, east, south, east, north, west, north, west, south)
    return pl.format("POLYGON(({} {}, {} {}, {} {}, {} {}, {} {}))", *ring)


def _smooth(random: np.random.Generator, size: int, columns: int, reach: float) -> Floats:
    noise = random.normal(size=(math.ceil(size / columns), columns))
    values = gaussian_filter(noise, reach).ravel()[:size]
    return np.asarray((values - values.mean()) / values.std())
