import pytest

from placeweave.workflows.build import build
from placeweave.workflows.link.project import link_project
from tests.projects import source, write
from tests.workflows.link.names import AUTHORITY

SITES = "id,by,private\n1,Zebulon Quillfeather,kept\n"
JOIN = 'join = { file = "more.csv", on = "id" }'


@pytest.fixture
def folder(tmp_path, monkeypatch):
    settings = source("sites", "historic-site", 'id = "id", sculptor = "by"', JOIN)
    files = {"sites.csv": SITES, "more.csv": "id,note\n1,a", "my people.csv": AUTHORITY}
    link_project(write(tmp_path, settings, files), tmp_path / "my people.csv")
    build(tmp_path)
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.mark.parametrize(
    "name", ["sites.csv", "more.csv", "my people.csv", "links/automatic.sssom.tsv"]
)
def test_no_output_replaces_a_file_that_the_project_reads(cli, folder, name):
    before = (folder / name).read_bytes()
    (folder / "names.csv").write_text("name\nAda Quay")
    (folder / "other.csv").write_text(AUTHORITY)
    for command in (["export"], ["link", "names.csv", "--authority", "other.csv"]):
        done = cli(*command, "-o", name)
        assert (done.status, "the project's own files" in done.err) == (2, True)
    assert (folder / name).read_bytes() == before


def test_an_earlier_output_is_replaced(cli, folder):
    (folder / "people.csv").write_text("old")
    assert cli("export", "-o", "people.csv").status == 0
    assert "site/sites/1" in (folder / "people.csv").read_text("utf-8")


@pytest.mark.parametrize("command", [["morph", "predict"], ["morph", "compare", "sites.csv"]])
def test_no_output_replaces_its_own_input(cli, folder, command):
    (folder / "mine.ttl").write_text("kept")
    done = cli(*command, "mine.ttl", "-o", folder / "mine.ttl")
    assert (done.status, "is also an input" in done.err) == (2, True)
    assert (folder / "mine.ttl").read_text() == "kept"
