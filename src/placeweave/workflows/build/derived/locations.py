"""What lies in each region, zone, historic district and business area."""

from collections.abc import Iterator
from functools import partial

import polars as pl
import shapely

from placeweave.progress import log
from placeweave.spatial import joins
from placeweave.text import counted
from placeweave.vocabulary import PW
from placeweave.workflows.build.context import Build
from placeweave.workflows.build.derived.layout import Layout
from placeweave.workflows.build.derived.statements import links, rule
from placeweave.workflows.build.regions import Layer


def layer(build: Build, *classes: str, without: tuple[str, ...] = ()) -> Layer:
    facts = build.facts
    things = facts.instances(*classes)
    return Layer(facts.outlines(things.filter(~things.is_in(facts.instances(*without).implode()))))


def locate_places(build: Build, layout: Layout) -> None:
    """In two parts, so that editing a heritage row does not relocate every shop."""
    zones, districts = _other_zones(build, layout), layer(build, PW.HistoricDistrict)
    pois = layer(build, PW.PointOfInterest)
    heritage = layer(build, PW.Place, without=(PW.PointOfInterest, PW.Region, PW.BusinessArea))
    for name, places in (("locations", heritage), ("poi-locations", pois)):
        inputs = [places.outlines, zones.outlines, *layout.inputs]
        build.add(name, inputs, partial(_in_regions, layout, places, zones))

    sites = layer(build, PW.HistoricSite, PW.HistoricBuilding)

    def overlaps() -> Iterator[pl.DataFrame]:
        yield _meeting(sites, PW.inDistrict, districts)
        covered = layout.regions.locate(districts.shapes)
        yield links(covered["region"], PW.inDistrict, districts.terms[covered["at"]])
        centres = layout.projection.to_degrees(shapely.point_on_surface(layout.shapes))
        region, zone = joins.meeting(centres, zones.shapes)
        yield links(layout.terms[region], PW.inZone, zones.terms[zone])
        method = "A place is in each region, zone, district or business area that it intersects."
        yield from rule(
            build,
            "locations",
            "Locations",
            method,
            PW.inRegion,
            PW.inZone,
            PW.inDistrict,
            PW.inBusinessArea,
        )

    build.add(
        "overlaps", [sites.outlines, districts.outlines, zones.outlines, *layout.inputs], overlaps
    )


def locate_commerce(build: Build, layout: Layout) -> None:
    areas = layer(build, PW.BusinessArea)
    if areas.outlines.is_empty():
        return
    pois = layer(build, PW.PointOfInterest)
    distance = build.settings.regions.near

    def make() -> Iterator[pl.DataFrame]:
        yield _meeting(pois, PW.inBusinessArea, areas)
        outlines = layout.projection.to_metres(areas.shapes)
        region, area = joins.meeting(layout.shapes, outlines, within=distance)
        yield links(areas.terms[area], PW.serves, layout.terms[region])
        method = f"A business area serves the regions within {distance:g} m of it."
        yield from rule(build, "service", "Service areas", method, PW.serves, threshold=distance)

    build.add("commerce", [areas.outlines, pois.outlines, distance, *layout.inputs], make)


def _other_zones(build: Build, layout: Layout) -> Layer:
    outlines = layer(build, PW.Zone).outlines
    return Layer(outlines.filter(~pl.col("s").is_in(layout.terms.implode())))


def _in_regions(layout: Layout, places: Layer, zones: Layer) -> Iterator[pl.DataFrame]:
    located = layout.regions.locate(places.shapes)
    yield links(places.terms[located["at"]], PW.inRegion, located["region"])
    yield _meeting(places, PW.inZone, zones)
    if len(
        strays := places.terms.filter(~places.terms.is_in(places.terms[located["at"]].implode()))
    ):
        log.warning(
            "No region holds %s. Check the coordinates of: %s",
            counted(len(strays), "place"),
            ", ".join(strays.head(3).str.strip_chars("<>")),
        )


def _meeting(places: Layer, predicate: str, areas: Layer) -> pl.DataFrame:
    place, area = joins.meeting(places.shapes, areas.shapes)
    return links(places.terms[place], predicate, areas.terms[area])
