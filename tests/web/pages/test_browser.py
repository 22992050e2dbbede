from urllib.parse import urlencode

import pytest
import shapely
from playwright.sync_api import expect

from placeweave.project.serving import ServeSettings
from placeweave.store.releases import Releases
from placeweave.web.app import create_app
from tests.browser import serving

expect.set_options(timeout=60_000)


@pytest.fixture(scope="module")
def home(town):
    app = create_app(Releases(town.folder.parent), ServeSettings(prefix="/heritage", workers=1))
    with serving(app) as address:
        yield f"{address}/heritage"


def test_from_a_search_to_a_person_to_a_site_on_the_map_to_a_query(tab, home):
    tab.goto(home)
    tab.get_by_role("searchbox").fill("dvorak")
    tab.keyboard.press("Enter")
    tab.get_by_role("link", name="Antonín Dvořák").click()
    tab.get_by_role("link", name="Show on the large map").click()
    expect(tab.get_by_role("status")).to_have_text("In view: 1 site.")
    tab.locator("#atlas").click()
    tab.locator(".leaflet-popup").get_by_role("link", name="Concert Hall").click()
    tab.get_by_role("link", name="Query it").click()
    expect(tab.locator(".yasr:visible table")).to_contain_text("about 1890")
    tab.locator(".yasr:visible").get_by_role("link", name="tag/opera").first.click()
    expect(tab.get_by_role("heading", level=1)).to_have_text("Opera")


def test_the_map_keeps_its_choices_in_its_address(tab, home):
    tab.goto(f"{home}/map")
    expect(tab.locator("#in-view")).to_contain_text('<img src=x onerror=alert(1)> "Mill"')
    tab.get_by_label("Tag").select_option(label="Opera")
    tab.get_by_label("Shade regions by").select_option(label="Cultural level")
    tab.get_by_label("Flows").select_option(label="Trips")
    for _ in range(2):
        expect(tab.get_by_role("status")).to_have_text(
            "In view: 1 site, 2 shaded regions, 2 flows."
        )
        tab.reload()


def test_an_example_with_wkt_gets_a_map_and_can_be_shared(tab, home):
    tab.goto(f"{home}/query")
    tab.get_by_role("button", name="Open and run").click()
    expect(tab.get_by_role("region", name="Map of the results")).to_be_visible()
    expect(tab.locator(".yasr:visible table")).to_contain_text("<img src=x onerror=alert(1)>")
    tab.locator(".yasqe_share:visible").click()
    link = tab.locator(".yasqe_sharePopup input").input_value()
    tab.goto(f"{home}/browse")
    tab.evaluate("localStorage.clear()")
    tab.goto(link)
    expect(tab.get_by_role("region", name="Map of the results")).to_be_visible()


def test_a_shared_link_cannot_name_another_endpoint(tab, home):
    query = "SELECT ?link { ?site rdfs:seeAlso ?link FILTER(?site != ?link) }"
    tab.goto(f"{home}/query#{urlencode({'query': query, 'endpoint': f'{home}/elsewhere'})}")
    link = tab.locator(".yasr:visible").get_by_role("link", name="javascript:alert(1)")
    expect(link).to_have_attribute("href", "/heritage/resource?iri=javascript%3Aalert%281%29")


def test_the_editor_completes_from_the_ontology(tab, home):
    tab.goto(f"{home}/query")
    tab.locator(".CodeMirror").click()
    tab.keyboard.press("Control+A")
    tab.keyboard.type("SELECT * { ?site pw:archi")
    expect(tab.locator(".CodeMirror-hints")).to_have_text("pw:architect")
    expect(tab.locator(".CodeMirror")).to_contain_text("PREFIX pw: <https://w3id.org/placeweave/")


def test_tiles_take_the_place_of_the_backdrop(tab, home):
    tab.goto(f"{home}/site/hall")
    tab.evaluate(
        """async (dataset) => {
            const { MapView, element } = await import("../static/map.js");
            const frame = document.body.appendChild(element("div", { className: "map" }));
            Object.assign(frame.dataset, dataset);
            new MapView(frame);
        }""",
        {"tiles": f"{home}/static/icon.svg?{{z}}", "credit": "<b>Ours", "bounds": "10,50,11,51"},
    )
    expect(tab.locator(".leaflet-tile-loaded").first).to_be_visible()
    expect(tab.locator(".leaflet-control-attribution")).to_have_text("<b>Ours")


def test_wkt_is_read_as_shapely_reads_it(tab, home):
    ring = "(0 0, 4 0, 4 4, 0 0)"
    good = [
        "point (1.5 -2e1)",
        "LINESTRING Z (0 0 5, 1 1 5)",
        "MULTIPOINT ((1 2), (3 4))",
        "MULTIPOINT (1 2, 3 4)",
        f"MULTILINESTRING ({ring})",
        f"MULTIPOLYGON (({ring}, (2 1, 3 1, 3 2, 2 1)), ({ring}))",
        f"GEOMETRYCOLLECTION (POINT (1 2), POLYGON ({ring}))",
    ]
    crs = "<http://www.opengis.net/def/crs/EPSG/0/{}> POINT (1 2)".format
    bad = ["", "POINT EMPTY", "POINT (1)", "POLYGON ((0 0", "POINT (a b)", crs(2263)]
    tab.goto(f"{home}/browse")
    script = "async (texts) => texts.map((await import('./static/wkt.js')).fromWkt)"
    read = tab.evaluate(script, good)
    assert list(map(shapely.geometry.shape, read)) == list(shapely.force_2d(shapely.from_wkt(good)))
    assert tab.evaluate(script, bad) == [None] * len(bad)
    assert tab.evaluate(script, [crs(4326)])[0]["coordinates"] == [2, 1]


def test_pages_fit_a_phone_and_start_with_a_way_past_the_menu(tab, home):
    tab.set_viewport_size({"width": 360, "height": 700})
    for path in ("/", "/site/hall", "/cell/west", "/map", "/query", "/search?q=shop"):
        tab.goto(home + path)
        assert tab.evaluate("document.documentElement.scrollWidth") <= 360, path
    tab.keyboard.press("Tab")
    expect(tab.get_by_role("link", name="Skip to the content")).to_be_focused()
