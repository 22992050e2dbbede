import pytest

from placeweave.errors import InputError
from tests.projects import AREA, IN_METRES, at, built, source

SITES = source("sites", "historic-site", 'id = "id", name = "name"')


def test_text_and_ids_read_back_exactly(tmp_path):
    rows = 'id,name\n0042,"The ""Old"" Mill"\n9007199254740993,"a\\b\nc"\na b/c,Nan\nNA,\n'
    town = built(
        tmp_path,
        SITES,
        {"sites.csv": rows},
    )
    assert town("?a dcterms:identifier ?b OPTIONAL { ?a rdfs:label ?c }") == [
        ("site/sites/0042", "0042", 'The "Old" Mill'),
        ("site/sites/9007199254740993", "9007199254740993", "a\\b\nc"),
        ("site/sites/NA", "NA", None),
        ("site/sites/a%20b%2Fc", "a b/c", "Nan"),
    ]


def test_rows_that_share_an_id_and_disagree_are_both_named(tmp_path):
    with pytest.raises(InputError, match=r'rows 2 and 4 are both "7".*"name": "Mill" and "Hall"'):
        built(tmp_path, SITES, {"sites.csv": "id,name\n7,Mill\n8,Gate\n7,Hall\n"})


def test_rows_that_repeat_or_complete_each_other_are_one_record(tmp_path):
    town = built(tmp_path, SITES, {"sites.csv": "id,name\n7,\n7,Mill\n7,Mill\n"})
    assert town("?a a pw:HistoricSite ; rdfs:label ?b") == [("site/sites/7", "Mill")]


@pytest.mark.parametrize(
    ("duplicates", "others", "regions"), [("merge", ["Hall"], 2), ("first", [], 1)]
)
def test_disagreeing_rows_can_be_merged_or_dropped(tmp_path, duplicates, others, regions):
    settings = source(
        "sites",
        "historic-site",
        'id = "id", name = "name"',
        f'{IN_METRES}duplicates = "{duplicates}"',
    )
    rows = f"id,name,x,y\n7,Mill,{at(0, 0)}\n7,Hall,{at(2, 2)}\n"
    town = built(tmp_path, AREA + settings, {"sites.csv": rows})
    assert town("<site/sites/7> rdfs:label ?a") == ["Mill"]
    assert town("<site/sites/7> skos:altLabel ?a") == others
    assert len(town("<site/sites/7> pw:inRegion ?a")) == regions
    assert "Rows disagree for 1 key" in town.notices
    assert "but disagree on" in town.notices


def test_without_ids_iris_come_from_names_and_positions_not_row_order(tmp_path):
    settings = source("sites", "historic-site", 'name = "name"', IN_METRES)
    rows = [f"St. Mary's,{at(0, 0)}", f"住宅,{at(1, 0)}", f"住宅,{at(2, 0)}", f",{at(1, 1)}"]
    one, other = (
        built(tmp_path / name, settings, {"sites.csv": "\n".join(["name,x,y", *order])})
        for name, order in {"one": rows, "other": rows[::-1]}.items()
    )
    iris = one("?a a pw:HistoricSite")
    assert len(iris) == 4
    assert "site/sites/st-marys" in iris
    assert one.release.manifest.facts_hash == other.release.manifest.facts_hash


def test_rows_outside_the_area_are_counted_and_left_out(tmp_path):
    settings = AREA + source("sites", "historic-site", 'id = "id"', IN_METRES)
    town = built(tmp_path, settings, {"sites.csv": f"id,x,y\n1,{at(0, 0)}\n2,{at(9, 9)}\n3,,\n"})
    assert town("?a a pw:HistoricSite") == ["site/sites/1", "site/sites/3"]
    assert "left out 1 of 3 rows, which lie outside the area (the first is row 3)" in town.notices
    assert "no position, and so no region, for 1 record" in town.notices


def test_a_source_wholly_outside_the_area_is_an_error(tmp_path):
    settings = AREA + source("sites", "historic-site", 'id = "id"', IN_METRES)
    with pytest.raises(InputError, match="all its rows lie outside the area"):
        built(tmp_path, settings, {"sites.csv": f"id,x,y\n1,{at(9, 9)}\n"})


def test_names_keep_their_languages(tmp_path):
    names = 'name = [{ column = "en", language = "en" }, { column = "zh", language = "zh" }]'
    town = built(tmp_path, source("tags", "tag", names), {"tags.csv": "en,zh\nTrade,商贸\n"})
    labels = town("<tag/trade> skos:prefLabel ?a BIND (LANG(?a) AS ?b)")
    assert labels == [("Trade", "en"), ("商贸", "zh")]


def test_a_link_has_to_be_a_whole_iri(tmp_path):
    settings = source("sites", "historic-site", 'id = "id", link = "url"')
    town = built(tmp_path / "good", settings, {"sites.csv": "id,url\n1,https://example.org/a b\n"})
    assert town("<site/sites/1> rdfs:seeAlso ?a") == ["https://example.org/a%20b"]
    with pytest.raises(InputError, match='row 2, column "url": "0042" is not a whole IRI'):
        built(tmp_path / "bad", settings, {"sites.csv": "id,url\n1,0042\n"})


def test_points_of_interest_get_two_categories_and_chains_become_brands(tmp_path):
    columns = 'id = "id", name = "name", category = "top", subcategory = "sub"'
    rows = "id,name,top,sub\n1,Joe's,Food,Other\n2,JOES,Food,Cafe\n3,Joe's,,\n4,Bank,Money,Other\n"
    town = built(tmp_path, source("pois", "poi", columns, "chains = 3"), {"pois.csv": rows})
    assert town("?a pw:subcategoryOf ?b ; skos:broader ?b") == [
        ("category/food/cafe", "category/food"),
        ("category/food/other", "category/food"),
        ("category/money/other", "category/money"),
    ]
    assert town("?a a pw:Brand ; rdfs:label ?b") == [("brand/joes", "Joe's")]
    assert town("<brand/joes> pw:shop ?a") == ["poi/pois/1", "poi/pois/2", "poi/pois/3"]
