from urllib.parse import urlsplit

from tests.querying import client_of
from tests.web.pages.reading import get


def test_the_home_page_has_figures_and_a_citation(client, town):
    page = get(client, "/")
    assert f"{town.manifest.triples:,} Triples" in page.text
    assert "2 People" in page.text
    assert "1,200 Points of interest" in page.text
    year = town.manifest.created.year
    assert f"Town Library 100% ({year}). Town & <Co> (release {town.id})" in page.sections["cite"]
    assert r"author = {{Town Library 100\%}}" in page.sections["cite"]


def test_runs_of_one_label_can_be_told_apart_by_their_ids(client, town):
    (run,) = town.manifest.runs
    assert run.id in get(client, "/").text


def test_a_program_that_asks_the_base_for_rdf_gets_the_dataset(client):
    assert "void:Dataset" in client.get("/", headers={"accept": "text/turtle"}).text


def test_every_link_works_under_a_path_prefix(town):
    starts = ["/", "/search?q=cell", "/browse", "/map", "/query", "/site/hall", "/person/dvořák"]
    with client_of(town.folder.parent.parent, prefix="/heritage") as client:
        pages = [get(client, f"/heritage{path}") for path in starts]
        names = ("href", "src", "action", "data-backdrop", "data-layer")
        links = {urlsplit(link) for page in pages for link in page.values(*names)}
        own = {link.geturl() for link in links if link.path and not link.netloc}
        assert len(own) > 50
        for link in own:
            assert link.startswith("/heritage/")
            assert client.get(link).status_code == 200, link
