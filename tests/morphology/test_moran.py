import esda
import numpy as np
import pytest
from libpysal.weights import full2W

from placeweave.morphology.moran import morans_i
from tests.morphology.towns import square_of_windows


@pytest.mark.parametrize(("inner", "outer"), [(0, 100), (100, 250), (300, 600)])
def test_morans_i_agrees_with_esda(inner, outer):
    random, windows = np.random.default_rng(0), square_of_windows(14)
    values = windows.centres[:, 0] / 200 + random.normal(size=len(windows))
    values[random.random(len(windows)) < 0.2] = np.nan
    centres = windows.centres[~np.isnan(values)]
    distances = np.linalg.norm(centres[:, None] - centres, axis=2)
    weights = full2W(((distances > inner) & (distances <= outer)).astype(float))
    expected = esda.Moran(values[~np.isnan(values)], weights, permutations=0).I
    assert morans_i(windows, values, inner, outer) == pytest.approx(expected)


def test_it_is_unknown_without_variation_or_neighbours():
    windows = square_of_windows(3)
    assert np.isnan(morans_i(windows, np.ones(9), 0, 100))
    assert np.isnan(morans_i(windows, np.arange(9.0), 500, 600))
