from concurrent.futures import ThreadPoolExecutor
from functools import partial

import numpy as np
import pytest
import torch
from safetensors.torch import load_file, save_file

from placeweave import devices
from placeweave.errors import InputError
from placeweave.morphology import distilled
from placeweave.morphology.encoders import load_encoder, load_vae
from placeweave.morphology.fidelity import agreement
from placeweave.project.morphology import EncoderSettings
from tests.morphology.towns import tiny_vae


@pytest.fixture(scope="module")
def pairs(shared):
    with np.load(shared / "data/latents/new-york-pairs.npz") as file:
        return file["tiles"], file["latents"]


def test_the_distilled_encoder_imitates_sd_vae_at_either_precision(pairs, monkeypatch):
    pictures, truth = (array[::4] for array in pairs)
    found = load_encoder(EncoderSettings())(list(pictures))
    assert agreement(found, truth).r2 > 0.96
    monkeypatch.setattr(devices, "has_bfloat16", lambda device: False)
    exact = load_encoder(EncoderSettings())(list(pictures[:4]))
    assert agreement(found[:4], exact).relative_error < 0.01


def test_the_real_sd_vae_gives_the_recorded_latent(pairs):
    try:
        encoder = load_encoder(EncoderSettings(name="sd-vae"))
    except InputError as error:
        pytest.skip(f"the weights of SD-VAE cannot be downloaded: {error}")
    assert agreement(encoder([pairs[0][0]]), pairs[1][:1]).relative_error < 0.005


def test_any_vae_gives_the_posterior_mean_of_diffusers(tmp_path):
    folder = tiny_vae(tmp_path, channels=6)
    pictures = np.random.default_rng(0).integers(0, 256, (3, 64, 64), np.uint8)
    images = torch.tensor(pictures / 127.5 - 1).float()[:, None].repeat(1, 3, 1, 1)
    expected = load_vae(folder).encode(images).latent_dist.mean.numpy()
    found = load_encoder(EncoderSettings(name="sd-vae", vae=folder))(list(pictures))
    assert agreement(found, expected).relative_error < 0.005


def test_several_cores_keep_the_order_of_windows_and_the_number_of_threads(request):
    request.addfinalizer(partial(torch.set_num_threads, torch.get_num_threads()))
    pictures = np.random.default_rng(0).integers(0, 256, (7, 64, 64), np.uint8)
    encoder = load_encoder(EncoderSettings())
    torch.set_num_threads(3)
    together = encoder(list(pictures))
    assert np.array_equal(together, np.concatenate([encoder([picture]) for picture in pictures]))
    with ThreadPoolExecutor(1) as later:
        assert later.submit(torch.get_num_threads).result() == 3


def test_weights_that_cannot_be_used_are_refused(tmp_path):
    with pytest.raises(InputError, match="Cannot load the VAE"):
        load_vae(str(tmp_path))
    (path := tmp_path / "weights.safetensors").write_text("not weights")
    with pytest.raises(InputError, match="does not hold the weights"):
        distilled.load(path)
    save_file(load_file(distilled.WEIGHTS), path, {"placeweave-format": "2"})
    with pytest.raises(InputError, match="newer Placeweave"):
        distilled.load(path)
