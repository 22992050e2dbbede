"""Pictures of windows to latents, by the distilled network or by the Stable Diffusion VAE."""

import warnings
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from copy import deepcopy
from importlib.util import find_spec
from pathlib import Path
from typing import Any, Protocol

import numpy as np
import torch
from torch import Tensor

from placeweave.arrays import Floats, Pictures
from placeweave.devices import best_device, mixed_precision
from placeweave.errors import InputError
from placeweave.files import sha256
from placeweave.morphology import distilled
from placeweave.project.morphology import EncoderSettings


class Encoder(Protocol):
    batch: int
    """How many windows to give it at once."""

    def __call__(self, pictures: Sequence[Pictures]) -> Floats: ...


def load_encoder(settings: EncoderSettings) -> Encoder:
    if settings.name == "distilled":
        return DistilledEncoder(settings.weights or distilled.WEIGHTS)
    return VaeEncoder(settings.vae)


def identity(settings: EncoderSettings) -> list[str]:
    """What decides an encoder's output. Weights on this machine count by their content."""
    if settings.name == "distilled":
        return [sha256(settings.weights or distilled.WEIGHTS)]
    return [sha256(path) for path in sorted(Path(settings.vae).glob("*.safetensors"))] or [
        settings.vae
    ]


class DistilledEncoder:
    def __init__(self, weights: Path) -> None:
        self._device = best_device()
        self._network = distilled.load(weights).requires_grad_(False)
        self._network.to(self._device).to(memory_format=torch.channels_last)  # type: ignore[call-overload]
        self.batch = 256 if self._device.type == "cuda" else 32 * torch.get_num_threads()

    def __call__(self, pictures: Sequence[Pictures]) -> Floats:
        if self._device.type == "cuda":
            return self._encode(pictures)
        # One window's activations fit a core's cache, so a window to a core beats a shared batch.
        cores = torch.get_num_threads()
        try:
            with ThreadPoolExecutor(cores, initializer=_use_one_core) as pool:
                return np.concatenate(list(pool.map(self._encode, ([one] for one in pictures))))
        finally:
            torch.set_num_threads(cores)

    def _encode(self, pictures: Sequence[Pictures]) -> Floats:
        with torch.inference_mode(), mixed_precision(self._device):
            latents: Tensor = self._network(torch.from_numpy(np.stack(pictures)).to(self._device))
        return latents.float().cpu().numpy()


def _use_one_core() -> None:
    # A thread's first query resets its count to the shared one, so that must come first.
    torch.get_num_threads()
    torch.set_num_threads(1)


class VaeEncoder:
    """The posterior mean of a frozen AutoencoderKL: float32 on a CPU, and tuned on a GPU."""

    def __init__(self, name: str) -> None:
        self._device = best_device()
        vae = load_vae(name)
        self.form = (vae.config.latent_channels, 2 ** (len(vae.config.block_out_channels) - 1))
        """The latents' channels, and how many times shorter their side is than a picture's."""
        self._exact = self._fast = _PosteriorMean(vae).to(self._device)
        self.batch = 1
        if self._device.type == "cuda":
            self._fast = deepcopy(self._exact).to(torch.float16, memory_format=torch.channels_last)  # type: ignore[call-overload]
            if find_spec("triton"):
                self._fast.compile()
            # A window of 512 pixels needs about half a gigabyte.
            self.batch = int(np.clip(torch.cuda.mem_get_info()[0] // 2**30, 1, 16))

    @torch.inference_mode()
    def __call__(self, pictures: Sequence[Pictures]) -> Floats:
        parts = torch.from_numpy(np.stack(pictures)).to(self._device).split(self.batch)
        return torch.cat([self._encode(part) for part in parts]).cpu().numpy()

    def _encode(self, pictures: Tensor) -> Tensor:
        # A short batch is filled up, since a new shape would be compiled anew.
        full = pictures[torch.arange(self.batch, device=self._device) % len(pictures)]
        latents: Tensor = self._fast(full)[: len(pictures)].float()
        if not latents.isfinite().all():
            # Some VAEs, such as that of SDXL, overflow in float16.
            latents = torch.cat([self._exact(picture) for picture in pictures.split(1)])
        return latents


class _PosteriorMean(torch.nn.Module):
    def __init__(self, vae: Any) -> None:
        super().__init__()
        self.encoder = vae.encoder
        self.moments = vae.quant_conv or torch.nn.Identity()

    def forward(self, pictures: Tensor) -> Tensor:
        images = vae_input(pictures).to(self.encoder.conv_in.weight.dtype)
        moments: Tensor = self.moments(self.encoder(images))
        return moments.chunk(2, dim=1)[0]


def vae_input(pictures: Tensor) -> Tensor:
    """Grey pictures as a VAE takes them: three equal channels from −1 to 1."""
    images = (pictures[:, None] / 127.5 - 1).expand(-1, 3, -1, -1)
    return images.contiguous(memory_format=torch.channels_last)


def load_vae(name: str) -> Any:
    """An AutoencoderKL by its name on the Hugging Face Hub, or from a folder. Never a pickle."""
    from diffusers import AutoencoderKL

    try:
        with warnings.catch_warnings():
            # diffusers passes this argument to the Hub's client, and no user can change that.
            warnings.filterwarnings("ignore", "The `local_dir_use_symlinks` argument")
            vae = AutoencoderKL.from_pretrained(name, use_safetensors=True, low_cpu_mem_usage=False)
    except (OSError, ValueError) as error:
        raise InputError(
            f'Cannot load the VAE "{name}". Give the name of an AutoencoderKL on the Hugging Face '
            f"Hub, or a folder with its config.json and safetensors weights.\n{error}"
        ) from error
    return vae.eval().requires_grad_(False)
