import numpy as np
import pytest

from placeweave.morphology.inputs import Inputs
from placeweave.morphology.models import Model
from placeweave.morphology.networks import SqueezeExcitation, latent_cnn
from placeweave.morphology.splits import Split
from placeweave.project.morphology import MorphSettings, TrainingSettings

SPLIT = Split(np.arange(240), np.arange(240, 300), np.arange(300, 360))
SETTINGS = TrainingSettings(epochs=6, batch=32, searches=2, learning_rate=0.003)

every_model = pytest.mark.parametrize("name", MorphSettings().models)


def sample():
    """A target that both inputs show and that has gaps, one that has no values, and a constant."""
    random = np.random.default_rng(0)
    metrics = random.normal(size=(360, 3))
    latents = metrics[:, :1, None, None] + random.normal(size=(360, 4, 8, 8))
    target = np.where(random.random(360) < 0.3, np.nan, 1000 + 50 * metrics[:, 0])
    metrics[::17, 2] = np.nan
    return Inputs(metrics, latents), np.column_stack([target, target * np.nan, np.ones(360)])


@every_model
def test_a_model_learns_in_the_targets_unit_and_takes_no_gap_for_zero(name):
    inputs, targets = sample()
    model = Model(name, SETTINGS)
    predicted = model.predict(model.fit(inputs, targets, SPLIT, 0), inputs, SPLIT.test)
    assert np.sqrt(np.nanmean((predicted - targets[SPLIT.test])[:, 0] ** 2)) < 25
    assert np.isnan(predicted[:, 1:]).all()


@every_model
def test_test_windows_have_no_effect_on_what_is_fitted(name):
    inputs, targets = sample()
    model = Model(name, SETTINGS.model_copy(update={"epochs": 2}))
    before = model.fit(inputs, targets, SPLIT, 0)
    for array in (inputs.metrics, inputs.latents, targets):
        array[SPLIT.test] = 1e4
    np.testing.assert_equal(model.fit(inputs, targets, SPLIT, 0), before)


def test_the_latent_cnn_has_the_shape_that_the_paper_gives():
    network = latent_cnn(4, 16, convolutions=2)
    assert [m.out_channels for m in network if hasattr(m, "out_channels")][::2] == [
        32,
        64,
        128,
        256,
    ]
    assert sum(isinstance(layer, SqueezeExcitation) for layer in network) == 4
    assert (network[-4].weight.shape, network[-2].p, network[-1].weight.shape) == (
        (128, 256),
        0.5,
        (16, 128),
    )
