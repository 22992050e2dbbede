from collections import Counter

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from placeweave.embedding.batches import Batches
from placeweave.embedding.graph import TRAIN
from placeweave.embedding.recipes import recipe_for
from tests.embedding.graphs import clubs

GRAPH = clubs()
CASES = set(map(tuple, GRAPH.cases(GRAPH.part(TRAIN)).tolist()))


def cases_of(batch):
    for tile in batch.tiles:
        rows = tile.queries.start + tile.case_rows
        pool = GRAPH.candidates(batch.questions[rows[0]])
        assert np.isin(tile.columns, pool).all()
        yield from zip(
            batch.anchors[rows], batch.questions[rows], tile.columns[tile.case_columns], strict=True
        )


@settings(max_examples=15)
@given(st.integers(1, 20), st.integers(2, 80), st.integers(0, 99))
def test_an_epoch_has_training_cases_only_and_each_at_most_once(group, negatives, seed):
    batches = Batches(GRAPH, recipe_for(group=group, negatives=negatives), {})
    epoch = list(batches.epoch(np.random.default_rng(seed)))
    seen = [case for batch in epoch for case in cases_of(batch)]
    assert set(seen) <= CASES
    assert len(set(seen)) == len(seen) == sum(batch.sizes.sum() for batch in epoch)
    assert len(seen) > 0.85 * len(CASES)


def test_visits_set_how_often_a_layer_is_seen():
    batches = Batches(GRAPH, recipe_for(), {"historical": 2.5, "contemporary": 0.5})
    random = np.random.default_rng(0)
    seen = Counter(q for _ in range(20) for b in batches.epoch(random) for _, q, _ in cases_of(b))
    stored = Counter(question for _, question, _ in CASES)
    assert seen[2] / stored[2] / 20 == pytest.approx(2.5, rel=0.1)
    assert seen[4] / stored[4] / 20 == pytest.approx(0.5, rel=0.1)
