import json

import numpy as np
import pytest
import torch

from placeweave.errors import CheckError, InputError
from placeweave.morphology import distillation, distilled, fidelity
from placeweave.workflows.morph import checks
from placeweave.workflows.morph.setup import Setup
from tests.morphology.towns import tiny_vae, town
from tests.workflows.morph.layers import ORIGIN, save


@pytest.fixture
def setup(tmp_path):
    city = town(1800, origin=ORIGIN)
    path = save(tmp_path / "town.gpkg", city.shapes, floors=city.floors)
    vae = tiny_vae(tmp_path / "vae")
    return Setup.of_file(path).changed(windows={"pixels": 32, "stride": 100}, encoder={"vae": vae})


def test_a_distilled_encoder_passes_the_audit_that_another_fails(setup, tmp_path):
    weights = tmp_path / "own.safetensors"
    held_out = checks.distil([setup], weights, count=200, steps=150)
    own = checks.audit(setup.changed(encoder={"weights": weights}))
    assert min(held_out.r2, own.r2) > 0.25
    assert checks.audit(setup).r2 < 0


def test_tuning_that_does_harm_writes_nothing(setup, tmp_path, monkeypatch):
    monkeypatch.setattr(distillation, "TUNING_RATE", 10)
    with pytest.raises(CheckError, match="Keep the built-in weights"):
        checks.distil([setup], tmp_path / "worse.safetensors", count=8, steps=3, tune=True)
    assert not (tmp_path / "worse.safetensors").exists()


def test_a_vae_of_another_shape_is_no_teacher(setup, tmp_path):
    other = setup.changed(encoder={"vae": tiny_vae(tmp_path / "wide", channels=16)})
    with pytest.raises(InputError, match="makes 16 channels"):
        checks.audit(other)


def test_each_vae_is_scored_on_the_same_windows(setup, tmp_path):
    first, second = setup.encoder.vae, tiny_vae(tmp_path / "second", seed=1)
    a, b, again = checks.compare_vaes(setup, [first, second, first], count=2)
    assert a == again
    assert a.mse != b.mse
    assert a.lpips is None


def test_probing_reads_intensity_from_the_latents(setup):
    training = {"epochs": 15, "batch": 16, "learning_rate": 0.003}
    probes = checks.probe(setup.changed(training=training, split="groups"))
    assert len(probes) == 22
    assert {probe.metric: probe.r2 for probe in probes}["floor_area_ratio"] > 0.4
    assert np.isfinite(probes[0].deviation)


def test_each_check_runs_from_the_command_line_on_a_project(cli, setup, tmp_path):
    (tmp_path / "placeweave.toml").write_text(
        """title = "Form"
        base = "https://example.org/form/"
        [morph]
        footprints.file = "town.gpkg"
        windows = { pixels = 32, stride = 150 }
        encoder.vae = "vae"
        training.epochs = 1
        """
    )

    def result(*arguments):
        done = cli("-C", tmp_path, "morph", *arguments, "--json")
        assert done.status == 0, done.err
        return json.loads(done.out)

    weights = tmp_path / "tuned.safetensors"
    assert "r2" in result("distil", "-o", weights, "--windows", 8, "--steps", 3, "--tune")
    assert result("audit", "--weights", weights) != result("audit")
    assert result("vaes", "--vae", setup.encoder.vae, "--windows", 1)["vaes"][0]["mse"] > 0
    assert result("probe", "--split", "random")["metrics"][0]["encoder"] == "distilled"
    assert result("encode", "--limit", 3)["shape"] == [3, 4, 4, 4]


def test_a_little_tuning_keeps_what_the_built_in_weights_know(shared):
    pairs = np.load(shared / "data/latents/new-york-pairs.npz")
    tiles, latents, network = pairs["tiles"], pairs["latents"], distilled.load()
    rate = distillation.TUNING_RATE
    distillation.distil(network, tiles[:3], latents[:3], steps=5, rate=rate, seed=0)
    guess = network(torch.from_numpy(tiles[64::48])).detach().numpy()
    assert fidelity.agreement(guess, latents[64::48]).r2 > 0.93
