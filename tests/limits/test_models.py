"""Embedding and morphology."""

from types import SimpleNamespace
from unittest import mock

import pytest

from tests.limits.capped import command
from tests.projects import HEAD

ENCODE = "morph encode a.csv --wkt wkt --crs EPSG:32632 -o a.npy"


def footprints(*offsets):
    """A building at each of these distances to the north-east, in metres."""
    corners = ((450_000 + offset, 5_500_000 + offset) for offset in offsets)
    rows = (f'3,"POLYGON (({x} {y}, {x + 90} {y}, {x} {y + 90}, {x} {y}))"' for x, y in corners)
    return {"a.csv": "\n".join(["floors,wkt", *rows])}


def study(folds):
    shops = "".join(f"{n},450050,5500050\n" for n in range(2001))
    settings = f"""
        [morph]
        footprints = {{ file = "a.csv", wkt = "wkt", crs = "EPSG:32632" }}
        windows = {{ min-coverage = 0 }}
        {folds}
        [[morph.indicators]]
        name = "mix"
        file = "shops.csv"
        x = "x"
        y = "y"
        crs = "EPSG:32632"
        measure = "shannon"
        value = "id"
    """
    files = {"placeweave.toml": HEAD + settings, "shops.csv": f"id,x,y\n{shops}"}
    return files | footprints(*range(0, 2000, 100))


def test_a_stray_footprint_is_refused(capped):
    assert "150 km" in capped(ENCODE, footprints(0, 100, 200, 300_000))


def test_too_many_windows_are_refused(capped):
    assert "limit is 16,000,000" in capped(f"{ENCODE} --stride 1", footprints(0, 50_000))


def on_a_full_disk(*arguments):
    with mock.patch("shutil.disk_usage", return_value=SimpleNamespace(free=1000)):
        return command(*arguments)


def test_latents_that_the_disk_cannot_hold_are_refused(child, tmp_path):
    for name, content in study("").items():
        (tmp_path / name).write_text(content)
    status, messages = child.call(tmp_path, on_a_full_disk, "morph", "encode", "-o", "a.npy")
    assert (status, "another disk" in messages) == (2, True), messages


def test_a_town_too_small_to_split_is_refused(capped):
    assert "too few to split" in capped("morph evaluate", study(""))


def test_too_many_categories_are_refused(capped):
    files = study("share = 0.1\nblock = 750")
    assert "limit for a diversity is 2,000" in capped("morph evaluate", files)


def test_too_many_dimensions_or_answers_are_refused(capped, tmp_path):
    facts = "".join(f"e{n}\tnext\te{(n + 1) % 20}\n" for n in range(20))
    files = {f"ring/{part}.txt": facts for part in ("train", "valid", "test")}
    train = "embed train --triples ring -o run --epochs 1 --dimensions"
    assert "4096" in capped(f"{train} 1000000000", files)
    capped(f"{train} 4", status=0)
    (record,) = tmp_path.glob("run/**/run.json")
    predict = f"embed predict --run {record.parent.relative_to(tmp_path)} --relation next"
    assert "1 to 1,000" in capped(f"{predict} --head e1 --top 1001")


@pytest.mark.parametrize(
    ("settings", "most"),
    [
        ("[embed]\ndimensions = 1_000_000", "4096"),
        ("[morph.windows]\npixels = 1_000_000", "2048"),
    ],
)
def test_a_setting_that_would_fill_memory_is_refused(capped, settings, most):
    assert most in capped("build", {"placeweave.toml": HEAD + settings})
