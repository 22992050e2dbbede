"""Moran's I by distance ring."""

import numpy as np
from scipy.signal import fftconvolve

from placeweave.arrays import Floats
from placeweave.morphology.lattice import Windows


def morans_i(windows: Windows, values: Floats, inner: float, outer: float) -> float:
    """I = (n / S₀) Σᵢⱼ wᵢⱼ zᵢ zⱼ / Σᵢ zᵢ², over the windows whose value is not NaN.

    Neighbours have centres more than `inner` and at most `outer` metres apart, and each window's
    weights add up to one. The result is NaN if there are no neighbours or the values do not vary.
    """
    known = ~np.isnan(values)
    if not known.any() or not np.ptp(values[known]):
        return np.nan
    windows, z = windows[known], values[known] - values[known].mean()
    reach = int(outer // windows.stride)
    offsets = np.arange(-reach, reach + 1) * windows.stride
    distances = np.hypot(offsets[:, None], offsets)
    ring = ((distances > inner) & (distances <= outer)).astype(float)

    def ring_sums(numbers: Floats) -> Floats:
        sums: Floats = fftconvolve(windows.gridded(numbers), ring, mode="same")[windows.places]
        return sums

    counts = np.rint(ring_sums(np.ones(len(z))))
    if not (linked := counts > 0).any():
        return np.nan
    return float(np.mean((z * ring_sums(z))[linked] / counts[linked]) / np.mean(z**2))
