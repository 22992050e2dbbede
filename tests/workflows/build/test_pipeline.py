import json
import resource
import subprocess
import sys

import pyoxigraph as ox
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from placeweave.errors import CheckError
from placeweave.store import loading
from placeweave.store.releases import Releases
from placeweave.workflows.build import build
from tests.projects import AREA, IN_METRES, Town, at, source, write
from tests.querying import until

SETTINGS = (
    AREA
    + source("people", "person", 'name = "name", born = "born", died = "died"')
    + source("sites", "historic-site", 'id = "id", architect = "by", tag = "tag"', IN_METRES)
    + source("halls", "historic-building", 'id = "id", architect = "by"', IN_METRES)
)
FILES = {
    "people.csv": "name,born,died\nJo Roe,1850,1910\n",
    "sites.csv": f"id,by,tag,x,y\n1,Jo Roe,Trade,{at(0, 0)}\n2,Al Doe,Faith,{at(1, 1)}\n",
    "halls.csv": f"id,by,x,y\n1,Al Doe,{at(2, 2)}\n",
}


@pytest.fixture
def project(tmp_path):
    build(write(tmp_path, SETTINGS, FILES))
    return tmp_path


def quads(release):
    return set(ox.Store.read_only(str(release.store_folder)))


def start_build(folder, **options):
    command = [sys.executable, "-m", "placeweave", "-C", folder, "build"]
    return subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True, **options
    )


def add_a_hall(folder):
    (folder / "halls.csv").write_text(FILES["halls.csv"] + f"2,Cy Poe,{at(0, 2)}\n")


def assert_recovers(folder, first):
    releases = Releases(folder / "releases")
    assert [release.id for release in releases.all()] == [first.id] == [releases.current_id()]
    assert len(Town(first)("?a a pw:HistoricBuilding")) == 1
    assert len(Town(build(folder))("?a a pw:HistoricBuilding")) == 2
    assert not list(releases.folder.glob(".draft*"))


def test_the_store_the_parts_and_the_manifest_agree(project):
    release = build(project)
    parsed = {quad for file in release.part_files() for quad in ox.parse(path=file)}
    assert len(quads(release)) == len(parsed) == release.manifest.triples


def test_an_unchanged_project_makes_no_new_release(project, cli):
    outcome = cli("-C", project, "build", "--json")
    assert "Nothing has changed" in outcome.err
    assert [json.loads(outcome.out)["release"]] == [
        r.id for r in Releases(project / "releases").all()
    ]


def test_the_same_input_gives_the_same_bytes_in_another_process(project, tmp_path_factory):
    other = write(tmp_path_factory.mktemp("other"), SETTINGS, FILES)
    assert start_build(other).communicate()[0]
    one, two = ([f.read_bytes() for f in build(p).part_files()] for p in (project, other))
    assert one == two


row = st.tuples(
    st.sampled_from(["Jo Roe", "Al Doe", "AL DOE", "Oak & Elm", ""]),
    st.sampled_from(["Trade", "Faith", ""]),
    st.integers(0, 2),
)


@settings(max_examples=4)
@given(edits=st.lists(st.lists(row, min_size=1, max_size=3), min_size=2, max_size=2))
def test_rebuilding_gives_the_release_that_a_full_build_gives(tmp_path_factory, edits):
    folder = write(tmp_path_factory.mktemp("edited"), SETTINGS, FILES)
    build(folder)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(loading, "_AMENDABLE", (1, 1))
        patch.delattr(loading.Loader, "finish")
        for rows in edits:
            lines = (f"{n},{by},{tag},{at(x, x)}" for n, (by, tag, x) in enumerate(rows))
            (folder / "sites.csv").write_text("\n".join(["id,by,tag,x,y", *lines]))
            amended = build(folder)
    full = build(folder, full=True)
    assert amended.manifest.model_dump(exclude={"created"}) == full.manifest.model_dump(
        exclude={"created"}
    )
    assert quads(amended) == quads(full)


def test_a_new_release_leaves_the_earlier_one_as_it_was(project):
    before = quads(first := build(project))
    add_a_hall(project)
    assert quads(build(project)) != before == quads(first)


def test_a_violation_leaves_the_last_release(project):
    first = build(project)
    add_a_hall(project)
    (project / "people.csv").write_text("name,born,died\nJo Roe,1950,1910\n")
    with pytest.raises(CheckError):
        build(project)
    (project / "people.csv").write_text(FILES["people.csv"])
    assert_recovers(project, first)


def test_a_killed_build_leaves_the_last_release(project):
    first = build(project)
    add_a_hall(project)
    process = start_build(project)
    until(lambda: (project / "releases" / ".draft-build" / "ontology").exists())
    process.kill()
    process.communicate()
    assert_recovers(project, first)


@pytest.mark.parametrize("largest_file", [2_000, 60_000])
def test_a_full_disk_leaves_the_last_release(project, largest_file):
    first = build(project)
    add_a_hall(project)
    limit = (largest_file, largest_file)
    process = start_build(
        project, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, limit)
    )
    message = process.communicate()[1]
    assert process.returncode == 2
    assert "too large" in message
    assert "Traceback" not in message
    assert_recovers(project, first)


def test_two_builds_at_once_make_one_release(project):
    add_a_hall(project)
    processes = [start_build(project), start_build(project)]
    outputs = [process.communicate()[0] for process in processes]
    assert [process.returncode for process in processes] == [0, 0]
    assert outputs[0] == outputs[1]
    assert len(Releases(project / "releases").all()) == 2


def test_a_missing_file_is_named(tmp_path, cli):
    outcome = cli("-C", write(tmp_path, SETTINGS, {}), "build")
    assert outcome.status == 2
    assert 'The source "people" reads' in outcome.err
