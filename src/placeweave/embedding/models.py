"""Trained models in NumPy. What is scored and what is served is this code, on the same weights."""

from collections.abc import Mapping
from dataclasses import dataclass
from math import isqrt
from typing import Protocol

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from placeweave.arrays import Floats
from placeweave.embedding.graph import TRAIN, Graph, Ids

Weights = Mapping[str, Floats]

KERNEL = 3
NORM_EPSILON = 1e-5


class Scorer(Protocol):
    def scores(self, anchors: Ids, question: int, candidates: Ids) -> Floats:
        """A new array with a row for each anchor and a column for each candidate, in order."""


@dataclass(frozen=True)
class ComplEx:
    """Trouillon et al. 2016. A row holds its real parts, then its imaginary parts."""

    weights: Weights

    def scores(self, anchors: Ids, question: int, candidates: Ids) -> Floats:
        entities = self.weights["entities"]
        a, b = np.split(entities[anchors], 2, axis=1)
        c, d = np.split(self.weights["relations"][question], 2)
        queries: Floats = np.hstack([a * c - b * d, a * d + b * c])
        return queries @ rows(entities, candidates).T


@dataclass(frozen=True)
class ConvE:
    """Dettmers et al. 2018, layer for layer as in PyKEEN."""

    weights: Weights

    def scores(self, anchors: Ids, question: int, candidates: Ids) -> Floats:
        weights, count = self.weights, len(anchors)
        anchor = weights["entities"][anchors]
        relation = np.broadcast_to(weights["relations"][question], anchor.shape)
        height, width = image_shape(anchor.shape[1])
        image = self._normed("image_norm", np.hstack([anchor, relation]))
        image = image.reshape(count, 2 * height, width)
        patches = sliding_window_view(image, (KERNEL, KERNEL), axis=(1, 2))
        kernels = weights["convolution.weight"].reshape(-1, KERNEL**2)
        maps = patches.reshape(-1, KERNEL**2) @ kernels.T + weights["convolution.bias"]
        features = np.maximum(self._normed("map_norm", maps), 0).reshape(count, -1)
        hidden = features @ weights["projection.weight"].T + weights["projection.bias"]
        queries = np.maximum(self._normed("query_norm", hidden), 0)
        scores: Floats = queries @ rows(weights["entities"], candidates).T
        scores += rows(weights["biases"], candidates)
        return scores

    def _normed(self, layer: str, values: Floats) -> Floats:
        mean, variance, weight, bias = (
            self.weights[f"{layer}.{name}"]
            for name in ("running_mean", "running_var", "weight", "bias")
        )
        scale: Floats = weight / np.sqrt(variance + NORM_EPSILON)
        return values * scale + (bias - mean * scale)


class Frequency:
    """The baseline: an answer scores as often as it answers that question in training."""

    def __init__(self, graph: Graph) -> None:
        self._train, self._graph = graph.part(TRAIN), graph
        self._counts: dict[int, Floats] = {}

    def scores(self, anchors: Ids, question: int, candidates: Ids) -> Floats:
        if question not in self._counts:
            cases = self._graph.cases(self._train[self._train[:, 1] == question // 2])
            answers = cases[cases[:, 1] == question, 2]
            counts = np.bincount(answers, minlength=len(self._graph.entities))
            self._counts = {question: counts.astype(np.float32)}
        return np.tile(self._counts[question][candidates], (len(anchors), 1))


FAST_MODELS: Mapping[str, type[ComplEx | ConvE]] = {"ComplEx": ComplEx, "ConvE": ConvE}


def image_shape(dimensions: int) -> tuple[int, int]:
    """The squarest rectangle into which ConvE can fold a vector."""
    height = next(side for side in range(isqrt(dimensions), 0, -1) if dimensions % side == 0)
    return height, dimensions // height


def rows(table: Floats, ids: Ids) -> Floats:
    """The rows for sorted, distinct ids, without a copy where they lie together."""
    if len(ids) and ids[-1] - ids[0] + 1 == len(ids):
        return table[ids[0] : ids[-1] + 1]
    return table[ids]
