import pytest

from placeweave.errors import InputError
from tests.projects import AREA, IN_METRES, at, built, source

PEOPLE = source("people", "person", 'id = "id", name = "name"')
DESIGNS = source("sites", "historic-building", 'id = "id", architect = "by"')


def test_a_comma_or_ampersand_never_splits_and_spellings_are_one_firm(tmp_path):
    rows = 'id,by\n1,"Oak, Elm & Ash"\n2,Oak Elm and Ash\n3,"Oak, Elm & Ash"\n4,"Roe, Jo"\n'
    town = built(tmp_path, DESIGNS, {"sites.csv": rows})
    assert town("?a a pw:Group ; rdfs:label ?b") == [("group/oak-elm-and-ash", "Oak, Elm & Ash")]
    assert town("?a a pw:Person") == ["person/roe-jo"]
    assert len(town("<group/oak-elm-and-ash> pw:knownFor ?a")) == 3


def test_a_cell_splits_by_a_pattern_and_finds_persons_by_id_or_name(tmp_path):
    sites = source(
        "sites", "historic-site", 'id = "id", sculptor = { column = "by", split = ";| with " }'
    )
    files = {
        "people.csv": "id,name\np1,Jo Roe\n,Al Doe\n",
        "sites.csv": "id,by\n1,p1; AL DOE with Cy Poe;\n",
    }
    town = built(tmp_path, sites + PEOPLE, files)
    expected = ["person/al-doe", "person/cy-poe", "person/people/p1"]
    assert town("<site/sites/1> pw:sculptor ?a ; pw:associatedWith ?a") == expected


def test_a_name_that_two_persons_share_is_refused(tmp_path):
    files = {"people.csv": "id,name\n1,Jo Roe\n2,Jo Roe\n", "sites.csv": "id,by\n7,Jo Roe\n"}
    with pytest.raises(InputError, match=r'row 2, column "by": "Jo Roe" could be .*people/1 or'):
        built(tmp_path, PEOPLE + DESIGNS, files)


def test_naming_the_source_makes_an_unknown_value_an_error(tmp_path):
    sites = source(
        "sites", "historic-site", 'id = "id", person = { column = "by", source = "people" }'
    )
    files = {"people.csv": "id,name\np1,Jo Roe\n", "sites.csv": "id,by\n7,p2\n"}
    with pytest.raises(InputError, match='no agent in the source "people" has the id or name "p2"'):
        built(tmp_path, PEOPLE + sites, files)


def test_tags_refer_to_each_other_in_any_order(tmp_path):
    tags = source("tags", "tag", 'name = "name", broader = "above", related = "beside"')
    town = built(tmp_path, tags, {"tags.csv": "name,above,beside\nTea,trade,Silk\nTrade,,\n"})
    assert town("?a skos:narrower ?b") == [("tag/trade", "tag/tea")]
    assert town("?a skos:related ?b") == [("tag/silk", "tag/tea"), ("tag/tea", "tag/silk")]
    assert town("<tag/trade> rdfs:label ?a") == ["Trade"]


def test_an_event_may_name_a_place_outside_the_area_but_not_an_unknown_one(tmp_path):
    settings = (
        AREA
        + source("sites", "historic-site", 'name = "name"', IN_METRES)
        + source("events", "event", 'name = "name", place = "place"')
    )
    sites = f"name,x,y\nMill,{at(0, 0)}\nFar Fort,{at(9, 9)}\n"
    events = "name,place\nFire,Mill\nSiege,Far Fort\n"
    town = built(tmp_path, settings, {"sites.csv": sites, "events.csv": events})
    assert town("?a pw:sceneOf ?b") == [("site/sites/mill", "event/events/fire")]
    assert "left out 1 link to places outside the area" in town.notices
    with pytest.raises(InputError, match=r'row 4, column "place": no historic place .* "Mil"'):
        built(tmp_path, settings, {"sites.csv": sites, "events.csv": events + "Fair,Mil\n"})


def test_a_person_has_every_source_that_names_them(tmp_path):
    files = {"people.csv": "id,name\n,Jo Roe\n", "sites.csv": "id,by\n7,Jo Roe\n"}
    town = built(tmp_path, PEOPLE + DESIGNS, files)
    assert town("<person/jo-roe> prov:wasDerivedFrom ?a") == ["source/people", "source/sites"]
