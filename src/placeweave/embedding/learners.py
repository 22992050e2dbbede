"""What the training loop asks of a model, and the fast trainer for ComplEx and ConvE."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Protocol

import numpy as np
import torch
from torch import Tensor

from placeweave.embedding.batches import Batches
from placeweave.embedding.evaluation import scored_triples
from placeweave.embedding.graph import TRAIN, Graph
from placeweave.embedding.models import FAST_MODELS, Scorer, Weights
from placeweave.embedding.networks import NETWORKS
from placeweave.embedding.recipes import Recipe
from placeweave.embedding.steps import Stepper

Proceed = Callable[[float], bool]
"""Told after each step what share of an epoch it was. Says whether there is time for another."""

# The average leans on about the last quarter of the epochs so far.
_RECENCY = 4


class Learner(Protocol):
    def epoch(self, number: int, random: np.random.Generator, proceed: Proceed) -> float:
        """Train for an epoch, counted from 1, and return the mean loss."""

    def scorer(self) -> Scorer: ...

    def weights(self) -> Weights:
        """A copy of what the scorer scores with."""

    def state(self) -> dict[str, Tensor]:
        """All that is needed to go on after the last epoch."""

    def restore(self, state: Mapping[str, Tensor]) -> None: ...


class FastLearner:
    """Its model is a running average of the weights after each epoch.

    That gains what a decaying rate would, with no need to know when training will end.
    """

    def __init__(
        self, graph: Graph, recipe: Recipe, visits: Mapping[str, float], device: torch.device
    ) -> None:
        # Freeing one large block makes glibc keep the memory of later, smaller ones. Otherwise
        # every step's temporaries are paged in afresh, which doubles the time.
        torch.empty(30 * 2**20, dtype=torch.uint8)
        self._batches = Batches(graph, recipe, visits)
        # The more facts there are of each entity, the less of a penalty each one needs.
        density = len(scored_triples(graph, TRAIN)) / len(graph.entities)
        recipe = replace(recipe, regularisation=recipe.regularisation / density)
        network = NETWORKS[recipe.model](len(graph.entities), 2 * len(graph.relations), recipe)
        self._network, self._model = network.to(device), FAST_MODELS[recipe.model]
        self._stepper = Stepper(network, recipe)
        self._average = {
            name: value.clone()
            for name, value in network.state_dict().items()
            if value.is_floating_point()
        }

    def epoch(self, number: int, random: np.random.Generator, proceed: Proceed) -> float:
        loss, cases = self._network.table.new_zeros(()), 0
        for batch in self._batches.epoch(random):
            loss += self._stepper.step(batch)
            cases += len(batch.answers)
            if not proceed(len(batch.answers) / self._batches.cases):
                break
        current = self._network.state_dict()
        for name, average in self._average.items():
            average.lerp_(current[name], _RECENCY / (number + _RECENCY - 1))
        return float(loss) / max(cases, 1)

    def scorer(self) -> Scorer:
        return self._model(self._arrays())

    def weights(self) -> Weights:
        return {name: array.copy() for name, array in self._arrays().items()}

    def state(self) -> dict[str, Tensor]:
        groups = {
            "network": self._network.state_dict(),
            "average": self._average,
            "optimiser": self._stepper.moments,
        }
        return {f"{group}/{k}": v for group, tensors in groups.items() for k, v in tensors.items()}

    def restore(self, state: Mapping[str, Tensor]) -> None:
        for name, tensor in self.state().items():
            tensor.copy_(state[name])

    def _arrays(self) -> Weights:
        weights = self._network.weights(self._average)
        return {name: tensor.cpu().numpy() for name, tensor in weights.items()}
