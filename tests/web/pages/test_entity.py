import json
import re

from tests.querying import add_release, client_of
from tests.web.pages.conftest import SHOPS
from tests.web.pages.reading import BASE, get


def drawn(page):
    return [
        [
            (it["properties"]["label"], it["properties"]["role"])
            for it in json.loads(text)["features"]
        ]
        for text in page.values("data-features")
    ]


def test_a_site_shows_its_names_date_source_and_place(client):
    page = get(client, "/site/hall")
    assert page.text.startswith("Historic building Concert Hall")
    assert "zh 音樂廳" in page.sections["facts"]
    assert "The Old Odeon" in page.sections["facts"]
    assert "about 1890 EDTF 1890~" in page.sections["facts"]
    assert "The town register" in page.sections["sources"]
    assert drawn(page) == [[("Concert Hall", "focus")]]


def test_a_link_is_told_once_in_its_most_specific_words(client):
    site, person = get(client, "/site/hall"), get(client, "/person/dvořák")
    assert site.sections["facts"].count("Dvořák") == 1
    assert "Architect Antonín Dvořák" in site.sections["facts"]
    assert "incoming" not in site.sections
    assert "Architect: Antonín Dvořák 1 link Concert Hall" in person.sections["incoming"]
    assert "facts" not in person.sections


def test_a_person_has_authority_evidence_and_a_map_of_their_sites(client):
    page = get(client, "/person/dvořák")
    assert "https://authority.example.org/1" in page.values("href")
    assert "0.98" in page.sections["authorities"]
    assert "The years of birth agree." in page.sections["authorities"]
    assert drawn(page) == [[("Concert Hall", "related")]]


def test_a_replaced_iri_leads_to_its_replacement(client):
    assert "replaced by Antonín Dvořák" in get(client, "/person/dvorak-a").text


def test_nameless_records_make_a_table(client):
    assert "Rent 12.5" in get(client, "/cell/west").sections["incoming"]


def test_predictions_stand_apart_with_their_run_and_a_stale_mark(client):
    page = get(client, "/site/hall")
    assert "蘇東坡" not in page.sections["facts"]
    assert "Patron 蘇東坡先生 0.5" in page.sections["results"]
    assert "A trial run Stale" in page.sections["results"]


def test_similar_places_have_a_map_of_their_own(client):
    assert sorted(drawn(get(client, "/cell/west"))[1]) == [
        ("East cell", "model"),
        ("West cell", "focus"),
    ]


def test_a_form_type_has_its_pictures_and_a_map_of_its_cells(client):
    cell = get(client, "/cell/west")
    assert "Form type Low and open" in cell.sections["results"]
    (picture,) = [address for address in cell.values("src") if address.endswith(".png")]
    assert client.get(picture).content == b"A picture"
    form_type = get(client, picture.replace("file/low.png", "form-type/1"))
    assert drawn(form_type) == [[("West cell", "model")]]


def test_each_class_of_a_built_project_has_a_page(built_demo):
    with client_of(built_demo) as client:
        lists = [link for link in get(client, "/browse").values("href") if "class=" in link]
        assert len(lists) > 30
        for address in lists:
            first = re.search('<li><span><a href="(.*?)"', client.get(address).text)[1]
            assert "This record as data" in get(client, first).text


def test_a_run_shows_scores_and_settings_and_links_its_report(client, town):
    path = "/" + town.manifest.runs[0].iri.removeprefix(BASE)
    page = get(client, path)
    assert "MRR (test) 0.25" in page.text
    assert "seed 7" in page.text
    assert "This run is stale" in page.text
    assert f"{path}/file/report.html" in page.values("href")
    report = client.get(f"{path}/file/report.html")
    assert report.text == "<h1>The report</h1>"
    assert "sandbox" in report.headers["content-security-policy"]
    assert "蘇東坡" in get(client, f"{path}/prediction/1").sections["results"]


def test_many_links_are_counted_and_cut_short(client):
    incoming, outgoing = get(client, "/tag/shopping"), get(client, "/brand/chain")
    assert f"{SHOPS:,} links Shop 0000" in incoming.text
    for page in (incoming, outgoing):
        assert f"All {SHOPS:,}" in page.text
        assert "Shop 0020" not in page.text


def test_markup_and_script_iris_stay_text(client):
    page = get(client, "/site/mill")
    assert '<img src=x onerror=alert(1)> "Mill" </script>' in page.text
    assert "javascript:alert(1)" in page.text
    assert not page.values("onerror")
    assert not [link for link in page.values("href") if link.startswith("javascript")]


def test_an_untagged_name_is_not_repeated_beside_its_language(tmp_path):
    add_release(tmp_path, ':a rdfs:label "Ateneum", "Ateneum"@fi, "Athenaeum"@en .')
    with client_of(tmp_path) as client:
        facts = get(client, "/a").sections["facts"]
    assert facts.count("Ateneum") == 1
