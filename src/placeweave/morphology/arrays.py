"""Names for the kinds of array that this package passes around."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]
Integers = NDArray[np.integer[Any]]
Flags = NDArray[np.bool_]
Geometries = NDArray[np.object_]
Pictures = NDArray[np.uint8]
"""Grey windows, of shape (windows, pixels, pixels), with north at the top."""


def ratio(numerator: Floats, denominator: Floats) -> Floats:
    """A quotient that is NaN, which means unknown, where the denominator is zero."""
    with np.errstate(divide="ignore", invalid="ignore"):
        return np.where(denominator != 0, numerator / denominator, np.nan)


def known_mean(values: Floats, axis: int = 0) -> Floats:
    """The mean of the values that are not NaN, and NaN where there are none."""
    return ratio(np.nansum(values, axis=axis), np.sum(~np.isnan(values), axis=axis))


def known_variance(values: Floats) -> Floats:
    """The variance of each column, of the values that are not NaN."""
    return known_mean((values - known_mean(values)) ** 2)
