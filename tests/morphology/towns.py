"""Synthetic towns, in metres."""

import numpy as np
import shapely
from shapely import affinity

from placeweave.morphology.footprints import Footprints
from placeweave.morphology.lattice import Windows
from placeweave.project.morphology import WindowSettings

SMALL_PICTURES = WindowSettings(pixels=64, stride=100)


def town(side, *, plot=60, seed=0, origin=(0, 0)):
    """One box on each plot. Sizes and floors vary from one quarter of 180 m to the next."""
    random = np.random.default_rng(seed)
    x, y = (axis.ravel() for axis in np.mgrid[0:side:plot, 0:side:plot])
    character = random.random((side // 180 + 1, side // 180 + 1, 2))[x // 180, y // 180].T
    width, depth = plot * (0.35 + 0.4 * character[0] + 0.15 * random.random((2, len(x))))
    floors = np.rint(1 + 20 * character[1] ** 2 + 2 * random.random(len(x)))
    x, y = x + origin[0], y + origin[1]
    return Footprints(shapely.box(x, y, x + width, y + depth), floors)


def irregular_town(side, *, seed=0):
    """Turned boxes, some with a notch or a courtyard, and none overlapping."""
    random, plain = np.random.default_rng(seed), town(side, seed=seed)
    shapes = []
    for box in plain.shapes:
        west, south, *_ = box.bounds
        hole = (
            shapely.Point(west, south).buffer(9)
            if random.random() < 0.5
            else box.centroid.buffer(4)
        )
        shape = box - hole if random.random() < 0.5 else box
        shapes.append(affinity.rotate(affinity.scale(shape, 0.75, 0.55), random.uniform(0, 90)))
    return Footprints(np.array(shapes), plain.floors)


def square_of_windows(count, *, size=300, stride=50):
    columns, rows = np.meshgrid(np.arange(count), np.arange(count))
    return Windows(size, stride, columns.ravel(), rows.ravel())


def boxes(windows):
    return shapely.box(*windows.corners.T, *(windows.corners + windows.size).T)


def tiny_vae(folder, *, channels=4, seed=0):
    """A random AutoencoderKL with the shape of Stable Diffusion's, saved in the folder."""
    import torch
    from diffusers import AutoencoderKL

    torch.manual_seed(seed)
    vae = AutoencoderKL(
        down_block_types=["DownEncoderBlock2D"] * 4,
        up_block_types=["UpDecoderBlock2D"] * 4,
        block_out_channels=[4, 4, 8, 8],
        latent_channels=channels,
        norm_num_groups=2,
    )
    vae.save_pretrained(folder)
    return str(folder)
