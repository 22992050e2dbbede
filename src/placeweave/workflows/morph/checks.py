"""Making a distilled encoder, and checking encoders on the user's own windows."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import torch
from numpy.lib.format import open_memmap

from placeweave.arrays import Floats
from placeweave.errors import CheckError, InputError
from placeweave.files import cache_folder
from placeweave.morphology import distillation, distilled, fidelity, latents, probing
from placeweave.morphology.design import Design
from placeweave.morphology.encoders import DistilledEncoder, VaeEncoder
from placeweave.morphology.lattice import Windows
from placeweave.morphology.windows import draw
from placeweave.progress import log
from placeweave.project.morphology import EncoderSettings
from placeweave.workflows.morph.setup import Setup

PAPERS_VAES = ("stabilityai/sd-vae-ft-mse", "stabilityai/sd-vae-ft-ema")


def audit(setup: Setup, *, count: int = 16) -> fidelity.Agreement:
    """Score the distilled encoder against the VAE, on windows spread over the city."""
    encoding = setup.encoding(_spread(setup, count))
    _teacher(setup.encoder)

    def encoded(name: str) -> Floats:
        encoder = encoding.encoder.model_copy(update={"name": name})
        result: Floats = np.load(latents.cached(replace(encoding, encoder=encoder)))
        return result

    return fidelity.agreement(encoded("distilled"), encoded("sd-vae"))


def compare_vaes(
    setup: Setup, names: Sequence[str] = PAPERS_VAES, *, count: int = 4, lpips: bool = False
) -> list[fidelity.Reconstruction]:
    """How well each VAE gives back the windows that it has encoded."""
    distance = fidelity.load_lpips() if lpips else None
    pictures = draw(setup.city.footprints, _spread(setup, count), setup.settings.windows)
    return [fidelity.reconstruction(name, pictures, distance) for name in names]


def probe(setup: Setup) -> list[probing.Probe]:
    """How well the Latent-CNN reads each hand-crafted metric from the latents."""
    # Nothing is de-averaged, so no window needs a full neighbourhood.
    design = Design(setup.selection.windows, setup.changed(share=0, holdout=True).settings)
    split = design.main_splits()[0]
    return probing.probe(setup.inputs(), split, design.settings)


def distil(
    cities: Sequence[Setup],
    output: Path,
    *,
    count: int = 27_000,
    steps: int = 10_000,
    tune: bool = False,
) -> fidelity.Agreement:
    """Train an encoder to imitate the first setup's VAE, from scratch or, to `tune`, from ours.

    Returns its score on a twentieth of the `count` windows, which it did not train on. Tuned
    weights are written only if they beat the built-in ones there.
    """
    for setup in cities:
        setup.check_output(output)
    settings, teacher = cities[0].settings, cities[0].changed(encoder={"name": "sd-vae"}).encoder
    torch.manual_seed(settings.seed)
    network = distilled.load() if tune else distilled.DistilledNetwork()
    footprints = [setup.city.footprints for setup in cities]
    encoder, side = _teacher(teacher), settings.windows.pixels
    with TemporaryDirectory(dir=cache_folder("latents")) as scratch:
        pictures = open_memmap(Path(scratch, "pictures.npy"), "w+", np.uint8, (count, side, side))
        distillation.varied_windows(footprints, settings.windows, pictures, settings.seed)
        parts = (pictures[i : i + encoder.batch] for i in range(0, count, encoder.batch))
        batches = (encoder(list(part)) for part in parts)
        timed = latents.reported(batches, count, teacher.label)
        truth = np.concatenate([batch.astype(np.float16) for batch in timed])
        held = max(count // 20, 1)
        rate = distillation.TUNING_RATE if tune else distillation.LEARNING_RATE
        distillation.distil(
            network, pictures[held:], truth[held:], steps=steps, rate=rate, seed=settings.seed
        )
        distilled.save(network, trained := Path(scratch, "weights.safetensors"))
        built_in, score = (
            fidelity.agreement(DistilledEncoder(weights)(list(pictures[:held])), truth[:held])
            for weights in (distilled.WEIGHTS, trained)
        )
    if tune and score.r2 <= built_in.r2:
        raise CheckError(
            f"Tuning took R² from {built_in.r2:.4f} to {score.r2:.4f}, so {output} was not "
            "written. Keep the built-in weights, or tune on more windows."
        )
    log.info("On the same windows, the built-in weights have an R² of %.4f.", built_in.r2)
    distilled.save(network, output)
    return score


def _teacher(settings: EncoderSettings) -> VaeEncoder:
    """The VAE, if its latents have the shape of the distilled encoder's."""
    vae = VaeEncoder(settings.vae)
    if vae.form != (4, 8):
        raise InputError(
            f"{settings.vae} makes {vae.form[0]} channels at 1/{vae.form[1]} of a picture's side, "
            "and the distilled encoder makes 4 at 1/8. Choose a VAE of Stable Diffusion 1 or 2."
        )
    return vae


def _spread(setup: Setup, count: int) -> Windows:
    windows = setup.selection.windows
    random = np.random.default_rng(setup.settings.seed)
    return windows[np.sort(random.choice(len(windows), min(count, len(windows)), replace=False))]
