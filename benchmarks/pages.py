"""Entity pages, searches and map views: the time within which 95% of them are answered."""

import random
import shutil
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from statistics import quantiles

import httpx

from benchmarks.city import city
from benchmarks.clients import placeweave_server
from benchmarks.harness import Figure, Size, seconds
from placeweave.store.releases import Releases
from placeweave.vocabulary import PW
from placeweave.web.pages.catalogue import Indexes, prepare

Visit = list[tuple[str, dict[str, str]]]
"""The requests that a browser makes for one page or one view."""

HUBS = 20


def run(size: Size) -> Iterator[Figure]:
    folder = city(size)
    release = Releases.of(folder).current()
    shutil.rmtree(release.cache_folder())
    yield Figure("build the pages' indexes", "Python", seconds(partial(prepare, release)), "s")

    indexes, count = prepare(release), 60 if size == "small" else 300
    texts = search_texts(indexes, count)
    yield Figure("search, 95th percentile", "Python", _percentile(indexes.search.find, texts), "ms")

    visits = {
        "entity page": entity_pages(indexes, count),
        f"page of one of the {HUBS} most linked entities": hub_pages(indexes),
        "search": [[("search", {"q": text})] for text in texts],
        "map view": map_views(indexes, count),
    }
    with (
        placeweave_server("-C", folder, "serve") as (_, endpoint),
        httpx.Client(base_url=endpoint.removesuffix("sparql"), trust_env=False) as client,
    ):
        client.get("").raise_for_status()
        for work, pages in visits.items():
            slowest = _percentile(partial(_visit, client), pages)
            yield Figure(f"{work}, 95th percentile", "HTTP", slowest, "ms")


def entity_pages(indexes: Indexes, count: int) -> list[Visit]:
    """As many of each class as of any other, since points of interest would drown the rest."""
    nodes = indexes.search.entities.nodes.drop_nulls("label").sample(
        fraction=1, shuffle=True, seed=0
    )
    ours = nodes.filter(nodes["term"].str.starts_with(f"<{indexes.search.base}"))
    each = -(-count // ours["kind"].n_unique())
    return _pages(ours.group_by("kind", maintain_order=True).head(each)["term"])


def hub_pages(indexes: Indexes) -> list[Visit]:
    return _pages(indexes.search.entities.nodes.top_k(HUBS, by="links")["term"])


def search_texts(indexes: Indexes, count: int) -> list[str]:
    """Parts of names, from one character up."""
    chance = random.Random(0)
    labels = (
        indexes.search.entities.nodes["label"]
        .drop_nulls()
        .sample(20 * count, seed=0, with_replacement=True)
    )
    parts = (label[chance.randrange(len(label)) :][: chance.randint(1, 12)] for label in labels)
    return list(dict.fromkeys(parts))[:count]


def map_views(indexes: Indexes, count: int) -> list[Visit]:
    """From the whole city to a few streets. Every third has levels, and every third has flows."""
    chance, table = random.Random(0), indexes.places.table
    width = table["east"].to_numpy().max() - table["west"].to_numpy().min()
    extras = [
        [],
        [("map/levels.json", {"level": PW.vitalityLevel})],
        [("map/flows.json", {"flow": PW.TripFlow})],
    ]
    plain: Visit = [(f"map/{layer}.json", {}) for layer in ("backdrop", "sites", "districts")]
    views = []
    centres = table.select("x", "y").sample(count, seed=0).rows()
    for number, (x, y) in enumerate(centres):
        half = width / 2 ** chance.uniform(0, 7)
        bbox = f"{x - half},{y - half},{x + half},{y + half}"
        views.append(
            [(path, {**given, "bbox": bbox}) for path, given in plain + extras[number % 3]]
        )
    return views


def _pages(terms: Iterable[str]) -> list[Visit]:
    return [[("resource", {"iri": term[1:-1]})] for term in terms]


def _visit(client: httpx.Client, visit: Visit) -> None:
    for path, parameters in visit:
        client.get(path, params=parameters).raise_for_status()


def _percentile(work: Callable[..., object], inputs: Iterable[object]) -> float:
    times = [1000 * seconds(partial(work, given)) for given in inputs]
    return quantiles(times, n=20, method="inclusive")[-1]
