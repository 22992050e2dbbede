import json

import polars as pl
import pytest

from placeweave.project import Project
from placeweave.vocabulary import PW
from placeweave.workflows.build import build
from tests.workbooks import save_workbook

SITES = "id,name,lon,lat\n1,Mill,-0.1,51.5\n"


@pytest.fixture
def sites(tmp_path):
    (tmp_path / "sites.csv").write_text(SITES)
    return tmp_path / "sites.csv"


def test_a_project_without_files_builds(cli, tmp_path):
    assert cli("init", tmp_path / "My City").status == 0
    assert Project.open(tmp_path / "My City").settings.base == "https://example.org/my-city/"
    assert cli("-C", tmp_path / "My City", "build").status == 0


def test_nothing_is_overwritten(cli, tmp_path, sites):
    city = tmp_path / "city"
    (city / "data").mkdir(parents=True)
    for name in ["data/sites.csv", ".gitignore"]:
        (city / name).write_text("mine")
    assert cli("init", city, sites).status == 0
    assert (city / "data/sites.csv").read_text() == (city / ".gitignore").read_text() == "mine"
    project = Project.open(city)
    assert project.path(project.settings.sources["sites"].file).read_text() == SITES

    written = project.file.read_text()
    again = cli("init", city, sites)
    assert (again.status, project.file.read_text()) == (2, written)
    assert "--add" in again.err


def test_sources_can_be_added_later(cli, tmp_path, sites):
    cli("init", tmp_path, sites)
    written = (tmp_path / "placeweave.toml").read_text()
    (tmp_path / "facts.ttl").write_text("")
    added = json.loads(cli("init", "--add", "--json", tmp_path, sites, tmp_path / "facts.ttl").out)
    assert [(s["name"], s["file"], s["kind"]) for s in added["sources"]] == [
        ("sites-2", "../sites.csv", "historic-site"),
        ("facts", "../facts.ttl", "rdf"),
    ]
    assert (tmp_path / "placeweave.toml").read_text().startswith(written)
    assert len(Project.open(tmp_path).settings.sources) == 3


def test_each_sheet_is_a_source(cli, tmp_path):
    save_workbook(tmp_path / "city.xlsx", People=[["name"], ["Li Bo"]], Events=[["name"], ["Fire"]])
    cli("init", tmp_path / "city", tmp_path / "city.xlsx")
    sources = Project.open(tmp_path / "city").settings.sources.values()
    assert [(s.sheet, s.kind) for s in sources] == [("People", "person"), ("Events", "event")]


@pytest.mark.parametrize(
    ("file", "options", "message"),
    [
        ("missing.csv", [], "does not exist"),
        ("broken.json", [], "this is not JSON"),
        ("notes.docx", [], "not a table"),
        ("sites.csv", ["--crs", "Mars"], "not a known coordinate system"),
        ("sites.csv", ["--base", "my city"], "not a whole IRI"),
    ],
)
def test_bad_input_writes_nothing(cli, tmp_path, sites, file, options, message):
    for name in ["broken.json", "notes.docx"]:
        (tmp_path / name).write_text("{")
    outcome = cli("init", tmp_path / "city", tmp_path / file, *options)
    assert (outcome.status, (tmp_path / "city").exists()) == (2, False)
    assert message in outcome.err


def test_helsinki_builds_from_its_extract(cli, tmp_path, helsinki):
    assert cli("init", tmp_path, helsinki).status == 0
    settings = Project.open(tmp_path).settings
    assert settings.morph.footprints.layer == "footprints"
    assert settings.sources["pois"].publisher == "OpenStreetMap contributors"

    release = build(tmp_path)
    triples = release.triples().collect()
    saarinen = triples.filter(pl.col("o") == '"Eliel Saarinen"')["s"][0]
    station = triples.filter(pl.col("o") == saarinen, pl.col("p") == f"<{PW.architect}>")["s"][0]
    facts = " ".join(triples.filter(pl.col("s") == station)["o"])
    assert '"1919"' in facts
    assert "<http://www.wikidata.org/entity/Q" in facts
    assert triples.filter(pl.col("o") == f"<{PW.PointOfInterest}>")["s"].n_unique() > 1400
