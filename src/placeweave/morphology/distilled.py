"""A small network that imitates the Stable Diffusion VAE encoder on pictures of buildings.

It takes uint8 windows of shape (n, 512, 512) and gives (n, 4, 64, 64): the VAE's posterior mean,
unscaled, for `window / 127.5 - 1` on three channels.
"""

from pathlib import Path

import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import load_file
from safetensors.torch import save as serialised
from torch import Tensor, nn
from torch.nn.functional import silu

from placeweave.errors import InputError, check_format
from placeweave.files import replacing

WEIGHTS = Path(__file__).with_suffix(".safetensors")
FORMAT = 1


class Block(nn.Module):
    """Residual. Its gate sees the whole window, as the VAE's normalisation and attention do."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.norm = nn.GroupNorm(8, width)
        self.a = nn.Conv2d(width, width, 3, padding=1)
        self.b = nn.Conv2d(width, width, 3, padding=1)
        self.context = nn.Linear(width, width)
        nn.init.zeros_(self.b.weight)

    def forward(self, x: Tensor) -> Tensor:
        hidden = silu(self.a(self.norm(x)))
        gate = 2 * torch.sigmoid(self.context(hidden.mean((2, 3))))
        change: Tensor = self.b(hidden * gate[:, :, None, None])
        return x + change


class DistilledNetwork(nn.Module):
    def __init__(self, stem: int = 32, width: int = 64, depth: int = 4) -> None:
        super().__init__()
        self.stem = nn.Conv2d(2, stem, 8, stride=4, padding=2)
        self.down = nn.Conv2d(stem, width, 4, stride=2, padding=1)
        self.level = nn.Linear(2, width)
        self.blocks = nn.Sequential(*[Block(width) for _ in range(depth)])
        self.head = nn.Conv2d(width, 4, 3, padding=1)

    def forward(self, windows: Tensor) -> Tensor:
        x = windows[:, None].float() / 255
        spread = x.std((1, 2, 3), keepdim=True) + 0.02
        level = torch.cat([8 * x.mean((1, 2, 3), keepdim=True), spread.log() + 2.5], 1).flatten(1)
        # Low-rise windows are nearly black, so both input channels stretch their contrast.
        x = torch.cat([x / spread, 2 * x.sqrt()], 1).contiguous(memory_format=torch.channels_last)
        x = self.down(silu(self.stem(x))) + self.level(level)[:, :, None, None]
        latents: Tensor = self.head(self.blocks(x))
        return 4 * latents


def load(path: Path = WEIGHTS) -> DistilledNetwork:
    network = DistilledNetwork()
    try:
        with safe_open(path, "pt") as file:
            version = int((file.metadata() or {}).get("placeweave-format", FORMAT))
        check_format(path, version, FORMAT)
        network.load_state_dict(load_file(path))
    except (SafetensorError, RuntimeError, OSError) as error:
        raise InputError(
            f"{path} does not hold the weights of a distilled encoder. "
            "Make them with `placeweave morph distil`."
        ) from error
    return network


def save(network: DistilledNetwork, path: Path) -> None:
    weights = {name: tensor.contiguous().cpu() for name, tensor in network.state_dict().items()}
    with replacing(path) as draft:
        # `save_file` would make a file that only its owner can read.
        draft.write_bytes(serialised(weights, {"placeweave-format": str(FORMAT)}))
