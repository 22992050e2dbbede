"""The map page, and the GeoJSON layers that every map on the site draws."""

import math
from typing import Annotated

import polars as pl
import shapely
from fastapi import APIRouter, Depends, HTTPException, Response

from placeweave.store.entities import joined
from placeweave.vocabulary import PW, SKOS
from placeweave.web.pages.catalogue import Catalogue, CurrentCatalogue, Link
from placeweave.web.pages.formats import GEOJSON_TYPE
from placeweave.web.pages.places import Layer, View, as_geojson, collection, features, geometry

router: APIRouter = APIRouter(include_in_schema=False)

LAYERS: dict[Layer, tuple[str, str]] = {
    "sites": ("Sites", "site"),
    "districts": ("Districts", "area"),
    "business": ("Business areas", "related"),
    "pois": ("Points of interest", "related"),
    "zones": ("Zones", "cell"),
    "cells": ("Cells", "cell"),
}
"""Each layer's name, and its role in map.js."""
LEVELS = {PW.Low: "#c8d6b455", PW.Medium: "#62a8a5", PW.High: "#0b4a60"}
"""Most cells are low, so that colour lets the shore show through."""
FLOWS = {PW.TripFlow: "Trips", PW.CommuteFlow: "Commuting"}

MOST_FEATURES = 5000
MOST_FLOWS = 300
_MOST_CHOICES = 2000
_MOST_IN_BACKDROP = 2500
_MOST_DOTS = 6000
_SMALLEST_OUTLINE = 8
"""In pixels."""


def _view(bbox: str = "-180,-90,180,90") -> View:
    try:
        view = View(*map(float, bbox.split(",")))
    except (TypeError, ValueError):
        view = None
    if view and all(map(math.isfinite, view)) and view.west < view.east and view.south < view.north:
        return view
    raise HTTPException(400, "Give bbox as west,south,east,north, in degrees.")


CurrentView = Annotated[View, Depends(_view)]


@router.get("/map")
def map_page(
    catalogue: CurrentCatalogue, tag: str = "", period: str = "", person: str = ""
) -> Response:
    table = catalogue.places.table
    if table.is_empty():
        raise HTTPException(404, "Nothing in this release has a place on a map.")
    periods = catalogue.named(row["period"] for row in catalogue.ask("periods").rows())
    filters = {
        "tag": (_choices(catalogue, PW.CulturalTag), tag),
        "period": (list(periods.values()), period),
        "person": (_choices(catalogue, PW.Person, PW.Group), person),
    }
    for links, chosen in filters.values():
        if chosen and all(link.iri != chosen for link in links):
            links.append(catalogue.name(chosen))
    present = set(table["layer"].unique())
    levels = set(catalogue.places.levels["property"])
    flows = set(catalogue.places.flows["kind"].unique())
    chosen_sites = _filtered(catalogue, table, tag, period, person)
    return catalogue.page(
        "map.html",
        layers={layer: names[0] for layer, names in LAYERS.items() if layer in present},
        filters=filters,
        levels=[catalogue.term(name) for name in sorted(levels)],
        legend=[(catalogue.term(level).label, colour) for level, colour in LEVELS.items()],
        flows={kind: name for kind, name in FLOWS.items() if kind in flows},
        bounds=_heart(chosen_sites if len(chosen_sites) else table),
    )


def _choices(catalogue: Catalogue, *classes: str) -> list[Link]:
    members = catalogue.entities.nodes[catalogue.entities.members(*classes)]
    most_linked = members.top_k(_MOST_CHOICES, by=["links", "node"])["node"]
    return sorted(catalogue.numbered(most_linked), key=lambda link: link.label.casefold())


def _heart(table: pl.DataFrame) -> View:
    """Where the sites are, without the few strays that would shrink the city to a dot."""
    sites = table.filter(layer="sites")
    stray = 0.01 if len(sites) > 200 else 0
    ends = (sites if len(sites) else table).select(
        pl.col("west", "south").quantile(stray), pl.col("east", "north").quantile(1 - stray)
    )
    return View(*ends.row(0))


def overview(catalogue: Catalogue) -> View | None:
    """What a map of the whole release should show at first, if anything has a place."""
    return _heart(catalogue.places.table) if len(catalogue.places.table) else None


def _filtered(catalogue: Catalogue, table: pl.DataFrame, *iris: str) -> pl.DataFrame:
    for iri in filter(None, iris):
        table = table.filter(pl.col("node").is_in(_linked_to(catalogue, iri).implode()))
    return table


def _linked_to(catalogue: Catalogue, iri: str) -> pl.Series:
    """The nodes that link to the IRI or, if it is a tag, to any narrower one."""
    entities = catalogue.entities
    reached = newest = entities.find([iri])["node"]
    while len(newest):
        links = entities.links_of(newest, "in")
        narrower = links.filter(pl.col("property").cast(pl.String) == SKOS.broader)["other"]
        newest = narrower.filter(~narrower.is_in(reached.implode())).unique()
        reached = joined([reached, newest])
    return entities.links_of(reached, "in")["other"]


@router.get("/map/backdrop.json")
def backdrop(catalogue: CurrentCatalogue, view: CurrentView) -> Response:
    """The data's own geometry in place of a base map, with more of it the closer the view."""
    places = catalogue.places
    land = shapely.clip_by_rect(places.land, *view).simplify(
        view.pixel / 2, preserve_topology=False
    )
    outline = pl.DataFrame({"outline": [as_geojson(land)]})
    parts = [features(outline, pl.col("outline"), role=pl.lit("land"))]
    regions: Layer = "zones" if len(places.within("zones", view)) else "cells"
    details: dict[Layer, str] = {regions: "borders", "sites": "context"}
    for layer, role in details.items():
        table = places.within(layer, view)
        if len(table) <= _MOST_IN_BACKDROP // (10 if layer == "sites" else 1):
            shape = geometry(0 if layer == regions else view.pixel * _SMALLEST_OUTLINE)
            parts.append(features(table, shape, role=pl.lit(role)))
    if 0 < len(pois := places.within("pois", view)) <= _MOST_DOTS:
        dots = pois.select(dots=pl.format("[{},{}]", "x", "y").str.join(","))
        shape = pl.format('{{"type":"MultiPoint","coordinates":[{}]}}', "dots")
        parts.insert(1, features(dots, shape, role=pl.lit("texture")))
    return _geojson(collection(parts))


@router.get("/map/levels.json")
def levels(catalogue: CurrentCatalogue, view: CurrentView, level: str) -> Response:
    """The regions that have a value of one level property. Where they are many, they merge."""
    places, name = catalogue.places, catalogue.term(level).label
    regions = {
        value: places.among(nodes).filter(view.overlaps())
        for value in LEVELS
        if (nodes := catalogue.entities.links(value, "in").get(level)) is not None
    }
    total, parts = sum(map(len, regions.values())), []
    for value, table in regions.items():
        caption = pl.lit(f"{name}: {catalogue.name(value).label}")
        paint = {"role": pl.lit("level"), "colour": pl.lit(LEVELS[value])}
        if total <= MOST_FEATURES:
            parts.append(catalogue.drawn(table, geometry(), note=caption, **paint))
        else:
            merged = places.levels.filter(property=level, level=value)
            parts.append(features(merged, pl.col("outline"), label=caption, **paint))
    return _geojson(collection(parts, total))


@router.get("/map/flows.json")
def flows(catalogue: CurrentCatalogue, view: CurrentView, flow: str) -> Response:
    """The largest flows of one class that start in view."""
    places, nodes = catalogue.places, catalogue.entities.nodes
    if flow not in FLOWS:
        raise HTTPException(400, f"Give flow as one of {', '.join(FLOWS)}.")
    in_view = places.table.filter(view.overlaps())["node"].implode()
    found = places.flows.filter(pl.col("kind") == flow, pl.col("origin").is_in(in_view))
    table = found.head(MOST_FLOWS)
    for end in ("origin", "destination"):
        point = places.among(table[end]).select(
            pl.col("node").alias(end),
            pl.format("[{},{}]", "x", "y").alias(f"{end}_point"),
            pl.lit(nodes["label"]).gather("node").fill_null(end).alias(f"{end}_name"),
        )
        table = table.join(point, on=end, maintain_order="left")
    line = '{{"type":"LineString","coordinates":[{},{}]}}'
    drawn = features(
        table,
        pl.format(line, "origin_point", "destination_point"),
        role=pl.lit("flow"),
        label=pl.format("{} → {}", "origin_name", "destination_name"),
        note=pl.format("Count: {}", "count").str.strip_suffix(".0"),
        weight=pl.col("count") / pl.max("count"),
    )
    return _geojson(collection([drawn], len(found)))


@router.get("/map/{layer}.json")
def layer(
    catalogue: CurrentCatalogue,
    view: CurrentView,
    layer: Layer,
    tag: str = "",
    period: str = "",
    person: str = "",
) -> Response:
    """What a layer has in view, most linked first. The filters narrow sites and districts."""
    table = catalogue.places.within(layer, view)
    if layer in ("sites", "districts"):
        table = _filtered(catalogue, table, tag, period, person)
    links = pl.lit(catalogue.entities.nodes["links"]).gather("node")
    first = table.sort(links, descending=True, maintain_order=True).head(MOST_FEATURES)
    shape = geometry(view.pixel * _SMALLEST_OUTLINE if layer in ("sites", "pois") else 0)
    drawn = catalogue.drawn(first, shape, role=pl.lit(LAYERS[layer][1]))
    return _geojson(collection([drawn], len(table)))


def _geojson(text: str) -> Response:
    return Response(text, media_type=GEOJSON_TYPE)
