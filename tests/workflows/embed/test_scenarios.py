import json
import re

import pyshacl
import pytest
import rdflib

from placeweave.errors import InputError
from placeweave.project.serving import ServeSettings
from placeweave.provenance.runs import stored_runs
from placeweave.resources import built_in
from placeweave.store.releases import Releases
from placeweave.vocabulary import PW
from placeweave.web.app import create_app
from placeweave.workflows import scenarios
from placeweave.workflows.build import build
from tests.browser import serving
from tests.workflows.embed import port


@pytest.fixture
def city(town):
    return scenarios.City.open(town)


def cells_of(city, name):
    return city.area(city.names.resolve(name))


def test_the_other_port_is_more_like_old_port_than_the_hill_between_them(city):
    answer = scenarios.similar_places(city, "Old Port", per_cell=4)
    places, entities = answer.sections
    assert set(answer.focus) == cells_of(city, "Old Port")
    assert {entry.iri for entry in places.entries[:5]} <= cells_of(city, "New Port")
    assert "Holds New Port" in places.entries[0].why
    assert "Steam age" in places.entries[0].why
    assert not {entry.label for entry in entities.entries[:3]} & {"Cy Bell", "Di Gong", "Temples"}
    by_cells = scenarios.similar_places(city, "Old Port", by="cells", per_cell=4)
    assert by_cells.sections[0].entries[0].score < places.entries[0].score
    assert "where they lie" in by_cells.steps[0]


def test_destinations_meet_every_condition(city):
    anywhere = scenarios.recommend(city, "Maritime", top=100).sections[0].entries
    ports = cells_of(city, "Old Port") | cells_of(city, "New Port")
    busy = city.subjects(PW.vitalityLevel, [PW.High])[PW.High]
    assert {entry.iri for entry in anywhere if ": tagged" in entry.why} == ports & busy
    scores = [entry.score for entry in anywhere]
    assert scores == sorted(scores, reverse=True)
    assert "Market" in anywhere[0].why

    from_west = scenarios.recommend(city, "Maritime", home="Zone 0", vitality="low", top=100)
    found = {entry.iri for entry in from_west.sections[0].entries}
    assert found & ports == cells_of(city, "New Port")


def test_a_main_function_can_stand_for_commerce(city):
    def hill(**options):
        entries = scenarios.recommend(city, "Temples", top=100, **options).sections[0].entries
        return [entry for entry in entries if "main function is Restaurant" in entry.why]

    assert hill(functions=["Restaurant"])
    assert not hill()


def test_new_sites_are_in_the_restaurant_rows_and_have_no_shop_yet(city):
    answer = scenarios.new_sites(city, top=8)
    restaurants = city.subjects(PW.mainFunction, [category := city.names.resolve("Restaurant")])
    assert len(answer.focus) == 6
    assert {entry.iri for entry in answer.sections[0].entries} <= restaurants[category] - set(
        answer.focus
    )
    assert "Most like" in answer.sections[0].entries[0].why
    assert scenarios.new_sites(city, ["Golden Goose"], top=8).sections == answer.sections
    assert len(scenarios.new_sites(city, ["Shop 3-3-0", "Shop 9-3-1"]).focus) == 2


def test_the_profile_is_that_of_the_origins_weighted_by_flow(city):
    profile, origins = scenarios.visitor_profile(city, "Old Port").sections
    weights = {entry.label: entry.score for entry in origins.entries}
    # Zones 0 and 1 make up Old Port, and 60 people come from next door, 30 from two zones away.
    known = {"Zone 0": 60, "Zone 1": 60, "Zone 2": 90, "Zone 3": 30}
    assert {e.label for e in origins.entries if e.why.startswith("Known")} == known.keys()
    assert weights["Zone 2"] == pytest.approx(1.5 * weights["Zone 1"], rel=1e-4)
    assert any("redicted" in entry.why for entry in origins.entries)
    young = sum(share * (0.9 - 0.07 * int(zone.split()[1])) for zone, share in weights.items())
    shares = {entry.label: (entry.score, entry.city_share) for entry in profile.entries}
    assert shares["age: young"] == pytest.approx((young, 0.515), abs=1e-3)


@pytest.mark.parametrize("regions", ["", 'zones = "zones"'])
def test_a_flow_counts_by_the_part_of_its_zone_that_lies_in_the_district(own_town, regions):
    settings = (own_town / "placeweave.toml").read_text()
    settings = re.sub(r"(?s)\[sources\.(markets|shops)\].*?\n\n", "", settings)
    (own_town / "placeweave.toml").write_text(settings.replace("near = 250", regions))
    # With no shops, the half of Zone 2 that lies outside has no cells.
    districts = own_town / "districts.csv"
    districts.write_text(districts.read_text().replace(port.box(0, 4, 5), port.box(0, 5, 1)))
    city = scenarios.City.of(build(own_town))

    def known(place, origin):
        entries = scenarios.visitor_profile(city, place).sections[1].entries
        (why,) = (entry.why for entry in entries if entry.label == origin)
        return int(re.search(r"\d+", why)[0])

    assert (known("Old Port", "Zone 4"), known("Zone 2", "Zone 4")) == (15, 30)


def test_vitality_is_not_asked_of_a_town_without_shops(own_town):
    file = own_town / "placeweave.toml"
    file.write_text(re.sub(r"(?s)\[sources\.shops\].*?\n\n", "", file.read_text()))
    answer = scenarios.recommend(scenarios.City.of(build(own_town)), "Maritime")
    assert answer.sections[0].entries
    assert "no points of interest" in answer.steps[-1]


def test_a_town_without_markets_or_residents_still_gets_answers(own_town):
    (own_town / "placeweave.toml").write_text(
        re.sub(
            r"\[sources\.(markets|people)\][^[]*", "", (own_town / "placeweave.toml").read_text()
        )
    )
    city = scenarios.City.of(build(own_town))
    answer = scenarios.recommend(city, "Temples", vitality="low", top=100)
    assert {entry.iri for entry in answer.sections[0].entries} & cells_of(city, "Temple Hill")
    assert "commerce was not tested" in answer.steps[-1]
    assert "There is no profile" in scenarios.visitor_profile(city, "Old Port").steps[-1]


def test_a_landmark_comes_before_the_point_of_interest_of_its_name(own_town):
    shops = own_town / "shops.csv"
    shops.write_text(shops.read_text().replace("Shop 0-0-1", "Old Port 0-0-0"))
    names = scenarios.City.of(build(own_town)).names
    assert len([hit for hit in names.search.find("Old Port 0-0-0").hits if hit.exact]) == 2
    assert names.kind(names.resolve("Old Port 0-0-0")) == PW.HistoricBuilding


def test_saving_an_answer_leaves_a_rollback_standing(cli, own_town):
    releases = Releases.of(own_town)
    held = releases.roll_back(releases.current_id())
    assert cli("-C", own_town, "explore", "sites", "--save").status == 0
    assert releases.current() == held
    build(own_town)
    assert "Most like" in cli("-C", own_town, "query", "saved-scenarios", "--format", "csv").out


def test_a_place_without_regions_is_refused(city):
    with pytest.raises(InputError, match="lies in no region"):
        scenarios.visitor_profile(city, "Ada Quay")


def test_a_saved_answer_is_published_once_and_passes_its_shapes(cli, own_town):
    for _ in range(2):
        shown = cli("-C", own_town, "explore", "visitors", "Old Port", "--save", "--json")
    entries = [
        entry for section in json.loads(shown.out)["sections"] for entry in section["entries"]
    ]
    saved = cli("-C", own_town, "query", "saved-scenarios", "--format", "csv").out
    assert len(saved.splitlines()) == 1 + len(entries)

    data = rdflib.Graph().parse(stored_runs(own_town / "runs")[-1].results_file)
    shapes = rdflib.Graph().parse(built_in("shapes") / "embedding.ttl")
    assert pyshacl.validate(data, shacl_graph=shapes)[0]
    for name in (PW.reason, PW.question):
        data.remove((None, rdflib.URIRef(name), None))
    report = pyshacl.validate(data, shacl_graph=shapes)[2]
    assert "reason" in report
    assert "question" in report


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        (["similar", "Old Port"], "Holds New Port"),
        (["recommend", "Maritime", "--home", "Zone 0"], "East Market"),
        (["sites"], "Most like"),
        (["visitors", "Old Port"], "times the city's share"),
    ],
)
def test_each_scenario_is_a_command(cli, town, arguments, expected):
    assert expected in cli("-C", town, "explore", *arguments).out


def test_each_scenario_is_a_page_with_a_map(town, tab):
    questions = {
        "Similar places": ("district", "Old Port"),
        "Destinations": ("theme", "Maritime"),
        "New sites": ("shop", "Golden Goose"),
        "Visitors": ("district", "New Port"),
    }
    with serving(create_app(Releases(town / "releases"), ServeSettings())) as address:
        tab.goto(f"{address}/explore")
        for title, (field, value) in questions.items():
            tab.get_by_role("link", name=title, exact=True).click()
            tab.fill(f"[name={field}]", value)
            tab.get_by_role("button", name="Ask").click()
            tab.wait_for_selector(".map canvas")
            assert value in tab.inner_text("h1")
            features = json.loads(tab.get_attribute(".map", "data-features"))["features"]
            assert any(feature["properties"]["role"] == "model" for feature in features)
        tab.goto(f"{address}/explore/similar?district=<img src=x onerror=alert(1)>")
        assert "<img src=x" in tab.inner_text("[role=alert]")
