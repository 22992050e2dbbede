import pytest
import shapely

from placeweave.vocabulary import PW
from placeweave.web.pages import atlas
from tests.querying import add_release, client_of
from tests.web.pages.reading import BASE, get


def layer(client, name, **parameters):
    return client.get(f"/map/{name}.json", params=parameters).json()


def pages(collection):
    return sorted(feature["properties"]["href"] for feature in collection["features"])


@pytest.mark.parametrize(
    ("filters", "expected"),
    [
        ({}, ["/site/hall", "/site/mill"]),
        ({"tag": f"{BASE}tag/opera"}, ["/site/hall"]),
        ({"tag": f"{BASE}tag/music"}, ["/site/hall", "/site/mill"]),
        ({"tag": f"{BASE}tag/music", "period": f"{BASE}period/late"}, ["/site/hall"]),
        ({"person": f"{BASE}person/dvořák"}, ["/site/hall"]),
        ({"person": "nobody"}, []),
        ({"bbox": "10.01,50,10.02,50.01"}, ["/site/mill"]),
    ],
)
def test_sites_are_filtered(client, filters, expected):
    assert pages(layer(client, "sites", **filters)) == expected


@pytest.mark.parametrize(
    ("bbox", "drawn_as"), [("9,49,11,51", "Point"), ("10,50,10.01,50.01", "Polygon")]
)
def test_an_outline_is_drawn_once_it_can_be_seen(client, bbox, drawn_as):
    assert layer(client, "sites", bbox=bbox)["features"][0]["geometry"]["type"] == drawn_as


def test_a_layer_cut_short_gives_its_total(client, monkeypatch):
    monkeypatch.setattr(atlas, "MOST_FEATURES", 1)
    cells = layer(client, "cells")
    assert (len(cells["features"]), cells["total"]) == (1, 2)


def test_levels_colour_their_regions(client):
    shaded = [
        it["properties"] for it in layer(client, "levels", level=PW.culturalLevel)["features"]
    ]
    assert {cell["label"]: cell["colour"] for cell in shaded} == {
        "West cell": atlas.LEVELS[PW.High],
        "East cell": atlas.LEVELS[PW.Low],
    }


def test_many_shaded_regions_merge_by_level(client, monkeypatch):
    monkeypatch.setattr(atlas, "MOST_FEATURES", 1)
    low, high = layer(client, "levels", level=PW.culturalLevel)["features"]
    assert high["properties"]["label"] == "Cultural level: high"
    assert shapely.geometry.shape(low["geometry"]).equals(shapely.box(10.01, 50, 10.02, 50.01))


def test_zones_that_overlap_leave_no_hole_in_the_land(tmp_path):
    zone = '<urn:{0}> a pw:Zone ; geo:asWKT "{1}"^^geo:wktLiteral .'.format
    add_release(tmp_path, zone("a", shapely.box(0, 0, 4, 4)) + zone("b", shapely.box(1, 1, 2, 2)))
    with client_of(tmp_path) as client:
        land = layer(client, "backdrop", bbox="-1,-1,5,5")["features"][0]["geometry"]
    assert shapely.geometry.shape(land).area == 16


def test_flows_come_largest_first(client):
    flows = layer(client, "flows", flow=PW.TripFlow)["features"]
    assert [(it["properties"]["label"], it["properties"]["weight"]) for it in flows] == [
        ("West cell → East cell", 1),
        ("East cell → West cell", 0.25),
    ]
    assert flows[0]["geometry"]["coordinates"] == [[10.005, 50.005], [10.015, 50.005]]


@pytest.mark.parametrize(
    "bbox", ["1,2", "a,b,c,d", "3,3,1,1", "nan,0,1,1", "0,0,inf,1", "0,0,1,1,1"]
)
def test_a_wrong_view_is_refused(client, bbox):
    response = client.get("/map/backdrop.json", params={"bbox": bbox})
    assert (response.status_code, "west,south,east,north" in response.text) == (400, True)


def test_the_map_offers_what_the_release_has(client):
    choices = get(client, "/map").sections["choices"]
    for offer in ("Music Opera", "The late period", "Antonín Dvořák", "Cultural level", "Trips"):
        assert offer in choices
    assert "Commuting" not in choices
