"""Business areas from the density of shops, for a city that has no layer of them."""

from collections.abc import Iterator

import numpy as np
import polars as pl
import shapely

from placeweave import triples
from placeweave.errors import InputError, suggestion
from placeweave.project.file import BusinessAreaSettings
from placeweave.spatial import breaks
from placeweave.vocabulary import PW, RDFS
from placeweave.workflows.build import keys
from placeweave.workflows.build.context import Build, Fragment
from placeweave.workflows.build.derived.layout import Layout
from placeweave.workflows.build.derived.statements import rule, rule_iri

_NAME = "business-areas"
_METHOD = (
    "Derived from the density of shops, not surveyed: touching regions that, with their "
    "neighbours, are in the highest class of shop counts by natural breaks."
)


def add(build: Build, layout: Layout, settings: BusinessAreaSettings) -> None:
    facts = build.facts
    labels = facts.values(RDFS.label, of=facts.instances(PW.Category))
    wanted = keys.of_name(pl.Series(settings.shops))
    for name, key in zip(settings.shops, wanted, strict=True):
        if key not in keys.of_name(labels["o"]):
            advice = suggestion(name, labels["o"].unique().sort())
            raise InputError(f'business-areas.shops: no category is called "{name}". {advice}')
    categories = labels["s"].filter(keys.of_name(labels["o"]).is_in(wanted.implode()))
    pois = pl.concat([facts.pairs(PW.category), facts.pairs(PW.subcategory)])
    shops = pois.filter(pl.col("o").is_in(categories.implode()))["s"].unique()
    regions = facts.pairs(PW.inRegion, of=shops)["o"]

    def make() -> Iterator[pl.DataFrame]:
        yield from rule(
            build, _NAME, "Shop clusters", _METHOD, PW.BusinessArea, threshold=settings.min_shops
        )
        yield from build.mapped(_clusters(build, layout, regions, settings.min_shops))

    build.add(_NAME, [regions, settings.min_shops, *layout.inputs], make)


def _clusters(build: Build, layout: Layout, regions: pl.Series, fewest: int) -> Iterator[Fragment]:
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    count = len(layout.terms)
    shops = np.bincount(
        regions.cast(pl.Enum(layout.terms), strict=False).drop_nulls().to_physical(),
        minlength=count,
    )
    first, second = layout.borders()
    touching = coo_array((np.ones(len(first), np.int64), (first, second)), (count, count)).tocsr()
    density = shops + touching @ shops
    busy = np.flatnonzero(density)
    busy = busy[breaks.levels(density[busy]) == 2]
    clusters, cluster_of = connected_components(touching[busy][:, busy], directed=False)

    for members in (busy[cluster_of == cluster] for cluster in range(clusters)):
        if (total := shops[members].sum()) < fewest:
            continue
        peak = int(members[density[members].argmax()])
        shapes = np.array([shapely.union_all(layout.shapes[members]), layout.shapes[peak].centroid])
        outline, centre = layout.projection.to_degrees(shapes)
        key = (
            layout.terms.to_frame()[peak]
            .select(keys.last_segment(triples.value(pl.first())))
            .item()
        )
        iri = build.iri(f"business-area/{key}")
        record = {
            "iri": iri,
            "type": PW.BusinessArea,
            "source": rule_iri(build, _NAME),
            "name": f"Shop cluster at {centre.y:.4f}, {centre.x:.4f}",
            "description": f"{total:,} shops. {_METHOD}",
            "language": "en",
            "geometry": f"{iri}/geometry",
            "wkt": shapely.to_wkt(outline, rounding_precision=7),
        }
        yield Fragment(pl.DataFrame(record))
