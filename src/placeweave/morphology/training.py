"""Training a regression network on targets that have gaps."""

import math
from contextlib import nullcontext
from copy import deepcopy

import numpy as np
import torch
from torch import Tensor, nn

from placeweave.arrays import Floats, Integers
from placeweave.devices import best_device, mixed_precision
from placeweave.morphology.splits import Split
from placeweave.morphology.unknowns import known_mean
from placeweave.progress import progress
from placeweave.project.morphology import TrainingSettings

WARM_UP = 0.05
PREDICTION_BATCH = 64


def train(
    network: nn.Module, inputs: Floats, targets: Floats, split: Split, settings: TrainingSettings
) -> None:
    """Fit by squared error, and keep the weights of the epoch that did best on validation.

    A NaN target adds nothing to the loss. `inputs` may lie on disk.
    """
    device = best_device()
    network.to(device).to(memory_format=torch.channels_last)  # type: ignore[call-overload]
    # Small inputs gain nothing from bfloat16, and oneDNN's gradients in it are not repeatable
    # once a picture has shrunk to one pixel.
    is_large = inputs.ndim == 4 and inputs.shape[-1] >= 16
    batches = math.ceil(len(split.train) / settings.batch)
    optimiser = torch.optim.AdamW(
        network.parameters(), settings.learning_rate, weight_decay=settings.weight_decay, fused=True
    )
    schedule = warm_up_and_decay(optimiser, settings.epochs * batches)
    best_error, best_epoch, best_weights = math.inf, 0, deepcopy(network.state_dict())
    with progress("Training", settings.epochs * batches) as advance:
        for epoch in range(settings.epochs):
            network.train()
            for rows in np.array_split(split.train[torch.randperm(len(split.train))], batches):
                batch = _tensor(inputs, rows, device)
                with mixed_precision(device) if is_large else nullcontext():
                    guess = network(
                        _turned(batch) if settings.turns and batch.dim() == 4 else batch
                    )
                truth = _tensor(targets, rows, device)
                errors = (guess.float() - truth.nan_to_num()) * ~truth.isnan()
                optimiser.zero_grad()
                errors.square().mean().backward()
                optimiser.step()
                schedule.step()
                advance(1)
            misses = predict(network, inputs, split.validation) - targets[split.validation]
            if (error := float(known_mean(misses**2).mean())) < best_error:
                best_error, best_epoch, best_weights = error, epoch, deepcopy(network.state_dict())
            elif epoch - best_epoch >= settings.patience:
                break
    network.load_state_dict(best_weights)


@torch.no_grad()
def predict(network: nn.Module, inputs: Floats, rows: Integers) -> Floats:
    """In float32, so that two schemes that differ a little do not differ by rounding."""
    device = best_device()
    network.to(device).eval()
    parts = np.array_split(rows, math.ceil(len(rows) / PREDICTION_BATCH))
    return torch.cat([network(_tensor(inputs, part, device)) for part in parts]).cpu().numpy()


def warm_up_and_decay(
    optimiser: torch.optim.Optimizer, steps: int
) -> torch.optim.lr_scheduler.LRScheduler:
    """The learning rate rises over the first steps, then falls in a line to nothing."""
    return torch.optim.lr_scheduler.LambdaLR(
        optimiser, lambda step: min((step + 1) / (WARM_UP * steps), 1 - step / steps)
    )


def _turned(pictures: Tensor) -> Tensor:
    """In one of the eight symmetries of a square, at random."""
    turned = pictures.rot90(int(torch.randint(4, ())), (2, 3))
    mirrored = turned.flip(3) if torch.rand(()) < 0.5 else turned
    return mirrored.contiguous(memory_format=torch.channels_last)


def _tensor(array: Floats, rows: Integers, device: torch.device) -> Tensor:
    batch = torch.from_numpy(np.asarray(array[rows])).to(device)
    layout = torch.channels_last if batch.dim() == 4 else torch.contiguous_format
    return batch.to(torch.float32, memory_format=layout)
