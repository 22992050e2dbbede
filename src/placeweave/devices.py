"""Where networks run, and at what precision."""

import torch

from placeweave.errors import InputError


def best_device() -> torch.device:
    return torch.device("cuda" if torch.cuda.is_available() else "cpu")


def named_device(name: str) -> torch.device:
    """A device by PyTorch's name for it, or the best one for `auto`."""
    try:
        return best_device() if name == "auto" else torch.zeros(1, device=name).device
    except (RuntimeError, AssertionError) as error:
        raise InputError(f'PyTorch cannot use the device "{name}" here. Try "cpu".') from error


def has_bfloat16(device: torch.device) -> bool:
    """Whether the hardware computes in bfloat16 itself. Emulating it is slower than float32."""
    if device.type == "cuda":
        return bool(torch.cuda.is_bf16_supported(including_emulation=False))
    return device.type == "cpu" and bool(torch.cpu._is_avx512_bf16_supported())


def mixed_precision(device: torch.device) -> torch.autocast:
    return torch.autocast(device.type, torch.bfloat16, enabled=has_bfloat16(device))
