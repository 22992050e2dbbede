"""The training loop: validation, early stopping, a time budget, and checkpoints to resume from."""

import json
import math
import time
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from pathlib import Path

import numpy as np
import torch
from safetensors import safe_open
from safetensors.torch import save_file

from placeweave.devices import named_device
from placeweave.embedding.evaluation import Validation
from placeweave.embedding.graph import TEST, Graph
from placeweave.embedding.learners import FastLearner, Learner
from placeweave.embedding.models import FAST_MODELS, Weights
from placeweave.embedding.recipes import Recipe
from placeweave.errors import check_format
from placeweave.files import replacing
from placeweave.progress import log, progress

CHECKPOINT_FORMAT = 1
SECONDS_BETWEEN_CHECKPOINTS = 30
_LEAST_GAIN = 0.001
_BEST = "best/"
_MOST_KEPT_FOR_SCORING = 0.2


@dataclass(frozen=True)
class Epoch:
    number: int
    seconds: float
    """Since training began, validation included."""
    loss: float
    mrr: float
    hits_at_10: float


@dataclass
class Training:
    curve: list[Epoch] = field(default_factory=list)
    weights: Weights = field(default_factory=dict)
    """Those of the best epoch."""
    ending: str = "all epochs were run"

    @property
    def best(self) -> Epoch:
        return max(self.curve, key=lambda epoch: epoch.mrr)


def train(
    graph: Graph,
    recipe: Recipe,
    *,
    visits: Mapping[str, float] | None = None,
    seconds: float | None = None,
    checkpoint: Path | None = None,
    device: str = "auto",
    description: str = "Training",
) -> Training:
    """Train on the graph's training triples, and keep the epoch with the best validation MRR.

    `visits` says how often each layer's triples are seen in an epoch (once, if not named).
    `seconds` is for training and for scoring the test triples afterwards. If `checkpoint` exists,
    training goes on from it, to the result that it would have had without the interruption.
    """
    start = time.monotonic()
    deadline = start + (math.inf if seconds is None else seconds)
    validation = Validation(graph)
    torch.manual_seed(recipe.seed)
    learner = _learner(graph, recipe, visits or {}, named_device(device))
    training = Training()
    if checkpoint and checkpoint.exists():
        training = _resume(checkpoint, learner)
        start -= training.curve[-1].seconds
        log.info("%s: going on after epoch %d.", description, len(training.curve))
    saved, reserve = time.monotonic(), 0.0

    with progress(description, recipe.epochs) as advance:

        def proceed(share: float) -> bool:
            advance(share)
            return time.monotonic() < deadline - reserve

        advance(len(training.curve))
        for number in range(len(training.curve) + 1, recipe.epochs + 1):
            # Each epoch has a seed of its own, so that a checkpoint needs no generator's state.
            random = np.random.default_rng([recipe.seed, number])
            torch.manual_seed(int(random.integers(2**62)))
            loss = learner.epoch(number, random, proceed)
            trained = time.monotonic()
            mrr, hits = validation.scores(learner.scorer())
            now = time.monotonic()
            training.curve.append(Epoch(number, now - start, loss, mrr, hits))
            if training.best.number == number:
                training.weights = learner.weights()

            scoring = (now - trained) * (1 + np.sum(graph.parts == TEST) / len(validation.triples))
            reserve = min(scoring, _MOST_KEPT_FOR_SCORING * (deadline - start))
            if recipe.patience and _stalled(training.curve, recipe.patience):
                training.ending = f"{recipe.patience} epochs brought no gain"
                break
            if number < recipe.epochs and not proceed(0):
                training.ending = "the time ran out"
                break
            if checkpoint and now - saved >= SECONDS_BETWEEN_CHECKPOINTS:
                _save(checkpoint, learner, training)
                saved = time.monotonic()
    return training


def _stalled(curve: list[Epoch], patience: int) -> bool:
    earlier = max((epoch.mrr for epoch in curve[:-patience]), default=-math.inf)
    return max(epoch.mrr for epoch in curve[-patience:]) < earlier + _LEAST_GAIN


def _learner(
    graph: Graph, recipe: Recipe, visits: Mapping[str, float], device: torch.device
) -> Learner:
    if recipe.model in FAST_MODELS:
        return FastLearner(graph, recipe, visits, device)
    from placeweave.embedding.pykeen_loop import PykeenLearner

    return PykeenLearner(graph, recipe, visits, device)


def _save(path: Path, learner: Learner, training: Training) -> None:
    best = {_BEST + name: torch.from_numpy(array) for name, array in training.weights.items()}
    curve = json.dumps([asdict(epoch) for epoch in training.curve])
    with replacing(path) as draft:
        save_file(learner.state() | best, draft, {"format": str(CHECKPOINT_FORMAT), "curve": curve})


def _resume(path: Path, learner: Learner) -> Training:
    with safe_open(path, "pt") as file:
        metadata, tensors = file.metadata(), {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118
    check_format(path, int(metadata["format"]), CHECKPOINT_FORMAT)
    learner.restore(tensors)
    best = {
        name.removeprefix(_BEST): tensor.numpy().copy()
        for name, tensor in tensors.items()
        if name.startswith(_BEST)
    }
    return Training([Epoch(**epoch) for epoch in json.loads(metadata["curve"])], best)
