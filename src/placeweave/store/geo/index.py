"""A packed R-tree of a store's geometry literals, in files that every process maps and shares."""

import math
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pyoxigraph as ox
import shapely
from numpy.typing import NDArray

from placeweave.arrays import Coordinates
from placeweave.files import replacing
from placeweave.progress import progress
from placeweave.store.geo import literals
from placeweave.vocabulary import GEO

SERIALIZATIONS = (GEO.asWKT, GEO.asGML, GEO.asGeoJSON)

_FILE = "spatial-1.{}.npy"
_ARRAYS = ("leaves", "boxes", "offsets", "text")
_LEAF = 256
_EVERYWHERE = (-math.inf, -math.inf, math.inf, math.inf)


@dataclass(frozen=True)
class SpatialIndex:
    """Each literal has its bounds in `boxes` and its N-Triples in `text`. A leaf bounds 256."""

    leaves: Coordinates
    boxes: Coordinates
    offsets: NDArray[np.int64]
    text: NDArray[np.uint8]

    @classmethod
    def open(cls, store: ox.Store, cache: Path) -> "SpatialIndex":
        """The index in the cache folder, made first if it is not there."""
        paths = {name: cache / _FILE.format(name) for name in _ARRAYS}
        if not all(path.exists() for path in paths.values()):
            with progress("Indexing geometries, once for this release"):
                built = cls._build(store)
            for name, path in paths.items():
                with replacing(path) as draft:
                    np.save(draft, getattr(built, name))
        return cls(*(np.asarray(np.load(path, mmap_mode="r")) for path in paths.values()))

    def __len__(self) -> int:
        return len(self.boxes)

    def search(self, window: Coordinates) -> NDArray[np.intp]:
        """The numbers of the literals whose bounds meet the window."""
        leaves = np.flatnonzero(_meets(self.leaves, window))
        near: NDArray[np.intp] = (leaves[:, None] * _LEAF + np.arange(_LEAF)).ravel()
        near = near[near < len(self)]
        return near.compress(_meets(self.boxes[near], window))

    def size(self, numbers: NDArray[np.intp]) -> int:
        """The bytes that these literals take."""
        return int((self.offsets[numbers + 1] - self.offsets[numbers]).sum())

    def terms(self, numbers: NDArray[np.intp]) -> list[str]:
        spans = zip(self.offsets[numbers].tolist(), self.offsets[numbers + 1].tolist(), strict=True)
        return [str(self.text.data[start:end], "utf-8") for start, end in spans]

    @classmethod
    def _build(cls, store: ox.Store) -> "SpatialIndex":
        objects = (
            quad.object
            for iri in SERIALIZATIONS
            for quad in store.quads_for_pattern(None, ox.NamedNode(iri), None)
        )
        terms = [term for term in dict.fromkeys(objects) if isinstance(term, ox.Literal)]
        boxes = bounds(terms)
        order = _packed(boxes, np.flatnonzero(~np.isnan(boxes[:, 0])))
        boxes, starts = boxes[order], np.arange(0, len(order), _LEAF)
        lower = np.minimum.reduceat(boxes[:, :2], starts)
        upper = np.maximum.reduceat(boxes[:, 2:], starts)
        spelled = [str(terms[number]).encode() for number in order.tolist()]
        offsets = np.cumsum([0, *map(len, spelled)], dtype=np.int64)
        text = np.frombuffer(b"".join(spelled), np.uint8)
        return cls(np.hstack([lower, upper]), boxes, offsets, text)


def bounds(terms: list[ox.Literal]) -> Coordinates:
    """For each literal, a box in CRS84 outside which it meets nothing. NaN if it is no geometry."""
    texts = [term.value for term in terms]
    shapes = literals.shapes(texts, [term.datatype.value for term in terms])
    boxes: Coordinates = shapely.bounds(shapes).reshape(-1, 4)
    # A straight edge in another CRS is a curve in this one, and may leave its corners' box.
    foreign = np.array(["EPSG" in text for text in texts], dtype=bool)
    reach = (boxes[foreign, 2:] - boxes[foreign, :2]).max(axis=1, keepdims=True, initial=0)
    boxes[foreign] += (reach / 2 + 1e-9) * [-1, -1, 1, 1]
    # Empty shapes equal each other, and longitudes past 180 degrees come round again.
    on_the_map = (np.abs(boxes) <= [180, 90, 180, 90]).all(axis=1)
    boxes[~on_the_map & ~shapely.is_missing(shapes)] = _EVERYWHERE
    return boxes


def _packed(boxes: Coordinates, numbers: NDArray[np.intp]) -> NDArray[np.intp]:
    """Sort-tile-recursive order: strips from west to east, each from south to north."""
    eastward = numbers[np.argsort(boxes[numbers, 0], kind="stable")]
    strip = _LEAF * (math.isqrt(len(numbers) // _LEAF) + 1)
    return eastward[np.lexsort((boxes[eastward, 1], np.arange(len(numbers)) // strip))]


def _meets(boxes: Coordinates, window: Coordinates) -> NDArray[Any]:
    west, south, east, north = window
    found: NDArray[Any] = (boxes[:, 0] <= east) & (boxes[:, 2] >= west)
    found &= (boxes[:, 1] <= north) & (boxes[:, 3] >= south)
    return found
