import itertools

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from placeweave.spatial.breaks import levels


def spread(values, classes):
    return sum(values[classes == c].var() * (classes == c).sum() for c in np.unique(classes))


@given(st.lists(st.integers(0, 40), min_size=3, max_size=30).filter(lambda v: len(set(v)) > 2))
def test_no_other_breaks_fit_better(numbers):
    values = np.array(numbers)
    breaks = itertools.combinations(np.unique(values)[1:], 2)
    best = min(spread(values, np.digitize(values, pair)) for pair in breaks)
    assert spread(values, levels(values)) == pytest.approx(best)


@pytest.mark.filterwarnings("ignore:Numba")
def test_agrees_with_mapclassify():
    from mapclassify import FisherJenks

    values = np.random.default_rng(0).negative_binomial(1, 0.1, 200)
    assert levels(values).tolist() == FisherJenks(values, k=3).yb.tolist()


def test_fewer_than_three_values_have_no_middle():
    assert levels(np.array([4, 0, 4])).tolist() == [2, 0, 2]
    assert levels(np.array([4, 4])).tolist() == [0, 0]
