import sys

import pytest

from placeweave.store.releases import Releases
from placeweave.workflows.demo import write_project


@pytest.mark.parametrize("name", ["notes.txt", "placeweave.toml"])
def test_a_users_folder_is_left_alone(cli, tmp_path, name):
    (tmp_path / name).write_text("mine")
    outcome = cli("demo", tmp_path, "--no-serve")
    assert (outcome.status, "is in use" in outcome.err) == (2, True)
    assert [(file.name, file.read_text()) for file in tmp_path.iterdir()] == [(name, "mine")]


def test_an_edited_demo_runs_again_without_the_extras(cli, tmp_path, monkeypatch):
    for module in ("morph.evaluation", "embed.training"):
        monkeypatch.setitem(sys.modules, f"placeweave.workflows.{module}", None)
    file = write_project(tmp_path) / "placeweave.toml"
    edited = file.read_text("utf-8").replace("size = 100", "size = 400")
    file.write_text(edited, "utf-8")

    outcome = cli("demo", tmp_path, "--no-serve")
    assert outcome.status == 0
    assert "Left out morph" in outcome.err
    assert "Left out embed" in outcome.err
    assert file.read_text("utf-8") == edited
    release = Releases(tmp_path / "releases").current()
    assert cli("demo", tmp_path, "--no-serve").status == 0
    assert Releases(tmp_path / "releases").current().id == release.id
