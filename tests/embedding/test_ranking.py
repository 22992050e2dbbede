from dataclasses import dataclass, replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from placeweave.embedding.evaluation import evaluate
from placeweave.embedding.graph import TEST, Graph, Relation, share_pools
from placeweave.embedding.models import Frequency
from placeweave.embedding.ranking import rank
from placeweave.errors import CheckError
from tests.embedding.graphs import clubs

SIZE = 30


@dataclass
class Lookup:
    table: np.ndarray

    def scores(self, anchors, question, candidates):
        return self.table[question][np.ix_(anchors, candidates)]


def slow_rank(table, graph, anchor, question, answer, true):
    candidates = set(graph.candidates(question).tolist())
    if answer not in candidates:
        return SIZE
    rivals = [table[question, anchor, other] for other in candidates - true]
    score = table[question, anchor, answer]
    return 1 + sum(rival > score for rival in rivals) + sum(rival == score for rival in rivals) / 2


@given(st.integers(0, 10_000), st.integers(1, 300))
def test_ranks_are_those_of_a_plain_loop(seed, count):
    random = np.random.default_rng(seed)
    # Few heads give queries with many answers, and few scores give many ties.
    triples = random.integers(0, (3, 2, SIZE), (count, 3))
    triples = np.unique(triples[(triples[:, 1] == 0) | (triples[:, 0] <= triples[:, 2])], axis=0)
    pools, pool_of = share_pools([np.flatnonzero(random.random(SIZE) < 0.9) for _ in range(4)])
    graph = Graph(
        entities=list(map(str, range(SIZE))),
        relations=[Relation("plain"), Relation("mutual", symmetric=True)],
        triples=triples,
        parts=np.zeros(len(triples), int),
        pools=pools,
        pool_of=pool_of,
    )
    table = random.integers(0, 4, (4, SIZE, SIZE)).astype(np.float32)
    facts = {*map(tuple, triples.tolist()), *((t, r, h) for h, r, t in triples.tolist() if r)}
    expected = [
        [
            slow_rank(table, graph, h, 2 * r, t, {c for a, b, c in facts if (a, b) == (h, r)}),
            slow_rank(table, graph, t, 1 + r, h, {a for a, b, c in facts if (b, c) == (r, t)}),
        ]
        for h, r, t in triples.tolist()
    ]
    assert rank(Lookup(table), graph, triples).tolist() == expected


def test_a_model_that_scores_everything_alike_gets_no_credit():
    graph = clubs(typed=False)
    scores = evaluate(Lookup(np.zeros((6, 150, 150), np.float32)), graph).headline.both
    assert scores.hits_at_10 == 0
    assert scores.mrr == pytest.approx(2 / 150, rel=0.1)


def test_scores_that_are_not_numbers_are_refused():
    with pytest.raises(CheckError, match="not numbers"):
        evaluate(Lookup(np.full((6, 150, 150), np.nan, np.float32)), clubs())


def test_an_unscored_relation_is_reported_but_is_not_in_the_headline():
    graph = clubs()
    graph = replace(
        graph, relations=[*graph.relations[:2], Relation("knows", "spatial", True, False)]
    )
    evaluation = evaluate(Frequency(graph), graph)
    counts = np.bincount(graph.part(TEST)[:, 1])
    assert evaluation.headline.both.triples == counts[:2].sum()
    assert (
        evaluation.relations[2].both.triples
        == evaluation.layers["spatial"].both.triples
        == counts[2]
    )


def test_the_baseline_counts_training_answers_only():
    graph = clubs()
    towns = graph.candidates(0)
    expected = [sum(r == 0 and t == town for _, r, t in graph.part(0)) for town in towns]
    assert Frequency(graph).scores(np.array([0, 1]), 0, towns).tolist() == [expected] * 2
