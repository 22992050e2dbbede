"""A trained model with its graph: predictions and similarity by entity number, and its files."""

import json
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Self

import numpy as np
from safetensors import SafetensorError
from safetensors.numpy import load_file, save_file

from placeweave.embedding.graph import Floats, Graph, Ids, Relation
from placeweave.embedding.models import FAST_MODELS, Scorer, Weights, rows
from placeweave.embedding.ranking import score_rows
from placeweave.embedding.recipes import Recipe
from placeweave.errors import InputError, needs_extra

if TYPE_CHECKING:
    from pykeen.models import Model

FORMAT = 1
VECTORS = "vectors.safetensors"
TRIPLES = "triples.safetensors"
NAMES = "model.json"


@dataclass(frozen=True)
class Ranking:
    """Entities, best first."""

    entities: Ids
    scores: Floats

    def __iter__(self) -> Iterator[tuple[int, float]]:
        return zip(self.entities.tolist(), self.scores.tolist(), strict=True)


@dataclass(frozen=True, eq=False)
class TrainedModel:
    graph: Graph
    recipe: Recipe
    weights: Weights

    @cached_property
    def scorer(self) -> Scorer:
        if self.recipe.model in FAST_MODELS:
            return FAST_MODELS[self.recipe.model](self.weights)
        with needs_extra("embed"):
            from placeweave.embedding.pykeen_models import PykeenScorer
        return PykeenScorer(self.to_pykeen(), self.recipe.dimensions)

    def to_pykeen(self) -> "Model":
        """This model as PyKEEN's class of the same name, with the graph's entity numbers."""
        with needs_extra("embed"):
            from placeweave.embedding.pykeen_models import as_pykeen
        return as_pykeen(self.graph, self.recipe, self.weights)

    def predict(self, anchors: Ids, question: int, top: int, *, new: bool) -> Iterator[Ranking]:
        """For each anchor, the likeliest answers and their shares of the probability.

        An anchor is no answer to itself unless that is a fact. `new` leaves facts out.
        """
        candidates, known = self.graph.candidates(question), self.graph.known(question)
        scored = score_rows(self.scorer, anchors, question, candidates)
        for anchor, scores in zip(anchors.tolist(), scored, strict=True):
            facts = known[anchor]
            if anchor not in facts:
                scores[candidates == anchor] = -np.inf
            chances = np.exp(scores - scores.max(initial=np.finfo(scores.dtype).min))
            if new:
                scores[np.isin(candidates, facts)] = -np.inf
            best = _best(scores, top)
            yield Ranking(candidates[best], chances[best] / chances.sum())

    def nearest(self, anchors: Ids, candidates: Ids, top: int) -> Iterator[Ranking]:
        """For each anchor, the other entities among sorted `candidates` with the largest cosine."""
        scored = score_rows(self.cosine, anchors, 0, candidates)
        for anchor, scores in zip(anchors.tolist(), scored, strict=True):
            scores[candidates == anchor] = -np.inf
            best = _best(scores, top)
            yield Ranking(candidates[best], scores[best])

    def resembling(self, anchors: Ids, candidates: Ids, top: int) -> Ranking:
        """The sorted `candidates` with the largest mean cosine to a set of entities."""
        total = np.zeros(len(candidates))
        for cosines in score_rows(self.cosine, anchors, 0, candidates):
            total += cosines
        best = _best(total, top)
        return Ranking(candidates[best], total[best] / len(anchors))

    @cached_property
    def cosine(self) -> "Cosine":
        vectors = self.weights["entities"]
        lengths = np.sqrt(np.einsum("ij,ij->i", vectors, vectors))
        return Cosine(vectors, np.maximum(lengths, np.finfo(np.float32).eps))

    def save(self, folder: Path) -> None:
        graph = self.graph
        save_file(dict(self.weights), folder / VECTORS)
        arrays = {"triples": graph.triples, "parts": graph.parts, "pool_of": graph.pool_of}
        arrays |= {f"pool/{number}": pool for number, pool in enumerate(graph.pools)}
        save_file({k: np.ascontiguousarray(array) for k, array in arrays.items()}, folder / TRIPLES)
        names = {
            "format": FORMAT,
            "recipe": asdict(self.recipe),
            "relations": [asdict(relation) for relation in graph.relations],
            "entities": list(graph.entities),
        }
        (folder / NAMES).write_text(json.dumps(names, ensure_ascii=False), encoding="utf-8")

    @classmethod
    def load(cls, folder: Path) -> Self:
        try:
            names = json.loads((folder / NAMES).read_bytes())
            if names["format"] > FORMAT:
                raise InputError(f"{folder} was written by a newer Placeweave. Upgrade to open it.")
            arrays = load_file(folder / TRIPLES)
            graph = Graph(
                entities=names["entities"],
                relations=[Relation(**relation) for relation in names["relations"]],
                triples=arrays["triples"],
                parts=arrays["parts"],
                pools=[arrays[f"pool/{n}"] for n in range(arrays["pool_of"].max() + 1)],
                pool_of=arrays["pool_of"],
            )
            return cls(graph, Recipe(**names["recipe"]), load_file(folder / VECTORS))
        except (ValueError, KeyError, TypeError, SafetensorError) as error:
            raise InputError(f"The model in {folder} is damaged ({error}). Train again.") from error


@dataclass(frozen=True)
class Cosine:
    """Cosine similarity, as a scorer to which every question is the same."""

    vectors: Floats
    lengths: Floats

    def scores(self, anchors: Ids, question: int, candidates: Ids) -> Floats:
        units = self.vectors[anchors] / self.lengths[anchors, None]
        scores: Floats = units @ rows(self.vectors, candidates).T
        scores /= rows(self.lengths, candidates)
        return scores.clip(-1, 1, out=scores)


def _best(scores: Floats, top: int) -> Ids:
    """The places of the largest finite scores, largest first."""
    some = np.argpartition(scores, -top)[-top:] if top < len(scores) else np.arange(len(scores))
    some = np.sort(some[np.isfinite(scores[some])])
    return some[np.argsort(-scores[some], kind="stable")]
