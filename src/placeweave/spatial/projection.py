"""A plane, in metres, on which a city's distances and squares are measured."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
import shapely
from pyproj import CRS, Transformer
from pyproj.exceptions import CRSError

from placeweave.arrays import Geometries
from placeweave.errors import InputError


@dataclass(frozen=True)
class Projection:
    epsg: int

    @classmethod
    def utm(cls, longitude: float, latitude: float) -> Self:
        zone = int((longitude + 180) // 6) % 60 + 1
        return cls((32600 if latitude >= 0 else 32700) + zone)

    @classmethod
    def around(cls, shapes: Geometries) -> Self:
        """The UTM zone of the shapes' median position, which a few strays do not move."""
        return cls.utm(*np.median(shapely.bounds(shapes)[:, :2], axis=0))

    @classmethod
    def named(cls, name: str) -> Self:
        try:
            crs = CRS.from_user_input(name)
        except CRSError as error:
            raise InputError(f'regions.crs: "{name}" is not a known coordinate system.') from error
        epsg = crs.to_epsg()
        if epsg is None or not crs.is_projected or crs.axis_info[0].unit_name != "metre":
            raise InputError(
                f'regions.crs: "{name}" is not a projection in metres with an EPSG code. '
                "Leave it out to use the area's UTM zone."
            )
        return cls(epsg)

    @property
    def crs(self) -> str:
        return f"EPSG:{self.epsg}"

    def to_metres(self, shapes: Geometries) -> Geometries:
        projected: Geometries = shapely.transform(
            shapes, self._forward.transform, interleaved=False
        )
        return projected

    def to_degrees(self, shapes: Geometries) -> Geometries:
        def inverse(x: Any, y: Any) -> Any:
            return self._forward.transform(x, y, direction="INVERSE")

        unprojected: Geometries = shapely.transform(shapes, inverse, interleaved=False)
        return unprojected

    @cached_property
    def _forward(self) -> Transformer:
        return Transformer.from_crs("OGC:CRS84", self.crs, always_xy=True)
