"""What format 1 stored opens, whole, in this version. If one fails, mend the reader."""

import json
import tarfile
from pathlib import Path

import pyoxigraph as ox
import pytest

from placeweave import Releases, build, link_project
from placeweave.files import sha256
from tests.projects import Town, at
from tests.querying import client_of
from tests.stored.make import linked_sheet, model_answers

# The matcher made the second. A reviewer made the first, and took a third away.
LINKS = [
    ("person/perpetua-oakhollow", "https://example.org/a/2"),
    ("person/zebulon-quillfeather", "https://example.org/a/1"),
]
RESULTS = "GRAPH ?g { ?s ?p ?o }"


@pytest.fixture
def folder(tmp_path):
    with tarfile.open(Path(__file__).with_name("format-1.tar.xz")) as archive:
        archive.extractall(tmp_path, filter="data")
    return tmp_path


def checksums(folder):
    return {path: sha256(path) for path in folder.rglob("*") if path.is_file()}


def test_the_store_holds_every_quad_of_the_release(folder):
    release, expected = Releases.of(folder).current(), ox.Store()
    for file in release.part_files():
        expected.load(path=file)
    assert set(ox.Store.read_only(str(release.store_folder))) == set(expected)
    assert release.quads().unique(["s", "p", "o", "g"]).collect().height == len(expected)


def test_the_release_is_queried_and_exported(folder, cli):
    def rows(*arguments):
        return json.loads(cli("-C", folder, "query", *arguments, "--json").out)["rows"]

    assert len(rows("designed-by", "person=Quillfeather")) == 6
    assert len(rows("form-types")) == 2
    assert "Hall 0" in str(rows("saved-scenarios"))
    assert cli("-C", folder, "export", "-o", folder / "places.geojson").status == 0
    assert len(json.loads((folder / "places.geojson").read_bytes())["features"]) == 18


def test_the_release_is_served_and_not_written_to(folder):
    release = Releases.of(folder).current()
    before = checksums(release.folder)
    pages = {
        "/": "Town (synthetic)",
        "/person/perpetua-oakhollow": "https://example.org/a/2",
        "/search?q=hall+17": "/site/sites/17",
        "/map/sites.json": "Hall 17",
        "/api/oldest-places?limit=1": "Hall 0",
        "/api/embed/predict?head=Hall+0&relation=architect": "Zebulon Quillfeather",
        "/explore/similar?district=Hall+0": "Hall 1",
        "/dcat.ttl": "facts.nt.gz",
        **{f"/run/{run.id}/file/report.html": "<html" for run in release.manifest.runs},
    }
    with client_of(folder, workers=1) as client:
        for path, text in pages.items():
            assert text in client.get(path).raise_for_status().text, path
    assert checksums(release.folder) == before


def test_both_runs_predict_what_they_did(folder):
    then = json.loads((folder / "answers.json").read_bytes())
    assert model_answers(folder) == {
        stage: pytest.approx(values, abs=1e-4) for stage, values in then.items()
    }


@pytest.mark.parametrize("full", [False, True])
def test_a_new_build_keeps_the_iris_decisions_and_results(folder, full):
    old = Town(Releases.of(folder).current())
    with (folder / "sites.csv").open("a") as sites:
        sites.write(f"18,Hall 18,1898,,Trade,{at(0, 0)}\n")
    new = Town(build(folder, full=full))
    things = "VALUES ?b { pw:HistoricBuilding pw:Person pw:CulturalTag pw:Cell } ?a a ?b"
    assert set(new(things)) == {*old(things), ("site/sites/18", "HistoricBuilding")}
    assert new("?a la:equivalent ?b") == LINKS
    assert new(RESULTS) == old(RESULTS)
    assert new("[] a pw:Run ; pw:stage ?a") == ["embed", "morph"]


def test_linking_again_respects_the_decisions(folder):
    decisions = folder / "links" / "decisions.sssom.tsv"
    before = decisions.read_bytes()
    link_project(folder)
    assert decisions.read_bytes() == before
    assert Town(build(folder))("?a la:equivalent ?b") == LINKS


def test_decisions_on_a_sheet_without_ids_still_find_their_rows(folder):
    first, second = linked_sheet(folder)
    assert (first.status, second.status) == ("accepted", "absent")
    assert first.best.record.id == "https://example.org/a/3"
