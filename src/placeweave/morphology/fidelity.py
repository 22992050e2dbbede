"""How true latents are: one encoder against another, and a VAE's pictures against the originals."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np
import torch
from scipy.ndimage import gaussian_filter

from placeweave.arrays import Floats, Pictures
from placeweave.devices import best_device
from placeweave.errors import InputError
from placeweave.morphology.encoders import load_vae, vae_input
from placeweave.progress import progress

SSIM_RADIUS = 5

Distance = Callable[[torch.Tensor, torch.Tensor], torch.Tensor]


@dataclass(frozen=True)
class Agreement:
    r2: float
    """1 − squared error over the variance of the channel, as a mean over channels and windows."""
    worst_window: float
    relative_error: float
    """The norm of the difference over that of the true latents."""


def agreement(guess: Floats, truth: Floats) -> Agreement:
    guess, truth = guess.astype(np.float64), truth.astype(np.float64)
    by_window = 1 - (((guess - truth) ** 2).mean((2, 3)) / truth.var((0, 2, 3))).mean(1)
    relative = np.linalg.norm(guess - truth) / np.linalg.norm(truth)
    return Agreement(float(by_window.mean()), float(by_window.min()), float(relative))


@dataclass(frozen=True)
class Reconstruction:
    """Means over windows, of pictures on a scale from 0 to 1."""

    vae: str
    mse: float
    ssim: float
    lpips: float | None


@torch.inference_mode()
def reconstruction(name: str, pictures: Pictures, lpips: Distance | None = None) -> Reconstruction:
    """Encode the pictures with a VAE, decode the posterior means, and compare."""
    device = best_device()
    vae, scores = load_vae(name).to(device), []
    with progress(f"Reconstructing with {name}", len(pictures)) as advance:
        for picture in pictures:
            image = vae_input(torch.from_numpy(picture[None]).to(device))
            copy = vae(image, sample_posterior=False).sample.clamp(-1, 1).cpu()
            grey, original = (copy[0].mean(0).numpy() + 1) / 2, picture / 255
            perceived = float(lpips(image.cpu(), copy)) if lpips else np.nan
            scores.append([np.mean((grey - original) ** 2), ssim(grey, original), perceived])
            advance(1)
    mse, similarity, distance = np.mean(scores, axis=0).tolist()
    return Reconstruction(name, mse, similarity, distance if lpips else None)


def ssim(a: Floats, b: Floats) -> float:
    """The structural similarity of Wang et al. (2004), with their 11-pixel Gaussian window."""
    local = partial(gaussian_filter, sigma=1.5, radius=SSIM_RADIUS)
    a, b = a.astype(np.float64), b.astype(np.float64)
    mean_a, mean_b = local(a), local(b)
    variances = local(a * a + b * b) - mean_a**2 - mean_b**2
    covariance = local(a * b) - mean_a * mean_b
    luminance = (2 * mean_a * mean_b + 0.01**2) / (mean_a**2 + mean_b**2 + 0.01**2)
    structure = (2 * covariance + 0.03**2) / (variances + 0.03**2)
    inner = slice(SSIM_RADIUS, -SSIM_RADIUS)
    return float((luminance * structure)[inner, inner].mean())


def load_lpips() -> Distance:
    """The perceptual distance of Zhang et al. (2018). torchvision downloads its AlexNet."""
    try:
        from lpips import LPIPS

        distance: Distance = LPIPS(net="alex", verbose=False)
    except (ModuleNotFoundError, OSError) as error:
        raise InputError(
            f"LPIPS is not available: {error}. It needs `pip install lpips` and, once, a download "
            "of AlexNet's weights. Leave out --lpips for MSE and SSIM alone."
        ) from error
    return distance
