import re

import pytest

from placeweave.vocabulary import PW
from tests.web.pages.conftest import SHOPS
from tests.web.pages.reading import BASE, get


@pytest.mark.parametrize(
    ("text", "found"),
    [("Dvorak", "Antonín Dvořák"), ("东坡", "蘇東坡先生"), ("音乐", "Concert Hall 音樂廳")],
)
def test_search_folds_names(client, text, found):
    assert get(client, "/search", q=text).sections["hits"].startswith(found)


def test_search_narrows_to_a_class(client):
    assert "Shop" in get(client, "/search", q="o").sections["hits"]
    hits = get(client, "/search", q="o", **{"class": PW.CulturalTag}).sections["hits"]
    assert hits == "Opera Cultural tag"


def test_a_search_without_results_or_over_the_limit_says_so(client):
    assert "No name holds “<b>zz”" in get(client, "/search", q="<b>zz").text
    assert "at most 300 characters" in get(client, "/search", 400, q="a" * 301).text


@pytest.mark.parametrize(
    ("path", "parameters"),
    [
        ("/links", {"iri": f"{BASE}tag/shopping", "property": PW.tag}),
        ("/links", {"iri": f"{BASE}brand/chain", "property": PW.shop, "direction": "out"}),
        ("/browse", {"class": PW.PointOfInterest}),
    ],
)
def test_pages_give_every_entry_once_in_order_of_name(client, path, parameters):
    page, seen = get(client, path, **parameters), []
    while True:
        seen += map(int, re.findall(r"Shop (\d{4})", page.text))
        following = [found["href"] for _, found in page.elements if found.get("rel") == "next"]
        if not following:
            break
        page = get(client, *following)
    assert seen == list(range(SHOPS))


def test_a_page_number_out_of_range_is_explained(client):
    assert "ends at page 24" in get(client, "/search", 404, q="shop", page=25).text
    assert "page:" in get(client, "/search", 400, q="shop", page="x").text


def test_classes_are_shelved_by_layer_with_their_counts(client):
    text = get(client, "/browse").text
    assert f"The city today Point of interest {SHOPS:,}" in text
    assert (
        text.index("Historic building 1") < text.index("Broader") < text.index("Historic place 2")
    )
