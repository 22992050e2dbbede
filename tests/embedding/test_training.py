"""One contract for every model: the two fast ones, and one that runs on PyKEEN's loop."""

import signal
import subprocess
import sys
from dataclasses import replace
from functools import cache

import numpy as np
import pytest
from pykeen.evaluation import RankBasedEvaluator

from placeweave.embedding import training
from placeweave.embedding.evaluation import Validation, evaluate
from placeweave.embedding.graph import TEST
from placeweave.embedding.models import Frequency
from placeweave.embedding.pykeen_models import model_class, triples_factory
from placeweave.embedding.recipes import recipe_for
from placeweave.embedding.trained import TrainedModel
from placeweave.errors import InputError
from tests.conftest import ROOT
from tests.embedding.graphs import clubs

pytestmark = pytest.mark.filterwarnings("ignore:Training instances are always shuffled")

GRAPH = clubs()
RECIPES = {
    "ComplEx": recipe_for("complex", dimensions=16, epochs=6, negatives=32),
    "ConvE": recipe_for("conve", dimensions=24, epochs=12, rate=0.02),
    "DistMult": recipe_for("DistMult", dimensions=16, epochs=6, rate=0.05, batch=128),
}
every_model = pytest.mark.parametrize("name", RECIPES)


@cache
def trained(name):
    return TrainedModel(GRAPH, RECIPES[name], training.train(GRAPH, RECIPES[name]).weights)


def assert_equal(weights, others):
    assert weights.keys() == others.keys()
    for name, array in weights.items():
        np.testing.assert_array_equal(array, others[name])


@every_model
def test_it_beats_the_baseline(name):
    baseline = evaluate(Frequency(GRAPH), GRAPH).headline.both.mrr
    assert evaluate(trained(name).scorer, GRAPH).headline.both.mrr > 1.5 * baseline


@every_model
def test_pykeens_evaluator_gives_the_same_numbers(name):
    model = trained(name).to_pykeen()
    assert type(model) is model_class(name)
    theirs = RankBasedEvaluator().evaluate(
        model,
        triples_factory(GRAPH, GRAPH.part(TEST)).mapped_triples[: np.sum(GRAPH.parts == TEST)],
        additional_filter_triples=[triples_factory(GRAPH, GRAPH.triples).mapped_triples],
        batch_size=256,
        use_tqdm=False,
    )
    ours = evaluate(trained(name).scorer, GRAPH).headline
    for side, metrics in {"tail": ours.tails, "head": ours.heads, "both": ours.both}.items():
        assert theirs.get_metric(f"{side}.realistic.mrr") == pytest.approx(metrics.mrr, abs=1e-5)
        for top in (1, 3, 10):
            hits = theirs.get_metric(f"{side}.realistic.hits@{top}")
            assert hits == pytest.approx(getattr(metrics, f"hits_at_{top}"))


@every_model
def test_a_resumed_run_ends_as_an_unbroken_one_of_the_same_seed(name, tmp_path, monkeypatch):
    monkeypatch.setattr(training, "SECONDS_BETWEEN_CHECKPOINTS", 0)
    training.train(GRAPH, replace(RECIPES[name], epochs=2), checkpoint=tmp_path / "state")
    first = training.train(GRAPH, replace(RECIPES[name], epochs=2), checkpoint=tmp_path / "state")
    resumed = training.train(GRAPH, RECIPES[name], checkpoint=tmp_path / "state")
    assert resumed.curve[:2] == first.curve
    assert_equal(resumed.weights, trained(name).weights)


@every_model
def test_it_scores_alike_after_saving(name, tmp_path):
    trained(name).save(tmp_path)
    loaded = TrainedModel.load(tmp_path)
    assert loaded.recipe == RECIPES[name]
    assert evaluate(loaded.scorer, loaded.graph) == evaluate(trained(name).scorer, GRAPH)


@every_model
def test_the_budget_stops_it_within_an_epoch(name):
    result = training.train(GRAPH, RECIPES[name], seconds=0)
    assert (len(result.curve), result.ending) == (1, "the time ran out")
    assert np.isfinite(result.weights["entities"]).all()


def test_a_killed_process_leaves_a_checkpoint_to_go_on_from(tmp_path):
    script = f"""
import os, signal
from pathlib import Path
from placeweave.embedding import training
from placeweave.embedding.recipes import Recipe
from tests.embedding.graphs import clubs

training.SECONDS_BETWEEN_CHECKPOINTS = 0
epoch = training.FastLearner.epoch
die = lambda share: os.kill(os.getpid(), signal.SIGKILL)
training.FastLearner.epoch = lambda it, n, random, go: epoch(it, n, random, die if n == 3 else go)
training.train(clubs(), {RECIPES["ComplEx"]!r}, checkpoint=Path({str(tmp_path / "state")!r}))
"""
    assert subprocess.run([sys.executable, "-c", script], cwd=ROOT).returncode == -signal.SIGKILL
    assert (tmp_path / "state").exists()
    resumed = training.train(GRAPH, RECIPES["ComplEx"], checkpoint=tmp_path / "state")
    assert_equal(resumed.weights, trained("ComplEx").weights)


def test_another_seed_gives_other_weights():
    other = training.train(GRAPH, replace(RECIPES["ComplEx"], seed=1))
    assert not np.allclose(other.weights["entities"], trained("ComplEx").weights["entities"])


def test_early_stopping_keeps_the_best_epoch():
    recipe = replace(RECIPES["ComplEx"], epochs=200, patience=2)
    result = training.train(GRAPH, recipe)
    assert result.best.number < len(result.curve) <= result.best.number + 2 < 200
    mrr, _ = Validation(GRAPH).scores(TrainedModel(GRAPH, recipe, result.weights).scorer)
    assert mrr == result.best.mrr


def test_predictions_can_leave_facts_out_and_never_offer_the_anchor():
    model, anchor = trained("ComplEx"), np.array([7])
    [everyone], [new] = (model.predict(anchor, 4, 1000, new=flag) for flag in (False, True))
    friends = set(GRAPH.known(4)[7])
    assert everyone.scores.sum() == pytest.approx(1)
    assert (np.diff(everyone.scores) <= 0).all()
    assert set(everyone.entities) == set(range(120)) - {7}
    assert list(new) == [answer for answer in everyone if answer[0] not in friends]


def test_nearest_entities_are_those_of_a_plain_cosine():
    model, people = trained("ComplEx"), np.arange(120)
    units = model.weights["entities"][people]
    units = units / np.linalg.norm(units, axis=1, keepdims=True)
    [ranking] = model.vectors.nearest(np.array([7]), people, 5)
    assert ranking.entities.tolist() == np.argsort(-units @ units[7])[1:6].tolist()
    assert ranking.scores == pytest.approx(units[ranking.entities] @ units[7], abs=1e-6)
    assert set(model.vectors.resembling(np.array([1, 7, 13]), people[20:], 8).entities % 6) == {1}


@pytest.mark.parametrize(
    ("text", "message"), [('{"format": 2}', "newer Placeweave"), ("[", "damaged")]
)
def test_a_model_that_cannot_be_read_is_refused(tmp_path, text, message):
    (tmp_path / "model.json").write_text(text)
    with pytest.raises(InputError, match=message):
        TrainedModel.load(tmp_path)


def test_the_paper_preset_is_the_papers():
    recipe = recipe_for(preset="paper")
    assert (recipe.model, recipe.rate, recipe.epochs, recipe.patience) == ("ConvE", 0.001, 100, 0)
