"""Each stored query on the demo, against rows worked out from the source files."""

import re
from collections import Counter
from itertools import combinations, pairwise, product
from pathlib import Path

import numpy as np
import polars as pl
import shapely

from placeweave import dates
from placeweave.resources import built_in
from placeweave.store.queries import stored_queries
from placeweave.vocabulary import PW
from placeweave.workflows.demo.terrain import projected

ROLES = ("architect", "sculptor", "founder", "patron", "resident", "commemorates", "associated")


def same(rows, expected):
    assert Counter(rows) == Counter(expected)


def descending(rows):
    return [row[-1] for row in rows] == sorted((row[-1] for row in rows), reverse=True)


def closed(places):
    return [p for p in places if None not in (p.date.earliest, p.date.latest)]


def test_designed_by(ask, city):
    same(
        ask("designed-by", "architectName name date districtName"),
        (
            (architect, place.name, place.date.wording, district)
            for place in city.places
            for architect in place.all("architect")
            for district in city.districts_of(place) or [None]
        ),
    )
    assert ask("designed-by", "name districtName", person="吕彦直") == [
        ("Sun Yat-sen Memorial Hall", "Traditional Central Axis"),
        ("Sun Yat-sen Monument", "Traditional Central Axis"),
    ]


def natural_breaks(scores):
    """The least scores of the medium and high classes, by trying every pair."""
    values = np.sort(scores)
    sums = np.concatenate([[0], values.cumsum()])

    def fit(cuts):
        return sum((sums[b] - sums[a]) ** 2 / (b - a) for a, b in pairwise([0, *cuts, len(values)]))

    return values[list(max(combinations(np.flatnonzero(np.diff(values)) + 1, 2), key=fit))]


def test_culture_and_vitality(ask, city):
    culture = Counter(cell for place in city.places for cell in city.cells(place))
    culture.update(set().union(*map(city.cells, city.districts)))
    vitality = Counter(cell for cell, _ in city.by_cell("pois"))
    vitality.update({cell: row["count"] for cell, row in city.by_cell("check-ins")})
    _, high = natural_breaks([culture[cell] for cell in city.grid])
    medium, _ = natural_breaks([vitality[cell] for cell in city.grid])

    def cell_of(wkt):
        middle = projected(shapely.from_wkt(wkt).centroid)
        return middle.x // 100, middle.y // 100

    rows = ask("culture-and-vitality", "wkt culturalScore vitalityScore", vitality="Low")
    same(
        ((cell_of(wkt), *scores) for wkt, *scores in rows),
        (
            (c, culture[c], vitality[c])
            for c in city.grid
            if culture[c] >= high and vitality[c] < medium
        ),
    )


def test_built_between(ask, city):
    same(
        ask("built-between", "name certain", **{"from": 1920, "to": 1929}),
        (
            (p.name, "yes" if span <= set(range(1920, 1930)) else "no")
            for p in closed(city.places)
            if (span := set(range(p.date.earliest, p.date.latest + 1))) & set(range(1920, 1930))
        ),
    )


def test_oldest_places(ask, city):
    ends = sorted((p.date.latest, p.name) for p in city.places if p.date.latest is not None)
    assert ask("oldest-places", "latest name", limit=5) == ends[:5]
    assert ends[0] == (-121, "Tomb of the Nanyue King")


def test_places_by_decade(ask, city):
    sharp = [p.date for p in closed(city.places) if p.date.latest - p.date.earliest < 10]
    expected = Counter(date.earliest // 10 * 10 for date in sharp)
    assert ask("places-by-decade", "decade places") == sorted(expected.items())


def test_vague_dates(ask, city):
    sharp = [p for p in closed(city.places) if p.date.latest - p.date.earliest < 50]
    same(ask("vague-dates", "name"), ((p.name,) for p in city.places if p not in sharp))


def test_places_by_period(ask, city):
    def count(records, name):
        return sum(name in record.all("period") for record in records)

    assert ask("places-by-period", "name earliest latest places events") == [
        (name, *bounds, count(city.places + city.districts, name), count(city.events, name))
        for name, bounds in city.periods.items()
    ]


def test_designations_by_year(ask, city):
    years = Counter(int(year) for place in city.places for year in place.all("designated"))
    assert ask("designations-by-year", "year places") == sorted(years.items())


def test_youngest_when_listed(ask, city):
    ages = sorted(
        (int(year) - place.date.earliest, place.name)
        for place in closed(city.places)
        for year in place.all("designated")
    )
    assert ask("youngest-when-listed", "age name", limit=3) == ages[:3]


def tagged(city):
    return [(place.name, place.all("tags", "style")) for place in city.places + city.districts]


def test_places_with_tag(ask, city):
    beneath = {"Commerce"}
    for tag in city.records("tags"):
        beneath |= {tag.name} if tag.all("broader") & beneath else set()
    assert "Canton trade" in beneath
    expected = ((name,) for name, tags in tagged(city) if tags & beneath)
    same(ask("places-with-tag", "name", tag="commerce"), expected)


def test_tags_by_use(ask, city):
    broader = {tag.name: tag.row["broader"] for tag in city.records("tags")}
    uses = Counter(tag for _, tags in tagged(city) for tag in tags)
    rows = ask("tags-by-use", "name broaderName places")
    same(rows, ((tag, broader[tag], count) for tag, count in uses.items()))
    assert descending(rows)


def test_tags_together(ask, city):
    pairs = Counter(frozenset(pair) for _, tags in tagged(city) for pair in combinations(tags, 2))
    rows = ask("tags-together", "firstName secondName places", limit=1000)
    same(((frozenset(row[:2]), row[2]) for row in rows), pairs.items())


def test_styles_over_time(ask, city):
    def row(style):
        places = [place for place in city.places if style in place.all("style")]
        spans = [place.date for place in closed(places)]
        return style, len(places), min(d.earliest for d in spans), max(d.latest for d in spans)

    styles = set().union(*(place.all("style") for place in city.places))
    same(ask("styles-over-time", "name places from to"), map(row, styles))


def test_places_of_person(ask, city):
    same(
        ask("places-of-person", "name role", person="sun yat"),
        (
            (place.name, None if role == "associated" else PW[role])
            for place, role in product(city.places, ROLES)
            if "Sun Yat-sen" in place.all(role)
        ),
    )


def test_busiest_architects(ask, city):
    rows = ask("busiest-architects", "name places")
    same(rows, Counter(name for place in city.places for name in place.all("architect")).items())
    assert descending(rows)


def test_circle_of_person(ask, city):
    groups = (record.all(*ROLES, "participants") for record in city.places + city.events)
    met = Counter(name for group in groups if "Mao Zedong" in group for name in group)
    del met["Mao Zedong"]
    same(ask("circle-of-person", "otherName placesAndEvents", person="Mao"), met.items())


def test_alive_in(ask, city):
    lives = [(p.name, p.row["born"], p.row["died"]) for p in city.records("persons")]
    same(
        ask("alive-in", "name born died", year=1850),
        (
            (name, born, died)
            for name, born, died in lives
            if born and died and dates.parse(born).earliest <= 1850 <= dates.parse(died).latest
        ),
    )


def test_timeline(ask, city):
    names = {place.row["id"]: place.name for place in city.places}
    rows = ask("timeline", "name placeName earliest")
    same(rows, ((e.name, names[i], e.date.earliest) for e in city.events for i in e.all("places")))
    assert descending(rows[::-1])


def test_places_in_district(ask, city):
    expected = ((place.name,) for place in city.places if "Shamian" in city.districts_of(place))
    same(ask("places-in-district", "name", named="沙面"), expected)


def test_districts_by_size(ask, city):
    sizes = Counter(name for place in city.places for name in city.districts_of(place))
    same(ask("districts-by-size", "name places"), ((d.name, sizes[d.name]) for d in city.districts))


def test_outside_districts(ask, city):
    same(
        ask("outside-districts", "name"),
        ((p.name,) for p in city.places if not city.districts_of(p)),
    )


def test_places_nearby(ask, city):
    (start,) = (place for place in city.places if place.name == "Zhenhai Tower")
    ((x, y),) = city.cells(start)
    around = set(product((x - 1, x, x + 1), (y - 1, y, y + 1)))
    expected = ((p.name,) for p in city.places if p is not start and city.cells(p) & around)
    same(ask("places-nearby", "name", named="Zhenhai"), expected)


def test_busiest_landmarks(ask, city):
    counts = {cell: row["count"] for cell, row in city.by_cell("check-ins")}
    peaks = {p.name: max(counts.get(cell, 0) for cell in city.cells(p)) for p in city.places}
    rows = ask("busiest-landmarks", "name checkIns", limit=10)
    assert [count for _, count in rows] == sorted(peaks.values(), reverse=True)[:10]
    assert all(peaks[name] == count for name, count in rows)


def test_time_honoured_brands(ask, city):
    shops = Counter(city.synthetic("pois")["brand"])
    same(
        ask("time-honoured-brands", "name founded earliest shops"),
        ((b.name, b.date.wording, b.date.earliest, shops[b.name]) for b in city.records("brands")),
    )


def totals(city, table, column):
    """For each district, a synthetic table's rows in its cells, added up by a column."""
    sums = Counter()
    rows = city.by_cell(table)
    for district in city.districts:
        cells = city.cells(district)
        for row in (row for cell, row in rows if cell in cells):
            sums[district.name, row[column]] += row.get("count", 1)
    return [(*key, total) for key, total in sums.items()]


def test_uses_of_district(ask, city):
    rows = ask("uses-of-district", "districtName categoryName pointsOfInterest")
    same(rows, totals(city, "pois", "category"))


def test_visitors_to_district(ask, city):
    rows = ask("visitors-to-district", "districtName originName visits")
    same(rows, totals(city, "visits", "origin"))


def accepted(folder):
    """The matcher's file of links, which the build reads."""
    return pl.read_csv(folder / "links/automatic.sssom.tsv", separator="\t", comment_prefix="#")


def test_authority_links(ask, city, folder):
    rows = ask("authority-links", "name record")
    same((name for name, _ in rows), (person.name for person in city.records("persons")))
    links = {name: record for name, record in rows if record}
    assert len(links) == accepted(folder).height >= 15
    assert all(record for _, record in rows[: len(links)])
    born = {person.name: person.row["born"] or "" for person in city.records("persons")}
    authority = {record.row["id"]: record for record in city.records("authority")}
    for name, record in links.items():
        assert born[name].startswith(authority[record].row["birth"] or "")
    assert authority[links["Sun Yat-sen"]].name == "Sun, Yat-sen"
    assert "Zhao Tuo" not in links


def test_link_evidence(ask, folder):
    rows = ask("link-evidence", "spelling heading probability decidedBy")
    same(
        ((spelling, heading, float(chance), by) for spelling, heading, chance, by in rows),
        (
            (*row, "matcher")
            for row in accepted(folder)["subject_label", "object_label", "confidence"].rows()
        ),
    )


def test_places_by_source(ask, city):
    counts = [len(city.records(name)) for name in ("buildings", "sites", "districts")]
    assert [count for (count,) in ask("places-by-source", "places")] == counts


def test_every_query_on_the_facts_is_tested():
    for name, query in stored_queries(built_in("sparql").glob("*.rq")).items():
        reads_runs = "GRAPH" in query.text or "pw:Run" in query.text
        assert reads_runs or f"test_{name.replace('-', '_')}" in globals()


def test_the_manual_lists_every_query():
    manual = (Path(__file__).parents[2] / "docs/queries.md").read_text("utf-8")
    rows = re.findall(r"^\| `([a-z-]+)` \| (.+?) \|(.*)\|$", manual, re.MULTILINE)
    assert {name: (summary, re.findall(r"`(\w+)", rest)) for name, summary, rest in rows} == {
        name: (query.summary, list(query.parameters))
        for name, query in stored_queries(built_in("sparql").glob("*.rq")).items()
    }
