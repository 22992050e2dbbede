import itertools
import logging
import shutil
from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest

from placeweave.errors import InputError
from placeweave.morphology import latents
from placeweave.morphology.encoders import load_encoder
from placeweave.morphology.windows import draw, select
from placeweave.project.morphology import EncoderSettings
from tests.morphology.towns import SMALL_PICTURES, town

CITY = town(1200, origin=(1200, 1200))
WINDOWS = select(CITY, SMALL_PICTURES).windows[:140]
ENCODING = latents.Encoding(CITY, WINDOWS, SMALL_PICTURES, EncoderSettings())
WINDOW_BYTES = 4 * 8 * 8 * 4


@pytest.fixture(scope="module")
def expected():
    return load_encoder(EncoderSettings())(list(draw(CITY, WINDOWS, SMALL_PICTURES)))


def dying(encoding):
    yield next(encoding.batches())[:10]
    raise KeyboardInterrupt


@pytest.mark.parametrize(
    ("kept_bytes", "kept_windows"), [(0, 0), (50, 0), (128, 0), (128 + 7 * WINDOW_BYTES + 99, 7)]
)
def test_encoding_goes_on_wherever_it_was_cut_off(tmp_path, expected, kept_bytes, kept_windows):
    path, asked = tmp_path / "latents.npy", []
    with pytest.raises(KeyboardInterrupt):
        latents.write(ENCODING, path, source=dying)
    assert not path.exists()
    (draft,) = tmp_path.iterdir()
    draft.write_bytes(draft.read_bytes()[:kept_bytes])

    def watched(encoding):
        asked.append(len(encoding.windows))
        return encoding.batches()

    latents.write(ENCODING, path, source=watched)
    assert asked == [len(WINDOWS) - kept_windows]
    assert np.allclose(np.load(path), expected, atol=1e-3)
    assert list(tmp_path.iterdir()) == [path]


def test_the_draft_of_other_work_is_neither_used_nor_left_behind(tmp_path, expected):
    path = tmp_path / "latents.npy"
    with pytest.raises(KeyboardInterrupt):
        latents.write(replace(ENCODING, windows=WINDOWS[5:]), path, source=dying)
    latents.write(ENCODING, path)
    assert np.allclose(np.load(path), expected, atol=1e-3)
    assert list(tmp_path.iterdir()) == [path]


def test_the_cache_is_used_only_for_the_same_work(expected):
    first = latents.cached(ENCODING)
    assert latents.cached(replace(ENCODING), dying) == first
    assert np.allclose(np.load(first), expected, atol=0.02)
    others = [
        replace(ENCODING, footprints=replace(CITY, floors=CITY.floors + 1)),
        replace(ENCODING, windows=WINDOWS[1:]),
        replace(ENCODING, drawing=SMALL_PICTURES.model_copy(update={"max_floors": 50})),
        replace(ENCODING, encoder=EncoderSettings(name="sd-vae")),
    ]
    assert len({ENCODING.key, *(other.key for other in others)}) == 5


def test_the_expected_time_is_told_before_most_of_the_work(caplog, monkeypatch):
    monkeypatch.setattr(latents.log, "handlers", [caplog.handler])
    monkeypatch.setattr(
        latents, "time", SimpleNamespace(monotonic=itertools.count(step=2).__next__)
    )
    batches = latents.reported(iter([np.zeros(64)] * 50), 3200, "the distilled encoder")
    with caplog.at_level(logging.INFO, "placeweave"):
        next(batches), next(batches)
    assert "3,200 windows with the distilled encoder" in caplog.text
    assert "Expected time: 0:01:36" in caplog.text


def test_a_disk_too_small_is_refused_at_once(tmp_path, monkeypatch):
    monkeypatch.setattr(shutil, "disk_usage", lambda path: SimpleNamespace(free=1000))
    with pytest.raises(InputError, match="Use a longer stride, or another disk"):
        latents.write(ENCODING, tmp_path / "latents.npy")
