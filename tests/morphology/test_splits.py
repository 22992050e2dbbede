from itertools import combinations

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from placeweave.morphology.splits import Folds
from tests.morphology.towns import square_of_windows


def splits(windows, name, seed=0):
    every = np.ones(len(windows), bool)
    folds = Folds.deal(windows, name, count=5, block=600, usable=every, seed=seed)
    return [folds.split(fold, np.arange(len(windows))) for fold in range(5)]


def overlap(windows, first, second):
    offsets = np.abs(windows.corners[first][:, None] - windows.corners[second])
    return (offsets < windows.size).all(2).any()


@given(st.sampled_from([70, 100, 150, 299, 400]), st.integers(0, 99))
def test_no_window_overlaps_one_in_another_part(stride, seed):
    windows = square_of_windows(24, stride=stride)
    windows = windows[np.random.default_rng(seed).random(len(windows)) < 0.6]
    folds = splits(windows, "blocks", seed)
    assert sorted(np.concatenate([fold.test for fold in folds])) == list(range(len(windows)))
    for fold in folds:
        for first, second in combinations((fold.train, fold.validation, fold.test), 2):
            assert not overlap(windows, first, second)


def test_the_papers_splits_overlap_and_use_every_window():
    windows = square_of_windows(30)
    for name in ("random", "groups"):
        fold = splits(windows, name)[0]
        assert overlap(windows, fold.train, fold.test)
        assert sorted([*fold.train, *fold.validation, *fold.test]) == list(range(900))
        assert 150 <= len(fold.test) <= 210
    groups = windows.tiles(300)
    assert not set(groups[fold.train]) & set(groups[fold.test])
