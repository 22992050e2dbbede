import pytest

from placeweave.errors import InputError
from tests.projects import AREA, IN_METRES, at, built, cell, source
from tests.workflows.build.test_counting import EAST, WARDS, WEST, ZONES

POLYGONS = 'wkt = "wkt"\ncrs = "EPSG:32632"'
SITES = source("sites", "historic-site", 'id = "id"', IN_METRES)
POIS = source("pois", "poi", 'id = "id", category = "kind"', IN_METRES)


def points(header, *rows):
    return "\n".join([header, *(f"{number},{row}" for number, row in enumerate(rows))])


@pytest.fixture(scope="module")
def town(tmp_path_factory):
    settings = (
        f"{AREA}[regions]\nnear = 100\n{ZONES}{SITES}{POIS}"
        + source("districts", "historic-district", 'id = "id"', POLYGONS)
        + source("malls", "business-area", 'id = "id"', POLYGONS)
        + source("seen", "check-in", 'count = "n"', IN_METRES)
    )
    corner = '"POLYGON ((500010 5500010, 500190 5500010, 500010 5500090, 500010 5500010))"'
    pois = [f"Food,{at(0, 0)}", f"Bank,{at(0, 0)}", *[f"Food,{at(2, 2)}"] * 2, f"Bank,{at(2, 2)}"]
    files = {
        "wards.csv": WARDS,
        "sites.csv": points("id,x,y", *[at(0, 0)] * 5, *[at(2, 0)] * 3),
        "pois.csv": points("id,kind,x,y", *pois),
        "districts.csv": f"id,wkt\nold,{corner}\n",
        "malls.csv": f"id,wkt\nmall,{corner}\n",
        "seen.csv": f"n,x,y\n20,{at(1, 1)}\n30,{at(1, 1)}\n",
    }
    return built(tmp_path_factory.mktemp("town"), settings, files)


def test_the_grid_covers_the_area(town):
    assert town("?a a pw:Cell") == sorted(cell(x, y) for x in range(3) for y in range(3))


def test_a_cell_borders_eight_and_is_near_those_within_the_distance(town):
    assert len(town(f"<{cell(1, 1)}> pw:borders ?a")) == 8
    assert town(f"<{cell(0, 0)}> pw:near ?a") == [cell(0, 1), cell(1, 0)]


def test_places_lie_in_cells_zones_districts_and_business_areas(town):
    assert town("<site/sites/0> pw:inRegion ?a ; pw:inZone ?b ; pw:inDistrict ?c") == [
        (cell(0, 0), WEST, "district/districts/old")
    ]
    assert town("?a a pw:Cell ; pw:inDistrict []") == [cell(0, 0), cell(1, 0)]
    assert town(f"?a a pw:Cell ; pw:inZone <{EAST}>") == [cell(2, y) for y in range(3)]
    assert town("?a pw:inBusinessArea []") == ["poi/pois/0", "poi/pois/1"]
    assert len(town("<business-area/malls/mall> pw:serves ?a")) == 6


def test_levels_follow_the_papers_counts(town):
    assert town("?a pw:culturalScore ?b ; pw:culturalLevel ?c FILTER (?b > 0)") == [
        (cell(0, 0), 6, "High"),
        (cell(1, 0), 1, "Low"),
        (cell(2, 0), 3, "Medium"),
    ]
    assert town("?a pw:vitalityScore ?b ; pw:vitalityLevel ?c FILTER (?b > 0)") == [
        (cell(0, 0), 2, "Medium"),
        (cell(1, 1), 50, "High"),
        (cell(2, 2), 3, "Medium"),
    ]


def test_the_main_function_is_the_commonest_category_and_a_tie_goes_to_the_rarer(town):
    assert town("?a pw:mainFunction ?b") == [
        (cell(0, 0), "category/bank"),
        (cell(2, 2), "category/food"),
    ]


def test_the_users_polygons_can_replace_the_grid(tmp_path):
    files = {"wards.csv": WARDS, "sites.csv": points("id,x,y", at(2, 2))}
    town = built(tmp_path, f'[regions]\nzones = "wards"\n{ZONES}{SITES}', files)
    assert town("?a a pw:Cell") == []
    assert town("?a pw:borders ?b ; pw:near ?b") == [(EAST, WEST), (WEST, EAST)]
    assert town("?a pw:contains ?b ; pw:culturalLevel pw:High") == [(EAST, "site/sites/0")]


def test_with_no_area_cells_keep_their_ids_and_a_stray_gets_none(tmp_path):
    rows = points("id,x,y", at(0, 0), at(2, 2), at(2, 2), "500000,1000")
    town = built(tmp_path, SITES, {"sites.csv": rows})
    assert town("?a a pw:Cell") == [cell(0, 0), cell(2, 2)]
    assert len(town("?a a pw:HistoricSite")) == 4
    assert "No region holds 1 place" in town.notices


def test_business_areas_can_be_derived_from_shops_and_say_so(tmp_path):
    area = "[area]\nbounds = [9.0, 49.652, 9.02, 49.66]\n"
    shops = [
        *[f"Food,{at(2, 2)}"] * 9,
        *[f"Food,{at(8, 2)}"] * 3,
        f"Food,{at(12, 5)}",
        f"Park,{at(2, 2)}",
    ]
    files = {"pois.csv": points("id,kind,x,y", *shops)}
    town = built(tmp_path, f'{area}[business-areas]\nshops = "food"\nmin-shops = 5\n{POIS}', files)
    (description,) = town("[] a pw:BusinessArea ; dcterms:description ?a")
    assert description.startswith("9 shops. Derived from the density of shops")
    with pytest.raises(InputError, match=r'no category is called "Foods"\. Did you mean "Food"'):
        built(tmp_path, f'{area}[business-areas]\nshops = "Foods"\n{POIS}', files)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ("[area]\nbounds = [5, 45, 10, 50]", "the limit is 2,000,000"),
        (f"{AREA}[regions]\nnear = 1e6", "the limit is 50,000,000"),
        (f'{AREA}[regions]\ncrs = "EPSG:2263"', "not a projection in metres"),
    ],
)
def test_a_grid_past_the_limits_is_refused(tmp_path, settings, message):
    with pytest.raises(InputError, match=message):
        built(tmp_path, settings, {})
