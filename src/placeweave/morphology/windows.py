"""Choosing the windows of a study, and drawing them."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from rasterio.features import rasterize
from rasterio.transform import Affine

from placeweave.arrays import Integers, Pictures
from placeweave.morphology.footprints import Footprints
from placeweave.morphology.lattice import Windows
from placeweave.morphology.overlay import NEGLIGIBLE_AREA, Overlay
from placeweave.project.morphology import WindowSettings

BLOCK_SIDES = 6
BLOCK_STRIDES = 36


@dataclass(frozen=True)
class Selection:
    windows: Windows
    removed: dict[str, int]
    """How many windows each filter took away, in the order applied."""

    @property
    def causes(self) -> str:
        return ", ".join(f"{count:,} for {reason}" for reason, count in self.removed.items())

    def __str__(self) -> str:
        return f"Kept {len(self.windows):,} windows. Removed {self.causes}."


def select(
    footprints: Footprints, settings: WindowSettings, among: Windows | None = None
) -> Selection:
    """Of the windows that hold any building, those that pass the filters, block by block."""
    if among is None:
        among = Windows.over(footprints.bounds, size=settings.size, stride=settings.stride)
    overlay = Overlay(among)
    built = overlay.polygons(footprints.roofs.shapes)(1.0)
    too_tall = footprints.shapes[footprints.floors > settings.max_floors]
    failures = {
        "missing data": overlay.touches(footprints.gaps),
        f"coverage under {settings.min_coverage:g}": (
            built + NEGLIGIBLE_AREA < settings.min_coverage * among.area
        ),
        f"over {settings.max_floors} floors": overlay.touches(too_tall),
    }
    kept, removed = built > NEGLIGIBLE_AREA, {}
    for reason, failed in failures.items():
        removed[reason] = int(np.sum(kept & failed))
        kept &= ~failed
    order = np.argsort(_block_numbers(among), kind="stable")
    return Selection(among[order[kept[order]]], removed)


def blocks(windows: Windows) -> Iterator[Windows]:
    """Runs of consecutive windows that lie close enough together to be drawn at once."""
    if len(windows):
        changes = np.flatnonzero(np.diff(_block_numbers(windows))) + 1
        for start, stop in pairwise([0, *changes, len(windows)]):
            yield windows[start:stop]


def _block_numbers(windows: Windows) -> Integers:
    return windows.tiles(min(BLOCK_SIDES * windows.size, BLOCK_STRIDES * windows.stride))


def draw_block(footprints: Footprints, block: Windows, settings: WindowSettings) -> list[Pictures]:
    """Each window of a block, as a view into one picture. Open ground is 0, `max_floors` is 255.

    All windows share one grid of pixels, so a window starts at the pixel nearest to its corner.
    """
    side, metres = settings.pixels, settings.size / settings.pixels
    left, bottom = np.rint(block.corners / metres).astype(int).T
    west, north = left.min(), bottom.max() + side
    width, height = left.max() + side - west, north - bottom.min()
    nearby = footprints.near(
        (west * metres, (north - height) * metres, (west + width) * metres, north * metres)
    )
    nearby = nearby[np.argsort(nearby.floors)]
    greys = np.rint(np.minimum(nearby.floors / settings.max_floors, 1) * 255)
    picture = rasterize(
        zip(nearby.shapes, greys, strict=True),
        out_shape=(height, width),
        transform=Affine(metres, 0, west * metres, 0, -metres, north * metres),
        dtype="uint8",
    )
    corners = zip(north - side - bottom, left - west, strict=True)
    return [picture[y : y + side, x : x + side] for y, x in corners]


def draw(footprints: Footprints, windows: Windows, settings: WindowSettings) -> Pictures:
    """The windows as one array, for when they are few."""
    return np.concatenate([draw_block(footprints, block, settings) for block in blocks(windows)])
