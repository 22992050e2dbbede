"""One-row queries and spatial queries, through the command line and Python."""

import random
from collections.abc import Iterator
from statistics import median

import pyoxigraph as ox
import shapely

from benchmarks.city import city
from benchmarks.harness import PLACEWEAVE, Figure, Size, command, seconds
from placeweave.store.binding import bind
from placeweave.store.releases import Release, Releases
from placeweave.vocabulary import PREFIXES
from placeweave.workflows.query import connect

ONE_ROW = "SELECT ?site { ?site a pw:HistoricSite } LIMIT 1"
_POIS = """SELECT ?poi ?name {
    ?poi a pw:PointOfInterest ; rdfs:label ?name ; geo:hasGeometry/geo:asWKT ?wkt"""
SPATIAL = {
    "sfWithin a window of about 600 m": _POIS + " FILTER(geof:sfWithin(?wkt, ?place)) }",
    "within 300 m": _POIS + " FILTER(geof:distance(?wkt, ?place, uom:metre) < 300) }",
}
PEER = "bare Oxigraph"


def spatial_queries(release: Release, work: str, count: int) -> list[str]:
    """Each about another place in the middle of the city."""
    chance, (west, south, east, north) = random.Random(0), release.manifest.bounds
    places = [
        shapely.Point(
            west + (east - west) * chance.uniform(0.25, 0.75),
            south + (north - south) * chance.uniform(0.25, 0.75),
        )
        for _ in range(count)
    ]
    if "window" in work:
        places = [place.buffer(0.003).envelope for place in places]
    return [bind(SPATIAL[work], {"place": place}) for place in places]


def bare_milliseconds(release: Release, queries: list[str]) -> float:
    store = ox.Store.read_only(str(release.store_folder))
    return 1000 * median(
        seconds(lambda query=query: list(store.query(query, prefixes=PREFIXES)))
        for query in queries
    )


def run(size: Size) -> Iterator[Figure]:
    folder = city(size)
    release = Releases.of(folder).current()
    query = [*PLACEWEAVE, "-C", folder, "query"]
    one_row = median(command([*query, ONE_ROW]).seconds for _ in range(5))
    yield Figure("query, one row", "command line", one_row, "s")

    with connect(folder) as graph:
        for work in SPATIAL:
            warm_up, *queries = spatial_queries(release, work, 6)
            graph.query(warm_up)
            ours = 1000 * median(seconds(lambda it=it: graph.query(it).rows()) for it in queries)
            bare = bare_milliseconds(release, queries)
            yield Figure(work, "Python", ours, "ms", peer=PEER, peer_value=bare)
            yield Figure(work, "command line", command([*query, queries[0]]).seconds, "s")
