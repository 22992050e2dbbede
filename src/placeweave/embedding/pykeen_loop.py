"""Any other PyKEEN model, trained by PyKEEN's own loop one epoch at a time."""

from collections import defaultdict
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

import numpy as np
import torch
from pykeen.training import SLCWATrainingLoop, TrainingCallback
from torch import Tensor

from placeweave.embedding.graph import TRAIN, Graph
from placeweave.embedding.learners import Proceed
from placeweave.embedding.models import Scorer, Weights
from placeweave.embedding.pykeen_models import STATE, PykeenScorer, new_model, triples_factory
from placeweave.embedding.recipes import Recipe

_OPTIMISERS = {"adam": torch.optim.Adam, "adagrad": torch.optim.Adagrad}


class PykeenLearner:
    def __init__(
        self, graph: Graph, recipe: Recipe, visits: Mapping[str, float], device: torch.device
    ) -> None:
        self._graph, self._recipe = graph, recipe
        self._train = graph.part(TRAIN)
        by_relation = np.array([visits.get(relation.layer, 1.0) for relation in graph.relations])
        self._visits = by_relation[self._train[:, 1]]
        self._model = new_model(recipe, triples_factory(graph, self._train)).to(device)
        optimiser = _OPTIMISERS[recipe.optimiser]
        self._optimiser = optimiser(self._model.get_grad_params(), lr=recipe.rate)

    def epoch(self, number: int, random: np.random.Generator, proceed: Proceed) -> float:
        repeats = (self._visits + random.random(len(self._visits))).astype(int)
        triples = triples_factory(self._graph, np.repeat(self._train, repeats, axis=0))
        loop = SLCWATrainingLoop(
            model=self._model,
            triples_factory=triples,
            optimizer=self._optimiser,
            automatic_memory_optimization=False,
            negative_sampler_kwargs={
                "num_negs_per_pos": self._recipe.negatives,
                "corruption_scheme": ("tail",),
            },
        )
        batch = min(self._recipe.batch, triples.num_triples)
        watch = _Watch(proceed, batch / (2 * triples.num_triples))
        with suppress(_OutOfTimeError):
            loop.train(
                triples,
                batch_size=batch,
                continue_training=number > 1,
                callbacks=watch,
                use_tqdm=False,
                pin_memory=False,
            )
        # The loop makes an optimiser of its own when it starts afresh.
        self._optimiser = loop.optimizer
        return float(np.mean(watch.losses))

    def scorer(self) -> Scorer:
        return PykeenScorer(self._model, self._recipe.dimensions)

    @torch.no_grad()
    def weights(self) -> Weights:
        vectors = self._model.eval().get_submodule("entity_representations.0")(indices=None)
        vectors = torch.view_as_real(vectors) if vectors.is_complex() else vectors
        tensors = self._model_state() | {"entities": vectors.flatten(1)}
        return {name: tensor.detach().cpu().numpy().copy() for name, tensor in tensors.items()}

    def state(self) -> dict[str, Tensor]:
        moments = self._optimiser.state_dict()["state"]
        return self._model_state() | {
            f"optimiser/{parameter}/{name}": tensor
            for parameter, tensors in moments.items()
            for name, tensor in tensors.items()
        }

    def restore(self, state: Mapping[str, Tensor]) -> None:
        self._model.load_state_dict(
            {name: state[STATE + name] for name in self._model.state_dict()}
        )
        moments: dict[int, dict[str, Tensor]] = defaultdict(dict)
        for key, tensor in state.items():
            if key.startswith("optimiser/"):
                _, parameter, name = key.split("/")
                moments[int(parameter)][name] = tensor.clone()
        self._optimiser.load_state_dict(self._optimiser.state_dict() | {"state": moments})

    def _model_state(self) -> dict[str, Tensor]:
        # Copies, since some models list one tensor under two names.
        return {STATE + name: tensor.clone() for name, tensor in self._model.state_dict().items()}


class _OutOfTimeError(Exception):
    pass


class _Watch(TrainingCallback):
    def __init__(self, proceed: Proceed, share: float) -> None:
        super().__init__()
        self._proceed, self._share = proceed, share
        self.losses: list[float] = []

    def on_batch(self, epoch: int, batch: Any, batch_loss: float, **options: Any) -> None:
        self.losses.append(batch_loss)
        if not self._proceed(self._share):
            raise _OutOfTimeError
