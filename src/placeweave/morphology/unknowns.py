"""Arithmetic in which NaN means unknown."""

import numpy as np

from placeweave.arrays import Floats


def ratio(numerator: Floats, denominator: Floats) -> Floats:
    """A quotient that is unknown where the denominator is zero."""
    with np.errstate(divide="ignore", invalid="ignore"):
        return np.where(denominator != 0, numerator / denominator, np.nan)


def known_mean(values: Floats, axis: int = 0) -> Floats:
    """The mean of the known values, which is unknown where there are none."""
    return ratio(np.nansum(values, axis=axis), np.sum(~np.isnan(values), axis=axis))


def known_variance(values: Floats) -> Floats:
    """The variance of the known values of each column."""
    return known_mean((values - known_mean(values)) ** 2)
