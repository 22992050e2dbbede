"""Whether the validation is honest, on a synthetic town with one planted effect."""

import numpy as np
import pytest
from sklearn.metrics import r2_score

from placeweave.morphology import latents, metrics
from placeweave.morphology.design import Design
from placeweave.morphology.indicators import Indicator, noise
from placeweave.morphology.inputs import Inputs
from placeweave.morphology.study import marginal_efficiency, run_study
from placeweave.morphology.windows import select
from placeweave.project.morphology import MorphSettings
from tests.morphology.towns import town

PLANTED, NOISE = 0, 1


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    settings = MorphSettings(
        windows={"pixels": 32},
        training={"epochs": 12, "searches": 2, "batch": 64, "learning_rate": 0.003},
        scale=1000,
        scales=(50_000,),
        share=0.3,
        folds=3,
        holdout=True,
        contrast="random",
    )
    city = town(2700)
    windows = select(city, settings.windows).windows
    encoding = latents.Encoding(city, windows, settings.windows, settings.encoder)
    inputs = Inputs(metrics.measure(city, windows), np.load(latents.cached(encoding)))
    form = inputs.metrics[:, metrics.NAMES.index("floor_area_ratio")]
    values = form + 0.2 * noise(windows, seed=7).values + windows.centres[:, 0] / 3000
    planted = Indicator(
        "heat", "Heat", "environmental", values, 2020, {2024: values + 9, 2030: -values}
    )
    folder = tmp_path_factory.mktemp("study")
    design = Design(windows, settings)
    return run_study(design, inputs, [planted], models=folder / "models", scratch=folder)


def r2(trial, column):
    return {model: trial.r2(model)[column] for model in trial.predicted}


def test_noise_scores_near_or_below_zero_by_default(study):
    assert study.design.settings.split == "blocks"
    assert max(r2(study.main, NOISE).values()) < 0.05


def test_noise_scores_high_under_the_random_split(study):
    assert max(r2(study.by_split["random"], NOISE).values()) > 0.4


def test_every_model_finds_the_planted_effect(study):
    assert min(r2(study.main, PLANTED).values()) > 0.6


def test_r2_is_that_of_scikit_learn_on_the_test_windows(study):
    trial, tested = study.main, study.main.fold == 0
    expected = r2_score(
        trial.observed[tested], trial.predicted["mlp"][tested], multioutput="raw_values"
    )
    assert trial.r2("mlp") == pytest.approx(expected)
    assert np.isnan(trial.predicted["mlp"][~tested]).all()


def test_a_later_year_is_scored_without_refitting(study):
    risen, reversed_ = study.transfers
    assert risen.r2 == pytest.approx(r2(study.main, PLANTED))
    assert risen.nrmse["ridge"] == pytest.approx(study.main.mse("ridge")[PLANTED] ** 0.5)
    assert reversed_.correlation == pytest.approx(-1)
    assert max(reversed_.r2.values()) < -1


def test_de_averaging_removes_distant_autocorrelation(study):
    assert study.moran[1000][1] < study.moran[None][1]


def test_a_scale_without_windows_is_left_out(study):
    assert list(study.by_scale) == [1000]


def test_marginal_efficiency_is_per_kilometre():
    found = marginal_efficiency([1000, 1500, 2500], np.array([0.2, 0.3, 0.35]))
    assert found == pytest.approx([0.2, 0.05])
