"""Filtered ranks, with ties ranked fairly, and the scores made from them."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from placeweave.arrays import Floats
from placeweave.embedding.graph import Graph, Ids, runs_of
from placeweave.embedding.models import Scorer
from placeweave.errors import CheckError

_SCORES_AT_ONCE = 8_000_000
_QUERIES_AT_ONCE = 512
# Above this many answers to one query, sorting its scores once beats a pass for each answer.
_WORTH_SORTING = 12


@dataclass(frozen=True)
class Metrics:
    triples: int
    mrr: float
    hits_at_1: float
    hits_at_3: float
    hits_at_10: float

    @classmethod
    def of(cls, ranks: Floats) -> "Metrics":
        """From ranks with one row for each triple."""
        hits = (float(np.mean(ranks <= top)) for top in (1, 3, 10))
        return cls(len(ranks), float(np.mean(1 / ranks)), *hits)


@dataclass(frozen=True)
class Ranking:
    """Entities, best first."""

    entities: Ids
    scores: Floats

    def __iter__(self) -> Iterator[tuple[int, float]]:
        return zip(self.entities.tolist(), self.scores.tolist(), strict=True)


def rank(
    scorer: Scorer, graph: Graph, triples: Ids, advance: Callable[[float], None] = lambda _: None
) -> Floats:
    """For each of the graph's triples given, the rank of its tail and the rank of its head.

    Other true answers are left out. An answer that ties takes the mean of the tied places, and
    one that is not among the question's candidates ranks last of all entities.
    """
    cases = graph.cases(triples)
    order = np.lexsort((cases[:, 0], cases[:, 1]))
    ranks = np.full(len(cases), float(len(graph.entities)))
    for same_question in runs_of(cases[order, 1]):
        chosen = order[same_question]
        question = int(cases[chosen[0], 1])
        candidates, known = graph.candidates(question), graph.known(question)
        column = np.full(len(graph.entities), -1)
        column[candidates] = np.arange(len(candidates))
        chosen = chosen[column[cases[chosen, 2]] >= 0]
        answers = column[cases[chosen, 2]]
        queries = list(runs_of(cases[chosen, 0]))
        anchors = cases[chosen[[query.start for query in queries]], 0]
        scored = score_rows(scorer, anchors, question, candidates)
        for query, anchor, scores in zip(queries, anchors.tolist(), scored, strict=True):
            targets = scores[answers[query]]
            true = column[known[anchor]]
            scores[true[true >= 0]] = -np.inf
            ranks[chosen[query]] = _places(scores, targets)
            advance(len(targets) / 2)
    return ranks.reshape(2, -1).T


def score_rows(scorer: Scorer, anchors: Ids, question: int, candidates: Ids) -> Iterator[Floats]:
    """The candidates' scores for each anchor in turn, computed in blocks of bounded size."""
    step = int(np.clip(_SCORES_AT_ONCE // max(len(candidates), 1), 1, _QUERIES_AT_ONCE))
    for start in range(0, len(anchors), step):
        scores = scorer.scores(anchors[start : start + step], question, candidates)
        # A score that is not a number beats nothing and loses to nothing, and so would rank first.
        if np.isnan(scores.max(initial=0)):
            raise CheckError("The model's scores are not numbers. Train it with a lower rate.")
        yield from scores


def best(scores: Floats, top: int) -> Ids:
    """The places of the largest finite scores, largest first."""
    some = np.argpartition(scores, -top)[-top:] if top < len(scores) else np.arange(len(scores))
    some = np.sort(some[np.isfinite(scores[some])])
    return some[np.argsort(-scores[some], kind="stable")]


def _places(rivals: Floats, targets: Floats) -> Floats | list[float]:
    if len(targets) > _WORTH_SORTING:
        rivals.sort()
        below = rivals.searchsorted(targets, "left") + rivals.searchsorted(targets, "right")
        return 1 + len(rivals) - below / 2
    count = np.count_nonzero
    return [1 + (count(rivals > target) + count(rivals >= target)) / 2 for target in targets]
