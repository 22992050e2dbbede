import numpy as np
import pytest

from placeweave.morphology import fidelity
from tests.morphology.towns import tiny_vae


def test_ssim_equals_the_formula_applied_patch_by_patch():
    random = np.random.default_rng(0)
    a = random.random((14, 14))
    b = (a + random.random((14, 14))) / 3
    bell = np.exp(-(np.arange(-5, 6) ** 2) / (2 * 1.5**2))
    weights, scores = np.outer(bell, bell).ravel(), []
    for y, x in np.ndindex(4, 4):
        patches = [picture[y : y + 11, x : x + 11].ravel() for picture in (a, b)]
        m, n = np.average(patches, axis=1, weights=weights)
        (v, c), (_, w) = np.cov(patches, aweights=weights, bias=True)
        scores.append((2 * m * n + 1e-4) * (2 * c + 9e-4) / (m * m + n * n + 1e-4) / (v + w + 9e-4))
    assert fidelity.ssim(a, b) == pytest.approx(np.mean(scores))
    assert fidelity.ssim(a, a) == pytest.approx(1)


def test_guessing_each_channels_mean_scores_zero():
    truth = np.random.default_rng(0).normal(np.arange(4)[:, None, None], size=(5, 4, 8, 8))
    mean = np.broadcast_to(truth.mean((0, 2, 3), keepdims=True), truth.shape)
    assert fidelity.agreement(mean, truth).r2 == pytest.approx(0, abs=1e-9)


def test_a_perceptual_distance_gets_both_pictures_from_minus_one_to_one(tmp_path):
    pictures = np.full((2, 32, 32), 255, np.uint8)

    def grey_error(original, copy):
        assert original.shape == copy.shape == (1, 3, 32, 32)
        return ((original - copy).mean(1) / 2).square().mean()

    found = fidelity.reconstruction(tiny_vae(tmp_path), pictures, grey_error)
    assert found.lpips == pytest.approx(found.mse, rel=1e-4)
