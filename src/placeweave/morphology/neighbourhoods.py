"""De-averaging: each window as its deviation from the mean of a square around it."""

from collections.abc import Iterator

import numpy as np

from placeweave.arrays import Flags, Floats, Integers
from placeweave.morphology.lattice import Windows
from placeweave.morphology.unknowns import ratio

LEAST_KNOWN = 0.25
"""The share of a neighbourhood's windows that must have a value for their mean to count."""


class Neighbourhoods:
    """For each window, the windows whose centres lie in the square of side `scale` around its own.

    The window itself is one of them. The cost for a window is the same at every scale.
    """

    def __init__(self, windows: Windows, scale: float) -> None:
        self._windows = windows
        self._reach = int(scale / 2 // windows.stride)
        self._counts = self._sums(np.ones((len(windows), 1)))

    @property
    def fullness(self) -> Floats:
        """The share of each neighbourhood's places at which there is a window."""
        return self._counts[:, 0] / (2 * self._reach + 1) ** 2

    def deviations(self, table: Floats) -> Floats:
        """Each column less its neighbourhood mean, which is taken over the values not NaN."""
        known = self._sums(np.isfinite(table).astype(float))
        means = ratio(self._sums(np.nan_to_num(table)), known)
        # What rounding leaves of a constant must not pass for variation.
        deviations = np.where(np.isclose(table, means, rtol=1e-9, atol=0), 0, table - means)
        return np.where((known > 1) & (known >= LEAST_KNOWN * self._counts), deviations, np.nan)

    def latent_deviations(self, latents: Floats, chosen: Integers, out: Floats) -> Floats:
        """Fill `out` with the deviations of the chosen windows. Both arrays may lie on disk."""
        flat = latents.reshape(len(latents), -1)
        positions = np.full(len(latents), -1)
        positions[chosen] = np.arange(len(chosen))
        for members, sums in self._sums_by_row(flat, positions >= 0):
            sums /= self._counts[members].astype(sums.dtype)
            out[positions[members]] = (flat[members] - sums).reshape(len(sums), *out.shape[1:])
        return out

    def _sums(self, table: Floats) -> Floats:
        result = np.empty(table.shape)
        for members, sums in self._sums_by_row(table, np.ones(len(table), bool)):
            result[members] = sums
        return result

    def _sums_by_row(self, table: Floats, wanted: Flags) -> Iterator[tuple[Integers, Floats]]:
        """Slide a band of rows northwards, holding no more than its total in each column."""
        rows, columns = self._windows.places
        order = np.argsort(rows, kind="stable")
        by_row = np.split(order, np.searchsorted(rows[order], np.arange(1, rows.max() + 1)))
        width, reach = int(columns.max()) + 1, self._reach
        band = np.zeros((width, table.shape[1]), np.promote_types(table.dtype, np.float32))
        running = np.zeros((width + 1, table.shape[1]), band.dtype)
        for entering in by_row[:reach]:
            band[columns[entering]] += table[entering]
        for row, members in enumerate(by_row):
            if row + reach < len(by_row):
                band[columns[by_row[row + reach]]] += table[by_row[row + reach]]
            if row > reach:
                band[columns[by_row[row - reach - 1]]] -= table[by_row[row - reach - 1]]
            if len(members := members[wanted[members]]):
                # Several times faster than `cumsum` along the first axis, on rows as wide as these.
                for column in range(width):
                    np.add(running[column], band[column], out=running[column + 1])
                east = np.minimum(columns[members] + reach + 1, width)
                yield members, running[east] - running[np.maximum(columns[members] - reach, 0)]
