"""Square windows that slide over the city."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from placeweave.arrays import Bounds, Flags, Floats, Integers
from placeweave.errors import InputError

MAX_WINDOWS = 16_000_000


@dataclass(frozen=True, eq=False)
class Windows:
    """Windows whose south-west corners lie at (column × stride, row × stride).

    The lattice starts at the origin of the coordinates, so a larger area keeps the same windows.
    """

    size: float
    stride: float
    columns: Integers
    rows: Integers

    @classmethod
    def over(cls, bounds: Bounds, *, size: float, stride: float) -> Self:
        """Every window that overlaps the bounds."""
        west, south, east, north = bounds
        across = range(int((west - size) // stride) + 1, int(-(-east // stride)))
        up = range(int((south - size) // stride) + 1, int(-(-north // stride)))
        if len(across) * len(up) > MAX_WINDOWS:
            raise InputError(
                f"An area of {(east - west) / 1000:,.1f} by {(north - south) / 1000:,.1f} km has "
                f"{len(across) * len(up):,} windows at a stride of {stride:g} m, and the limit is "
                f"{MAX_WINDOWS:,}. Use a longer stride or a smaller area."
            )
        columns, rows = np.meshgrid(np.array(across), np.array(up))
        return cls(size, stride, columns.ravel(), rows.ravel())

    def __len__(self) -> int:
        return len(self.rows)

    def __getitem__(self, chosen: slice | Integers | Flags) -> Self:
        return replace(self, columns=self.columns[chosen], rows=self.rows[chosen])

    @cached_property
    def corners(self) -> Floats:
        return np.column_stack([self.columns, self.rows]) * float(self.stride)

    @property
    def centres(self) -> Floats:
        return self.corners + self.size / 2

    @property
    def bounds(self) -> Bounds:
        return (*self.corners.min(0), *self.corners.max(0) + self.size)

    @property
    def area(self) -> float:
        """Of one window, in square metres."""
        return self.size**2

    @cached_property
    def places(self) -> tuple[Integers, Integers]:
        """Where each window stands in the array that `gridded` gives."""
        return self.rows - self.rows.min(), self.columns - self.columns.min()

    def among(self, others: Self) -> Flags:
        """Whether each window is also one of the others, on the same lattice."""
        return np.isin(self.columns + 1j * self.rows, others.columns + 1j * others.rows)

    def gridded(self, values: NDArray[Any], *, fill: float = 0) -> NDArray[Any]:
        """One value per window as a map, with south in the first row."""
        rows, columns = self.places
        grid = np.full((rows.max() + 1, columns.max() + 1), fill, dtype=values.dtype)
        grid[self.places] = values
        return grid

    def tiles(self, side: float) -> Integers:
        """For each window, the number of the square tile that holds its centre."""
        x, y = (self.centres // side).astype(np.int64).T
        return np.unique((y - y.min()) * (np.ptp(x) + 1) + x, return_inverse=True)[1]
