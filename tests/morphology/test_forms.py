import numpy as np

from placeweave.morphology import forms
from placeweave.morphology.lattice import Windows


def stripes():
    """A row of windows: 20 of coarse stripes, then 20 of fine ones, all shifted or turned."""
    random = np.random.default_rng(0)
    waves = [
        np.sin(np.arange(32) * np.pi * rate + random.uniform(0, 6))
        for rate in [1 / 8] * 20 + [0.43] * 20
    ]
    latents = np.array([np.rot90(np.tile(wave, (32, 1)), turn) for turn, wave in enumerate(waves)])
    latents = latents[:, None] + random.normal(0, 0.1, (40, 4, 32, 32))
    return forms.signatures(latents), Windows(300, 100, np.arange(40), np.zeros(40, int))


def test_similar_places_share_a_fabric_and_no_ground():
    signatures, windows = stripes()
    subjects, others, scores = forms.most_similar(signatures, windows, 3)
    assert subjects.tolist() == np.repeat(range(40), 3).tolist()
    assert ((subjects < 20) == (others < 20)).all()
    assert (abs(subjects - others) >= 3).all()
    assert (np.diff(scores.reshape(40, 3)) <= 0).all()
    assert not len(forms.most_similar(signatures[:2], windows[:2], 3)[0])


def test_types_are_numbered_by_intensity_with_examples_of_their_own():
    signatures, windows = stripes()
    types = forms.form_types(signatures, windows, -np.arange(40.0), count=2, examples=3, seed=0)
    assert types.of_window.tolist() == [1] * 20 + [0] * 20
    for number, examples in enumerate(types.examples):
        assert types.of_window[examples].tolist() == [number] * 3
        assert np.diff(np.sort(examples)).min() >= 3
