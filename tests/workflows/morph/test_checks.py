import numpy as np
import pytest

from placeweave.errors import InputError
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


def test_a_vae_of_another_shape_is_no_teacher(setup, tmp_path):
    other = setup.changed(encoder={"vae": tiny_vae(tmp_path / "wide", channels=16)})
    with pytest.raises(InputError, match="makes 16 channels"):
        checks.audit(other)


def test_each_vae_is_scored_on_the_same_windows(setup, tmp_path):
    first, second = setup.encoder.vae, tiny_vae(tmp_path / "second", seed=1)
    a, b, again = checks.compare_vaes(setup, [first, second, first], count=2)
    assert a == again
    assert (a.mse != b.mse, a.lpips) == (True, None)


def test_probing_reads_intensity_from_the_latents(setup):
    training = {"epochs": 15, "batch": 16, "learning_rate": 0.003}
    probes = checks.probe(setup.changed(training=training, split="groups"))
    assert len(probes) == 22
    assert {probe.metric: probe.r2 for probe in probes}["floor_area_ratio"] > 0.4
    assert np.isfinite(probes[0].deviation)
