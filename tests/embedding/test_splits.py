import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from placeweave.embedding.graph import TRAIN
from placeweave.embedding.splits import split

TRIPLES = st.sets(st.tuples(st.integers(0, 9), st.integers(0, 3), st.integers(0, 9)), min_size=1)


@given(TRIPLES, st.integers(0, 99))
def test_no_pair_is_in_two_parts_and_no_entity_is_only_held_out(rows, seed):
    triples = np.array(sorted(rows))
    layers = triples[:, 1] % 2
    parts = split(triples, layers, (2, 1, 1), seed)
    part_of, trained = {}, set()
    for (head, _, tail), layer, part in zip(triples, layers, parts, strict=True):
        assert part_of.setdefault(frozenset((head, tail)), part) == part
        if part == TRAIN:
            trained |= {(head, layer), (tail, layer)}
    assert trained == {(end, r % 2) for head, r, tail in rows for end in (head, tail)}


def test_the_shares_are_kept_and_the_seed_decides():
    triples = np.array([(a, 0, b) for a in range(100) for b in range(100, 200)])
    first, again, other = (split(triples, triples[:, 1], (8, 1, 1), seed) for seed in (1, 1, 2))
    assert np.allclose(np.bincount(first) / len(first), (0.8, 0.1, 0.1), atol=0.015)
    assert (first == again).all()
    assert (first != other).any()
