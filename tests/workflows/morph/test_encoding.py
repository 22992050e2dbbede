import json

import numpy as np
import polars as pl
import pytest

from tests.morphology.towns import tiny_vae, town
from tests.workflows.morph.layers import ORIGIN, save


@pytest.fixture
def footprints(tmp_path):
    city = town(360, origin=ORIGIN)
    return save(tmp_path / "town.geojson", city.shapes, "EPSG:4326", storey=city.floors)


def test_both_encoders_take_the_same_windows_with_no_project(cli, footprints, tmp_path):
    encoders = {"distilled": [], "sd-vae": ["--vae", tiny_vae(tmp_path / "vae")]}
    tables = []
    for name, options in encoders.items():
        output = tmp_path / f"{name}.npy"
        common = ["--floors", "storey", "--stride", 150, "--limit", 2, "--json"]
        done = cli(
            "morph", "encode", footprints, *common, "--encoder", name, *options, "-o", output
        )
        assert done.status == 0, done.err
        assert name in json.loads(done.out)["encoder"]
        assert "for coverage under 0.1" in done.err
        assert (np.load(output).shape, np.load(output).dtype) == ((2, 4, 64, 64), np.float32)
        tables.append(pl.read_csv(tmp_path / f"{name}.windows.csv"))
    assert tables[0].drop("encoder").equals(tables[1].drop("encoder"))
    assert tables[0]["longitude"].is_between(15.01, 15.02).all()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--floors", "storey", "-o", "latents.csv"], "end the name in .npy"),
        (["--floors", "storey", "--stride", "0"], "windows.stride"),
        (["--floors", "story"], 'Did you mean "storey"?'),
        (["--height", "storey", "--floor-height", "0.01"], "Kept 0 windows"),
    ],
)
def test_bad_input_is_explained(cli, footprints, options, message):
    done = cli("morph", "encode", footprints, *options)
    assert (done.status, done.out) == (2, "")
    assert message in done.err
