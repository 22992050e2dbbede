"""Names for the kinds of array that the packages pass around."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]
Integers = NDArray[np.integer[Any]]
Flags = NDArray[np.bool_]
Geometries = NDArray[Any]
"""Shapely geometries, with None where one is missing."""
Coordinates = NDArray[np.float64]
"""Of shape (n, 2): longitude or easting, then latitude or northing."""
Bounds = tuple[float, float, float, float]
"""West, south, east and north."""
Pictures = NDArray[np.uint8]
"""Grey windows, of shape (windows, pixels, pixels), with north at the top."""
