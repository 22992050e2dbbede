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

from placeweave.embedding.graph import Graph, Ids, Relation
from placeweave.embedding.models import FAST_MODELS, Scorer, Weights
from placeweave.embedding.ranking import Ranking, best, score_rows
from placeweave.embedding.recipes import Recipe
from placeweave.embedding.similarity import Vectors
from placeweave.errors import InputError, check_format, needs_extra

if TYPE_CHECKING:
    from pykeen.models import Model

FORMAT = 1
VECTORS = "vectors.safetensors"
TRIPLES = "triples.safetensors"
NAMES = "model.json"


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
            places = best(scores, top)
            yield Ranking(candidates[places], chances[places] / chances.sum())

    @cached_property
    def vectors(self) -> Vectors:
        return Vectors(self.weights["entities"])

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
            check_format(folder, names["format"], FORMAT)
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
