"""Writing a release to a file in the format that another tool reads."""

from collections.abc import Sequence
from pathlib import Path

import pyoxigraph as ox

from placeweave import triples
from placeweave.errors import InputError, suggestion
from placeweave.project.outputs import check_output
from placeweave.publish import crm, layers, quads
from placeweave.publish.linked_places import write_linked_places
from placeweave.publish.neo4j import write_neo4j
from placeweave.publish.tables import Tables, members
from placeweave.sources import writing
from placeweave.store.releases import Release

FORMATS = ("rdf", "crm", "table", "geojson", "geopackage", "linked-places", "neo4j")

_BY_ENDING = {
    ".lpf.json": "linked-places",
    ".geojson": "geojson",
    ".gpkg": "geopackage",
    **dict.fromkeys(writing.SUFFIXES, "table"),
    **dict.fromkeys(triples.SUFFIXES, "rdf"),
}


def export(
    release: Release,
    path: Path,
    *,
    format: str | None = None,
    classes: Sequence[str] = (),
    predictions: bool = False,
) -> str:
    """Write a release, whole or not at all. Returns what was written, as in "12 triples".

    Args:
        format: One of `FORMATS`. By default, the one that the file's name implies.
        classes: Whose members to write, in a format other than RDF: `Person`, `sosa:Observation`
            or an IRI. By default every entity or, in a format of one table, the historic places.
        predictions: Whether RDF also gets each model run's results, in that run's named graph.
    """
    format = format or _implied(path)
    if format not in FORMATS:
        raise InputError(f'"{format}" is not a format. {suggestion(format, FORMATS)}')
    if path.resolve().is_relative_to(release.folder.parent.resolve()):
        raise InputError(f"{path} is among the releases, which never change. Write it elsewhere.")
    check_output(path, folder=release.folder.parent.parent)
    if predictions and not (format == "rdf" and triples.format_of(path).supports_datasets):
        raise InputError(
            "Predictions are exported only in named graphs, where they cannot pass for facts. "
            "End the name in .nq, .trig or .jsonld, or select them with: placeweave query"
        )
    with release.held():
        if format not in ("rdf", "crm"):
            if not classes and format not in ("geopackage", "neo4j"):
                classes = ["pw:HistoricPlace"]
            count = _entities(release, path, format, classes)
            return f"{count:,} entities" + (f" ({', '.join(classes)})" if classes else "")
        if classes:
            raise InputError("RDF is exported whole. For a part of it, run a CONSTRUCT query.")
        if format == "crm":
            return f"{triples.save([crm.view(release)], path):,} triples"
        nested = triples.format_of(path) not in (ox.RdfFormat.N_QUADS, ox.RdfFormat.N_TRIPLES)
        roles = (*quads.DEFAULT_GRAPH, "results") if predictions else quads.DEFAULT_GRAPH
        return f"{triples.save(quads.stream(release, *roles, by_subject=nested), path):,} triples"


def _implied(path: Path) -> str:
    for ending, name in _BY_ENDING.items():
        if path.name.lower().endswith(ending):
            return name
    raise InputError(f"{path}: end the name in {', '.join(_BY_ENDING)}, or give --format.")


def _entities(release: Release, path: Path, format: str, classes: Sequence[str]) -> int:
    entities = members(release, classes)
    if entities.is_empty():
        raise InputError("The release has no entities to export.")
    match format:
        case "linked-places":
            return write_linked_places(release, entities, path)
        case "neo4j":
            write_neo4j(release, entities, path)
        case "geopackage":
            layers.write_geopackage(Tables.of(release, entities), path)
        case "geojson":
            layers.write_geojson(Tables.of(release, entities).whole(), path)
        case _:
            layers.write_sheet(Tables.of(release, entities).whole(), path)
    return len(entities)
