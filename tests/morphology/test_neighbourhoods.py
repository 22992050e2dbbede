import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from placeweave.morphology.lattice import Windows
from placeweave.morphology.neighbourhoods import Neighbourhoods

places = st.lists(st.tuples(st.integers(-4, 9), st.integers(-4, 9)), min_size=1, unique=True)


@given(places, st.sampled_from([100, 250, 500, 3000]), st.integers(0, 99))
def test_deviations_equal_those_of_a_loop(places, scale, seed):
    windows, random = Windows(300, 50, *np.array(places).T), np.random.default_rng(seed)
    near = np.abs(windows.centres[:, None] - windows.centres).max(2) <= scale / 2
    neighbourhoods = Neighbourhoods(windows, scale)
    assert_allclose(neighbourhoods.fullness, near.sum(1) / (2 * (scale // 100) + 1) ** 2)

    latents = random.normal(size=(len(places), 2, 3, 3)).astype(np.float16)
    chosen = np.flatnonzero(random.random(len(places)) < 0.7)
    expected = np.array(
        [one - latents[row].mean(0, float) for one, row in zip(latents, near, strict=True)]
    )
    found = neighbourhoods.latent_deviations(latents, chosen, np.empty((len(chosen), 2, 3, 3)))
    assert_allclose(found, expected[chosen], atol=1e-4)

    values = np.where(random.random(len(places)) < 0.5, np.nan, random.normal(size=len(places)))
    expected = [
        value - np.nanmean(values[row])
        if np.isfinite(values[row]).sum() >= max(2, row.sum() / 4)
        else np.nan
        for value, row in zip(values, near, strict=True)
    ]
    assert_allclose(neighbourhoods.deviations(values[:, None])[:, 0], expected, atol=1e-9)
