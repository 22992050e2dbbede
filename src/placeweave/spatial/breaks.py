"""Natural breaks into three classes."""

import numpy as np
from numpy.typing import NDArray


def levels(values: NDArray[np.int64]) -> NDArray[np.int64]:
    """0, 1 or 2 for each value: the classes with the least squared deviation (Fisher-Jenks).

    The search is exact. It runs over distinct values, of which counts have few. With only two of
    them there is no middle class, and with one everything is low.
    """
    distinct, position, weights = np.unique(values, return_inverse=True, return_counts=True)
    if len(distinct) < 3:
        return position * 2
    count = np.concatenate([[0], np.cumsum(weights)])
    total = np.concatenate([[0], np.cumsum(weights * (distinct - values.mean()))])

    def explained(start: int | slice, end: int | slice) -> NDArray[np.float64]:
        return np.asarray((total[end] - total[start]) ** 2 / (count[end] - count[start]))

    best, medium, high = -1.0, 0, 0
    for first in range(1, len(distinct) - 1):
        seconds = slice(first + 1, len(distinct))
        fit = explained(0, first) + explained(first, seconds) + explained(seconds, -1)
        if fit.max() > best:
            best, medium, high = fit.max(), first, first + 1 + int(fit.argmax())
    return np.digitize(position, [medium, high])
