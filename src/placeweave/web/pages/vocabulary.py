"""The ontology and the shapes that the release was built with, as pages and as RDF."""

from collections.abc import Iterable
from pathlib import Path

import pyoxigraph as ox
from fastapi import APIRouter, Request, Response

from placeweave import triples
from placeweave.store.releases import Release
from placeweave.unpacking import read_text
from placeweave.vocabulary import PW, compact
from placeweave.web.pages import formats
from placeweave.web.pages.catalogue import CurrentCatalogue

router: APIRouter = APIRouter(include_in_schema=False)


def ontology(catalogue: CurrentCatalogue, request: Request) -> Response:
    suffix = formats.chosen(request, formats.split(catalogue.site.path)[1])
    if suffix != formats.HTML:
        return formats.rdf(_triples(catalogue.site.release.ontology_files()), suffix)
    terms = catalogue.ontology
    catalogue.named(terms.terms)
    return catalogue.page(
        "ontology.html",
        sections={"Classes": terms.classes, "Properties": terms.properties},
        catalogue=catalogue,
        compact=compact,
        namespace=PW.iri,
        formats=formats.NAMES,
    )


def shapes(catalogue: CurrentCatalogue, request: Request) -> Response:
    files = catalogue.site.release.shape_files()
    suffix = formats.chosen(request, formats.split(catalogue.site.path)[1])
    if suffix != formats.HTML:
        return formats.rdf(_triples(files), suffix)
    texts = {file.name: read_text(file) for file in files}
    return catalogue.page("shapes.html", texts=texts, formats=formats.NAMES)


for _suffix in ("", *formats.OF_DOCUMENT):
    router.add_api_route(f"/ontology{_suffix}", ontology)
    router.add_api_route(f"/shapes{_suffix}", shapes)


def shape_iris(release: Release) -> frozenset[str]:
    subjects = (triple.subject for triple in _triples(release.shape_files()))
    return frozenset(node.value for node in subjects if isinstance(node, ox.NamedNode))


def _triples(files: Iterable[Path]) -> list[ox.Triple]:
    return [quad.triple for quad in triples.to_quads(map(triples.read, files))]
