"""Training the distilled encoder to imitate a VAE."""

from collections.abc import Sequence

import numpy as np
import shapely
import torch

from placeweave.arrays import Floats, Pictures
from placeweave.devices import best_device, mixed_precision
from placeweave.morphology.distilled import DistilledNetwork
from placeweave.morphology.footprints import Footprints, centroids
from placeweave.morphology.lattice import Windows
from placeweave.morphology.training import warm_up_and_decay
from placeweave.morphology.windows import draw
from placeweave.progress import progress
from placeweave.project.morphology import WindowSettings

LEARNING_RATE = 0.003
TUNING_RATE = 0.0001
"""For trained weights, which the full rate would scatter."""
BATCH = 64
ZOOM = (0.7, 1.4)
STRETCH = (0.5, 2.0)


def varied_windows(
    cities: Sequence[Footprints], settings: WindowSettings, out: Pictures, seed: int
) -> None:
    """Fill `out` with windows around random buildings: turned, zoomed, and with floors scaled."""
    random, size = np.random.default_rng(seed), settings.size
    window = Windows(size, size, np.array([0]), np.array([0]))
    with progress("Drawing", len(out)) as advance:
        for number in range(len(out)):
            city = cities[number % len(cities)]
            (centre,) = centroids(city.shapes[random.integers(len(city), size=1)])
            centre += random.uniform(-size / 4, size / 4, 2)
            zoom, stretch = np.exp(random.uniform(*np.log([ZOOM, STRETCH]).T))
            nearby = city.near((*centre - size / zoom, *centre + size / zoom))
            turn = zoom * np.exp(2j * np.pi * random.random())
            moved = (shapely.get_coordinates(nearby.shapes) - centre) @ [turn, turn * 1j]
            corners = np.column_stack([moved.real, moved.imag]) + size / 2
            shapes = shapely.set_coordinates(nearby.shapes.copy(), corners)
            floors = np.maximum(np.rint(nearby.floors * stretch), 1)
            out[number] = draw(Footprints(shapes, floors), window, settings)[0]
            advance(1)


def distil(
    network: DistilledNetwork,
    pictures: Pictures,
    latents: Floats,
    *,
    steps: int,
    rate: float,
    seed: int,
) -> None:
    """Fit the network to the latents, by squared error over each channel's variance."""
    device, random = best_device(), np.random.default_rng(seed)
    network.to(device)
    variance = torch.tensor(latents[:1024].var((0, 2, 3), dtype=np.float32), device=device)
    optimiser = torch.optim.AdamW(network.parameters(), rate)
    schedule = warm_up_and_decay(optimiser, steps)
    with progress("Distilling", steps) as advance:
        for _ in range(steps):
            rows = random.choice(len(pictures), min(BATCH, len(pictures)), replace=False)
            with mixed_precision(device):
                guess = network(torch.from_numpy(pictures[rows]).to(device))
            errors = guess.float() - torch.from_numpy(latents[rows]).to(device)
            optimiser.zero_grad()
            (errors.square().mean((0, 2, 3)) / variance).mean().backward()
            torch.nn.utils.clip_grad_norm_(network.parameters(), 1.0)
            optimiser.step()
            schedule.step()
            advance(1)
