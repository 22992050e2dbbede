"""Scores of a model on held-out triples: overall, by direction, by layer and by relation."""

from dataclasses import dataclass
from statistics import fmean

import numpy as np

from placeweave.embedding.graph import TEST, VALID, Graph, Ids
from placeweave.embedding.models import Scorer
from placeweave.embedding.ranking import Metrics, rank
from placeweave.errors import InputError
from placeweave.progress import progress

VALIDATION_TRIPLES = 4_000
UNSCORED_TRIPLES = 2_000
"""Of each relation outside the headline, only a sample of this size is ranked."""


@dataclass(frozen=True)
class Scores:
    both: Metrics
    tails: Metrics
    heads: Metrics


@dataclass(frozen=True)
class Evaluation:
    headline: Scores
    layers: dict[str, Scores]
    relations: dict[int, Scores]
    mean_relation_mrr: float
    """Each relation of the headline counts once, so that a large, easy one cannot carry it."""


class Validation:
    """A fixed sample of the validation triples, in which each layer has an equal say."""

    def __init__(self, graph: Graph) -> None:
        triples = scored_triples(graph, VALID)
        scored_triples(graph, TEST)
        layers = _layers(graph, triples)
        names = np.unique(layers)
        share = VALIDATION_TRIPLES // len(names)
        self.triples = np.concatenate([_sample(triples[layers == name], share) for name in names])
        self._graph = graph
        self._members = [_layers(graph, self.triples) == name for name in names]

    def scores(self, scorer: Scorer) -> tuple[float, float]:
        """MRR and Hits@10, each the mean over the layers."""
        ranks = rank(scorer, self._graph, self.triples)
        layers = [Metrics.of(ranks[members]) for members in self._members]
        mrr, hits = np.mean([(layer.mrr, layer.hits_at_10) for layer in layers], axis=0)
        return float(mrr), float(hits)


def evaluate(scorer: Scorer, graph: Graph) -> Evaluation:
    """Filtered scores on the test triples."""
    headline, test = scored_triples(graph, TEST), graph.part(TEST)
    others = [number for number, relation in enumerate(graph.relations) if not relation.scored]
    samples = (_sample(test[test[:, 1] == number], UNSCORED_TRIPLES) for number in others)
    triples = np.concatenate([headline, *samples])
    with progress("Scoring", len(triples)) as advance:
        ranks = rank(scorer, graph, triples, advance)

    def scores(chosen: Ids | slice) -> Scores:
        some = ranks[chosen]
        return Scores(Metrics.of(some), Metrics.of(some[:, 0]), Metrics.of(some[:, 1]))

    layers, relations = _layers(graph, triples), triples[:, 1]
    by_relation = {int(r): scores(np.flatnonzero(relations == r)) for r in np.unique(relations)}
    return Evaluation(
        scores(slice(len(headline))),
        {str(name): scores(np.flatnonzero(layers == name)) for name in np.unique(layers)},
        by_relation,
        fmean(scored.both.mrr for r, scored in by_relation.items() if graph.relations[r].scored),
    )


def scored_triples(graph: Graph, part: int) -> Ids:
    """A part's triples that count in the headline, of which there must be some."""
    triples, scored = graph.part(part), np.array([relation.scored for relation in graph.relations])
    triples = triples.compress(scored[triples[:, 1]], axis=0)
    if not len(triples):
        raise InputError(
            "The graph has too few facts to hold some out for validation and testing. "
            "Add sources that link places to people, tags, categories or each other."
        )
    return triples


def _layers(graph: Graph, triples: Ids) -> np.ndarray:
    return np.array([relation.layer for relation in graph.relations]).take(triples[:, 1])


def _sample(triples: Ids, most: int) -> Ids:
    return np.random.default_rng(0).permutation(triples)[:most]
