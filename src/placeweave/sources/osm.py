"""OpenStreetMap extracts, as four layers: historic buildings and sites, POIs and footprints."""

import re
from collections import Counter
from collections.abc import Callable, Collection, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any
from urllib.parse import quote

import numpy as np

from placeweave.errors import InputError, suggestion
from placeweave.progress import log, progress
from placeweave.sources.options import Options
from placeweave.sources.records import record_table
from placeweave.sources.table import Table

SUFFIXES = (".pbf", ".osm")

Tags = Mapping[str, str]
Record = dict[str, str | float | None]

_POI_KEYS = ("amenity", "shop", "tourism", "leisure", "office", "craft", "healthcare")
_HISTORY_KEYS = (
    *("old_name", "alt_name", "description", "architect", "artist_name", "start_date"),
    *("end_date", "building:architecture", "historic", "heritage"),
)
_LANGUAGES = 5
_TRANSLATION = re.compile(r"name:[a-z]{2,3}(-[A-Z][a-z]{3})?")
_AMOUNT = re.compile(r"(\d+(?:[.,]\d+)?)\s*(m|ft|')?")
_METRES_IN_A_FOOT = 0.3048


def _has(tags: Tags, *keys: str) -> bool:
    return any(tags.get(key, "no") != "no" for key in keys)


def _is_historic_building(tags: Tags) -> bool:
    return _has(tags, "building") and _has(tags, "historic", "heritage", "architect")


def _is_historic_site(tags: Tags) -> bool:
    is_artwork = tags.get("tourism") == "artwork" and "name" in tags
    return not _is_historic_building(tags) and (_has(tags, "historic", "heritage") or is_artwork)


def _place(tags: Tags) -> Record:
    street = [tags.get("addr:street"), tags.get("addr:housenumber")]
    item = re.fullmatch(r"Q\d+", tags.get("wikidata", ""))
    article = re.fullmatch(r"([a-z][a-z-]+):([^/].*)", tags.get("wikipedia", ""))
    page = (
        article and f"https://{article[1]}.wikipedia.org/wiki/{quote(article[2].replace(' ', '_'))}"
    )
    return {
        "name": tags.get("name"),
        **{key: value for key, value in tags.items() if _TRANSLATION.fullmatch(key)},
        "address": " ".join(filter(None, street)) if street[0] else None,
        "wikidata": item and f"http://www.wikidata.org/entity/{item[0]}",
        "wikipedia": page,
    }


def _historic(tags: Tags) -> Record:
    return _place(tags) | {key: tags.get(key) for key in _HISTORY_KEYS}


def _poi(tags: Tags) -> Record:
    category = next((key for key in _POI_KEYS if _has(tags, key)), "")
    value = tags.get(category, "yes").partition(";")[0].replace("_", " ")
    subcategory = None if value == "yes" else value
    return _place(tags) | {
        "category": category,
        "subcategory": subcategory,
        "brand": tags.get("brand"),
    }


def _footprint(tags: Tags) -> Record:
    return {"floors": _amount(tags.get("building:levels")), "height": _amount(tags.get("height"))}


def _amount(text: str | None) -> float | None:
    if not (match := _AMOUNT.fullmatch(text or "")):
        return None
    return float(match[1].replace(",", ".")) * (_METRES_IN_A_FOOT if match[2] in ("ft", "'") else 1)


@dataclass(frozen=True)
class _Layer:
    keys: tuple[str, ...]
    """An object without any of these never reaches Python."""
    holds: Callable[[Tags], bool]
    record: Callable[[Tags], Record]


LAYERS = {
    "historic-buildings": _Layer(
        ("historic", "heritage", "architect"), _is_historic_building, _historic
    ),
    "historic-sites": _Layer(("historic", "heritage", "tourism"), _is_historic_site, _historic),
    "pois": _Layer(_POI_KEYS, lambda tags: "name" in tags and _has(tags, *_POI_KEYS), _poi),
    "footprints": _Layer(("building",), lambda tags: _has(tags, "building"), _footprint),
}


def read_extract(path: Path, options: Options, expect: Collection[str]) -> Table:
    import shapely

    if options.layer is None or options.layer not in LAYERS:
        raise InputError(f"{path.name}: set layer. {suggestion(options.layer or '', LAYERS)}")
    name = f'{path.name}, layer "{options.layer}"'
    try:
        records, geometries, unassembled = _scan(path, LAYERS[options.layer], name)
    except RuntimeError as error:
        raise InputError(f"{path.name} cannot be read as OpenStreetMap data: {error}.") from error
    if unassembled:
        log.info(
            "%s: %s outlines, such as %s, are broken or cut by the edge of the extract.",
            name,
            f"{len(unassembled):,}",
            min(unassembled),
        )
    shapes = shapely.from_wkb(np.array([geometries.get(id) for id in records], dtype=object))
    # A layer without objects still has its columns.
    blank = {"id": None, **LAYERS[options.layer].record({})}
    rows = [*_in_main_languages(list(records.values())), blank]
    table = record_table(rows, name, "feature", path.stat().st_size)
    table = replace(table, frame=table.frame.head(-1), shapes=shapes)
    if options.layer == "footprints":
        return table.filter(shapely.get_dimensions(shapes) == 2)
    if options.layer == "pois":
        return replace(table, shapes=shapely.point_on_surface(shapes))
    return table


def _scan(
    path: Path, layer: _Layer, name: str
) -> tuple[dict[str, Record], dict[str, str | bytes | None], set[str]]:
    """Each object's record and WKB by its id, and the ids of areas that have no outline."""
    import osmium

    wanted = osmium.filter.KeyFilter(*layer.keys)
    factory = osmium.geom.WKBFactory()
    records: dict[str, Record] = {}
    drawn: dict[str, str | bytes | None] = {}
    outlines: dict[str, str] = {}
    areas = set()
    with progress(f"Reading {name}") as advance:
        item: Any
        for item in osmium.FileProcessor(path).with_areas(wanted).with_filter(wanted):
            advance(1)
            if item.is_area():
                # The factory raises this for an area whose rings could not be assembled.
                with suppress(RuntimeError):
                    id = f"{'way' if item.from_way() else 'relation'}-{item.orig_id()}"
                    outlines[id] = factory.create_multipolygon(item)
                continue
            if not layer.holds(tags := dict(item.tags)):
                continue
            id = f"{'node' if item.is_node() else 'way' if item.is_way() else 'relation'}-{item.id}"
            records[id] = {"id": id, **layer.record(tags)}
            if _is_area(item, tags):
                areas.add(id)
            if not item.is_relation():
                drawn[id] = _drawn(item, factory)
    assembled = {id: outlines[id] for id in areas & outlines.keys()}
    return records, drawn | assembled, areas - assembled.keys()


def _is_area(item: Any, tags: Tags) -> bool:
    if not item.is_way():
        return item.is_relation() and tags.get("type") in ("multipolygon", "boundary")
    is_loop = _has(tags, "highway", "barrier") and not _has(tags, "building", "amenity", "leisure")
    return item.is_closed() and tags.get("area", "no" if is_loop else "yes") != "no"


def _drawn(item: Any, factory: Any) -> str | bytes | None:
    """A node's point or a way's line, through those of its nodes that the extract has."""
    import osmium
    import shapely

    with suppress(osmium.InvalidLocationError, RuntimeError):
        create = factory.create_point if item.is_node() else factory.create_linestring
        return str(create(item))
    points = [] if item.is_node() else [(n.lon, n.lat) for n in item.nodes if n.location.valid()]
    if len(set(points)) > 1:
        return bytes(shapely.LineString(points).wkb)
    return shapely.Point(points[0]).wkb if points else None


def _in_main_languages(records: list[Record]) -> list[Record]:
    """Famous places have names in hundreds of languages, each of which would be a column."""
    counts = Counter(key for record in records for key in record if key.startswith("name:"))
    rare = {key for key, _ in counts.most_common()[_LANGUAGES:]}
    return [{key: value for key, value in record.items() if key not in rare} for record in records]
