import openpyxl
import pytest

from placeweave.project import Project
from placeweave.workflows.build import build
from placeweave.workflows.init import init
from tests.projects import Town
from tests.workbooks import save_workbook

SQUARE = '"POLYGON (({0} 51.5, {1} 51.5, {1} 51.501, {0} 51.501, {0} 51.5))"'
WEST, EAST = SQUARE.format(-0.102, -0.101), SQUARE.format(-0.101, -0.1)

FILES = {
    "历史建筑.csv": (
        "历史建筑名录\n\n序号,编号,建筑名称,英文名称,始建年代,设计师,建筑风格,地址,经度,纬度\n"
        "1,A01,陈家祠,Chen Clan Hall,清光绪十四年,黎巨林、张三,岭南,中山七路,-0.1015,51.5005\n"
        "2,A02,镇海楼,Zhenhai Tower,1380,不详,明式,越秀山,-0.1005,51.5005\n"
    ),
    "list.csv": (
        "Ref;Site name;Year built;Architect;Coordinates;Wikidata\n"
        "7;Old Mill;c. 1805;Wren, Christopher;51.5004, -0.1014;NULL\n"
        "7;Old Mill;see notes;Hooke, Robert;51.5004, -0.1014;NULL\n"
        "8;Gate;1920s;;51.5003, -0.1004;NULL\n"
    ),
    "shops.csv": "name,大类,中类,lat,lng\nTea,餐饮,茶馆,51.5002,-0.1012\n",
    "wards.csv": f"ward_code,name,population,geom\nE1,West,10,{WEST}\nE2,East,20,{EAST}\n",
    "travel.csv": "home_ward,work_ward,workers\nE1,E2,12\nE2,E1,3\n",
    "trips.csv": "start_lon,start_lat,end_lon,end_lat\n-0.1015,51.5005,-0.1005,51.5005\n",
    "rents.csv": "ward,rent\nE1,1200.5\nE2,NA\n",
    "who.csv": "First name,Last name,Born,Died\nChristopher,Wren,1632,1723\n",
    "老字号.csv": "名称,创立时间,创始人\n陶陶居,1880,陈若\n",
    "outlines.csv": f"wkt,levels\n{WEST},3\n",
    "misc.csv": "colour,mood\nred,calm\n",
}


def columns(source):
    return {field: [c.column for c in chosen] for field, chosen in source.columns.items()}


def test_each_file_gets_its_kind_and_the_result_builds(start, tmp_path):
    settings = start(FILES)
    assert {name: source.kind for name, source in settings.sources.items()} == {
        "历史建筑": "historic-building",
        "list": "historic-site",
        "shops": "poi",
        "wards": "zone",
        "wards-figures": "indicator",
        "travel": "commuting",
        "trips": "flow",
        "rents": "indicator",
        "who": "person",
        "老字号": "time-honoured-brand",
    }
    assert settings.morph.footprints.floors == "levels"
    assert settings.sources["travel"].zones == settings.sources["rents"].zones == "wards"
    assert "# [sources.misc]" in (tmp_path / "city/placeweave.toml").read_text()

    literals = set(build(tmp_path / "city").triples().collect()["o"])
    assert {'"陈家祠"@zh', '"Chen Clan Hall"@en', '"Christopher Wren"', '"Old Mill"'} <= literals
    assert not any("不详" in literal for literal in literals)


def test_chinese_headers(start):
    source = start({"a.csv": FILES["历史建筑.csv"]}).sources["a"]
    assert (source.x, source.y) == ("经度", "纬度")
    assert {field: set(names) for field, names in columns(source).items()} == {
        "id": {"编号"},
        "name": {"建筑名称", "英文名称"},
        "date": {"始建年代"},
        "architect": {"设计师"},
        "style": {"建筑风格"},
        "address": {"地址"},
    }


def test_a_comma_never_splits_a_name(start):
    source = start({"a.csv": FILES["list.csv"]}).sources["a"]
    assert source.columns["architect"][0].split is None
    assert (source.duplicates, source.nulls) == ("merge", ("NULL",))


@pytest.mark.parametrize("header", ["x,y", "longitude,latitude"])
def test_swapped_columns_are_known_by_their_values(start, header):
    source = start({"a.csv": f"name,{header}\nMill,-33.86,151.2\n"}).sources["a"]
    assert [source.y, source.x] == header.split(",")


def test_a_table_of_details_is_joined_to_its_places(start):
    places = "code,name,lon,lat\n" + "".join(f"L{n},Site {n},1,{n + 1}\n" for n in range(4))
    details = "number,architect\nL0,Wren\nL1,Hooke\nL2,Soane\n"
    (source,) = start({"landmarks.csv": places, "report.csv": details}).sources.values()
    assert (source.join[0].file, source.join[0].keys) == ("report.csv", {"code": "number"})
    assert columns(source)["architect"] == ["architect"]


def test_row_counters_do_not_make_a_join(start):
    places = "id,name,lon,lat\n" + "".join(f"{n},Site {n},1,{n + 1}\n" for n in range(4))
    other = "id,colour\n0,red\n1,blue\n2,green\n3,grey\n"
    assert not start({"landmarks.csv": places, "other.csv": other}).sources["landmarks"].join


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("trips.csv", FILES["trips.csv"] + "-0.1,51.5,-0.1,51.5\n-0.1,999,-0.1,51.5\n"),
        ("people.csv", "name,born,died\nWren,1632,1723\nHooke,1703,1635\n,1700,1750\n"),
        ("sites.csv", "name,built,url,lon,lat\nMill,0,%,1,1\nMill,1800,,1,1\nGate,?!,,see map,2\n"),
    ],
    ids=["flows", "persons", "sites"],
)
def test_an_untidy_file_builds_on_its_own(start, tmp_path, name, text):
    assert start({name: text}).sources
    assert f"source.{name[:-4]}" in {part.name for part in build(tmp_path / "city").manifest.parts}


def test_a_list_of_architects_is_of_persons(start):
    text = "Architect,Known for,Notes\nChristopher Wren,Old Mill,\nRobert Hooke,Gate,a note\n"
    source = start({"architects.csv": text}).sources["architects"]
    assert (source.kind, columns(source)["name"]) == ("person", ["Architect"])


def test_european_headers_and_a_named_language(start):
    text = "Nimi;Swedish name;Arkkitehti;Baujahr;N;E\nTalo;Hus;A. Ek;1901;6671851,4;385745,7\n"
    source = start({"a.csv": text}, crs="EPSG:3067").sources["a"]
    assert (source.x, source.y) == ("E", "N")
    assert columns(source) == {
        "name": ["Nimi", "Swedish name"],
        "architect": ["Arkkitehti"],
        "date": ["Baujahr"],
    }
    assert source.columns["name"][1].language == "sv"


def test_a_raster_becomes_an_indicator_for_morph(start, tmp_path):
    start({"list.csv": FILES["list.csv"], "Heat 2020.tif": "a"})
    settings = start({"Heat 2020.tiff": "b"}, add=True)
    assert [(each.name, each.file) for each in settings.morph.indicators] == [
        ("heat-2020", "Heat 2020.tif"),
        ("heat-2020-2", "Heat 2020.tiff"),
    ]
    assert (tmp_path / "city/data/Heat 2020.tif").exists()


def test_namesakes_are_told_apart_by_address_and_nobody_is_no_architect(start, tmp_path):
    rows = 'Cottage,1 Quay St,Unknown; Jo Roe\nCottage,9 Hill Rd,"Al Poe\nBo Ek"\n'
    start({"buildings.csv": f"name,address,architect\n{rows}"})
    town = Town(build(tmp_path / "city"))
    assert len(town("?a a pw:HistoricBuilding")) == 2
    assert town("[] pw:architect/rdfs:label ?a") == ["Al Poe", "Bo Ek", "Jo Roe"]


def test_what_a_sheet_hides_or_may_not_mean_is_left_to_check(tmp_path):
    rows = [[n, f"Hall {n}", 1900, "Jo Roe"] for n in range(12)]
    rows = [
        ["id", "name", "built", "owner"],
        [None, "Old Town"],
        *rows,
        [3, "Hall 3", 1800, "Al Poe"],
    ]
    book = openpyxl.load_workbook(path := save_workbook(tmp_path / "heritage.xlsx", Sheet=rows))
    book.active.column_dimensions["D"].hidden = book.active.row_dimensions[4].hidden = True
    book.save(path)
    (source,) = init(tmp_path / "city", [path])
    assert "owner" not in Project.open(tmp_path / "city").settings.sources[source.name].columns
    for words in ("although hidden (4)", "not used: owner", "from row 2 on", "hall-3"):
        assert words in " ".join(source.doubts)


def test_the_axes_follow_the_area_of_a_national_grid(start):
    source = start({"a.csv": "name,X,Y\nCastle,5790200,7501050\n"}, crs="EPSG:2178").sources["a"]
    assert (source.x, source.y) == ("Y", "X")


def test_an_id_may_repeat_with_its_name(start):
    rows = "id,name,architect\n1,Hall,Jo Roe\n1,Hall,Al Poe\n2,Gate,Bo Ek\n"
    assert columns(start({"buildings.csv": rows}).sources["buildings"])["id"] == ["id"]
