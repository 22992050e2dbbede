"""Trained weights as a PyKEEN model, and any PyKEEN model as a scorer."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from pykeen.models import ERModel, Model, model_resolver
from pykeen.triples import TriplesFactory
from torch import Tensor

from placeweave.arrays import Floats
from placeweave.embedding.graph import TRAIN, Graph, Ids
from placeweave.embedding.models import Weights
from placeweave.embedding.recipes import Recipe
from placeweave.errors import InputError, suggestion

STATE = "pykeen/"
"""The prefix of a PyKEEN model's own tensors among the weights."""

_NUMBERS_AT_ONCE = 30_000_000
_CONVE_LAYERS = {
    "image_norm": "hr2d.0",
    "convolution": "hr2d.2",
    "map_norm": "hr2d.3",
    "projection": "hr1d.0",
    "query_norm": "hr1d.2",
}


def triples_factory(graph: Graph, triples: Ids) -> TriplesFactory:
    """Some of the graph's triples for PyKEEN, with each symmetric pair written both ways."""
    symmetric = np.array([relation.symmetric for relation in graph.relations])[triples[:, 1]]
    names = [relation.name for relation in graph.relations]
    labels = [
        r.name if names.count(r.name) == 1 else f"{r.name} {r.layer}" for r in graph.relations
    ]
    return TriplesFactory(
        torch.from_numpy(np.concatenate([triples, triples[symmetric, ::-1]]).astype(np.int64)),
        entity_to_id={name: number for number, name in enumerate(graph.entities)},
        relation_to_id={label: number for number, label in enumerate(labels)},
        create_inverse_triples=True,
    )


def model_class(name: str) -> Any:
    known = {kind.__name__.lower(): kind for kind in model_resolver if issubclass(kind, ERModel)}
    if name.lower() not in known:
        advice = suggestion(name, sorted(kind.__name__ for kind in known.values()))
        raise InputError(f'There is no model "{name}". {advice}')
    return known[name.lower()]


def new_model(recipe: Recipe, training: TriplesFactory) -> Model:
    """The untrained PyKEEN model that a recipe names."""
    kind = model_class(recipe.model)
    try:
        model: Model = kind(
            triples_factory=training,
            random_seed=recipe.seed,
            embedding_dim=recipe.dimensions,
            loss="crossentropy",
        )
    except (TypeError, ValueError, AttributeError) as error:
        raise InputError(
            f"PyKEEN cannot make {kind.__name__} from triples alone ({error}). Choose another."
        ) from error
    return model


def as_pykeen(graph: Graph, recipe: Recipe, weights: Weights) -> Model:
    """A PyKEEN model with these weights, which puts entities that are no candidates last."""
    model = new_model(recipe, triples_factory(graph, graph.part(TRAIN)))
    convert = {"ComplEx": _complex_state, "ConvE": _conve_state}.get(recipe.model, _own_state)
    state = {name: torch.tensor(array) for name, array in convert(weights).items()}
    model.load_state_dict(model.state_dict() | state)

    allowed = torch.zeros(len(graph.pools), len(graph.entities), dtype=torch.bool)
    for row, pool in zip(allowed, graph.pools, strict=True):
        row[torch.tensor(pool)] = True
    pool_of, score_all = torch.tensor(graph.pool_of), model.score_t
    # A symmetric relation is its own inverse.
    questions = torch.tensor(
        np.c_[2 * np.arange(len(graph.relations)), graph.head_questions].ravel()
    )

    # With inverse relations, PyKEEN asks for heads through this method too.
    def score_t(hr_batch: Tensor, *, tails: Tensor | None = None, **options: Any) -> Tensor:
        asked = questions[hr_batch[:, 1].cpu()]
        queries = torch.stack([hr_batch[:, 0], asked.to(hr_batch)], dim=1)
        scores = score_all(queries, tails=tails, **options)
        mask = allowed[pool_of[asked]].to(scores.device)
        if tails is not None:
            mask = mask.gather(1, tails.expand(len(mask), -1))
        return scores.masked_fill(~mask, torch.finfo(scores.dtype).min)

    model.score_t = score_t  # type: ignore[method-assign]
    return model.eval()


@dataclass(frozen=True)
class PykeenScorer:
    model: Model
    dimensions: int

    @torch.no_grad()
    def scores(self, anchors: Ids, question: int, candidates: Ids) -> Floats:
        device = self.model.eval().device
        queries = torch.tensor(
            np.c_[anchors, np.full(len(anchors), question)], device=device
        ).long()
        tails = torch.tensor(candidates, device=device).long()
        # PyKEEN broadcasts, so its memory grows with queries, candidates and dimensions together.
        step = max(_NUMBERS_AT_ONCE // (len(candidates) * self.dimensions), 1)
        blocks = [self.model.score_t(block, tails=tails) for block in queries.split(step)]
        return torch.cat(blocks).cpu().numpy()


def _tables(weights: Weights) -> dict[str, Floats]:
    return {
        "entity_representations.0._embeddings.weight": weights["entities"],
        "relation_representations.0._embeddings.weight": weights["relations"],
    }


def _complex_state(weights: Weights) -> Weights:
    return {
        name: np.stack(np.split(table, 2, axis=1), axis=2).reshape(table.shape)
        for name, table in _tables(weights).items()
    }


def _conve_state(weights: Weights) -> Weights:
    state = _tables(weights)
    state["entity_representations.1._embeddings.weight"] = weights["biases"][:, None]
    for name, array in weights.items():
        layer, _, part = name.partition(".")
        if layer in _CONVE_LAYERS:
            state[f"interaction.{_CONVE_LAYERS[layer]}.{part}"] = array
    # Our feature maps have their channels last, and PyKEEN's have them first.
    projection, channels = weights["projection.weight"], len(weights["convolution.bias"])
    reordered = projection.reshape(len(projection), -1, channels).swapaxes(1, 2)
    return state | {"interaction.hr1d.0.weight": reordered.reshape(projection.shape)}


def _own_state(weights: Weights) -> Weights:
    return {k.removeprefix(STATE): array for k, array in weights.items() if k.startswith(STATE)}
