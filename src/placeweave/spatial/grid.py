"""A square grid on a projected plane. Each cell is one integer that packs its column and row."""

from dataclasses import dataclass

import numpy as np
import shapely
from numpy.typing import NDArray

from placeweave.arrays import Geometries
from placeweave.errors import InputError
from placeweave.spatial.joins import Pairs, check_pairs

Codes = NDArray[np.int64]

MAX_CELLS = 2_000_000

_ROWS = 1 << 32


def pack(columns: NDArray[np.int64], rows: NDArray[np.int64]) -> Codes:
    return columns * _ROWS + rows


def unpack(cells: Codes) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    columns = (cells + _ROWS // 2) // _ROWS
    return columns, cells - columns * _ROWS


@dataclass(frozen=True)
class Grid:
    size: int

    def squares(self, cells: Codes) -> Geometries:
        x, y = (index * float(self.size) for index in unpack(cells))
        return np.asarray(shapely.box(x, y, x + self.size, y + self.size))

    def cover(self, shapes: Geometries) -> Pairs:
        """The position of each shape beside each cell that it meets. A point has one cell."""
        if not (shapely.get_num_geometries(shapes) > 1).any():
            return self._cover_boxes(shapes)
        # A river's source and mouth may be one shape, with a whole country in its box.
        parts, owners = shapely.get_parts(shapes, return_index=True)
        at, cells = self._cover_boxes(parts)
        pairs = np.unique(np.column_stack([owners[at], cells]), axis=0)
        return pairs[:, 0], pairs[:, 1]

    def _cover_boxes(self, shapes: Geometries) -> Pairs:
        present = np.flatnonzero(np.isfinite(bounds := shapely.bounds(shapes)).all(axis=1))
        west, south, east, north = (bounds[present] // self.size).astype(np.int64).T
        widths, heights = east - west + 1, north - south + 1
        spans = widths * heights
        if (total := spans[spans > 1].sum(dtype=float)) > MAX_CELLS:
            raise InputError(
                f"The area or its places span {total:,.0f} cells of {self.size} m, and the limit "
                f"is {MAX_CELLS:,}. Set a smaller [area], or a larger size under [regions]."
            )
        owner = np.repeat(np.arange(len(present)), spans)
        step = np.arange(len(owner)) - np.repeat(np.cumsum(spans) - spans, spans)
        cells = pack(west[owner] + step % widths[owner], south[owner] + step // widths[owner])

        meets = spans[owner] == 1
        shapely.prepare(shapes[present[spans > 1]])
        meets[~meets] = shapely.intersects(
            shapes[present[owner[~meets]]], self.squares(cells[~meets])
        )
        return present[owner[meets]], cells[meets]

    def borders(self, cells: Codes) -> Pairs:
        """Positions of the sorted cells that share an edge or a corner, in both directions."""
        return self.near(cells, self.size * 1.5)

    def near(self, cells: Codes, distance: float) -> Pairs:
        """Positions of the sorted cells whose centres are within a distance, in both directions."""
        reach = distance / self.size
        check_pairs(max(len(cells), 1) * np.pi * reach**2, distance)
        steps = np.arange(-int(reach), int(reach) + 1)
        across, up = (axis.ravel() for axis in np.meshgrid(steps, steps))
        within = (across**2 + up**2) * self.size**2 <= distance**2
        offsets = pack(across[within], up[within])

        firsts, seconds = [np.empty(0, np.intp)], [np.empty(0, np.intp)]
        for offset in offsets[offsets != 0]:
            found = np.searchsorted(cells, cells + offset) % max(len(cells), 1)
            firsts.append(exists := np.flatnonzero(cells[found] == cells + offset))
            seconds.append(found[exists])
        return np.concatenate(firsts), np.concatenate(seconds)
