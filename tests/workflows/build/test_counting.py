import pytest

from placeweave.errors import InputError
from tests.projects import AREA, IN_METRES, at, built, cell, source

ZONES = source("wards", "zone", 'id = "id"', 'wkt = "wkt"\ncrs = "EPSG:32632"')
WARDS = """
id,wkt
W,"POLYGON ((500000 5500000, 500200 5500000, 500200 5500300, 500000 5500300, 500000 5500000))"
E,"POLYGON ((500200 5500000, 500300 5500000, 500300 5500300, 500200 5500300, 500200 5500000))"
"""
WEST, EAST = "zone/wards/W", "zone/wards/E"
RESULTS = "[] sosa:observedProperty {} ; sosa:hasFeatureOfInterest ?a ; sosa:hasSimpleResult ?b"


def with_wards(folder, name, settings, rows):
    return built(folder, AREA + ZONES + settings, {"wards.csv": WARDS, f"{name}.csv": rows})


def test_commuting_between_zones_stays_there_and_links_above_five(tmp_path):
    settings = source("jobs", "commuting", 'origin = "home", destination = "work", count = "n"')
    town = with_wards(tmp_path, "jobs", settings, "home,work,n\nW,E,4\nW,E,2\nE,W,5\nE,X,9\n")
    assert town("?a pw:worksIn ?b") == [(WEST, EAST)]
    counts = "SELECT ?a ?b { [] a pw:CommuteFlow ; pw:origin ?a ; pw:count ?b }"
    assert town(counts) == [(EAST, 5), (WEST, 6)]
    assert town(RESULTS.format("<indicator/jobs/workers>")) == [(EAST, 6), (WEST, 5)]
    assert town("<source/jobs> pw:threshold ?a") == [5]
    assert "left out 1 of 4 rows" in town.notices


@pytest.mark.parametrize(
    ("zones", "link"), [("", (cell(0, 0), cell(2, 1))), ('zones = "wards"', (WEST, EAST))]
)
def test_trips_between_points_are_summed_by_cell_or_zone(tmp_path, zones, link):
    columns = 'origin-x = "a", origin-y = "b", destination-x = "c", destination-y = "d"'
    settings = source("taxi", "flow", columns, f'crs = "EPSG:32632"\ncounts = false\n{zones}')
    rows = f"a,b,c,d\n{at(0, 0)},{at(2, 1)}\n{at(0, 0)},{at(9, 9)}\n"
    town = with_wards(tmp_path, "taxi", settings, rows)
    assert town("?a pw:flowsTo ?b") == [link]
    assert town("?a a pw:Flow") == []


def test_visits_come_from_named_origins(tmp_path):
    settings = source("visits", "visit", 'origin = "from", count = "n"', IN_METRES)
    town = with_wards(tmp_path, "visits", settings, f"from,n,x,y\nLyon,3,{at(1, 1)}\n")
    assert town("?a pw:visitedFrom [ rdfs:label ?b ]") == [(cell(1, 1), "Lyon")]


def test_profiles_give_shares_and_the_group_that_stands_out(tmp_path):
    groups = 'groups.Age = { Young = "young" }\ntotals.Age = "all"'
    settings = source("people", "demographics", 'region = "ward"', groups)
    town = with_wards(tmp_path, "people", settings, "ward,young,all\nW,10,100\nE,30,100\n")
    shares = (
        "SELECT ?a ?b { [] pw:profileOf ?a ; pw:group <population-group/age/young> ; pw:share ?b }"
    )
    assert town(shares) == [
        (EAST, 0.3),
        (WEST, 0.1),
    ]
    assert town("?a pw:demographicProfile [ rdfs:label ?b ]") == [
        (EAST, "Young"),
        (WEST, "Age: other"),
    ]


def test_indicators_are_combined_by_region_and_year_and_a_gap_is_no_zero(tmp_path):
    settings = source(
        "rents", "indicator", 'region = "ward", year = "year"', 'measures.Rent = "rent"'
    )
    rows = "ward,year,rent\nW,2020,1\nW,2020,3\nW,2021,7\nE,2020,\n"
    town = with_wards(tmp_path, "rents", settings, rows)
    assert town(RESULTS.format("<indicator/rents/rent>")) == [(WEST, 2), (WEST, 7)]


def test_land_use_comes_from_the_parcels_that_a_region_meets(tmp_path):
    settings = source("parcels", "land-use", 'use = "use"', 'wkt = "wkt"\ncrs = "EPSG:32632"')
    parcel = "POLYGON ((500010 5500010, 500150 5500010, 500150 5500090, 500010 5500010))"
    rows = f'use,wkt\nPark,"{parcel}"\n'
    town = with_wards(tmp_path, "parcels", settings, rows)
    assert town("?a pw:landUse <land-use/park>") == [cell(0, 0), cell(1, 0)]


@pytest.mark.parametrize(
    ("columns", "rows", "message"),
    [
        ('region = "w", year = "y"', "w,y,v\nW,3.7,1\n", 'row 2, column "y": "3.7" is not a whole'),
        ('region = "w"', "w,v\nZ,1\n", "all its rows have no position"),
        ("", "w,v\nW,1\n", "does not say where its rows are"),
    ],
)
def test_faulty_indicators_are_refused(tmp_path, columns, rows, message):
    with pytest.raises(InputError, match=message):
        with_wards(
            tmp_path, "rents", source("rents", "indicator", columns, 'measures.V = "v"'), rows
        )


def test_a_negative_count_is_refused(tmp_path):
    settings = source("seen", "check-in", 'region = "w", count = "n"')
    with pytest.raises(InputError, match='row 2, column "n": -999 is no count'):
        with_wards(tmp_path, "seen", settings, "w,n\nW,-999\n")
