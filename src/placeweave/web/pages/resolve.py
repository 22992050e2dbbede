"""Every IRI resolves: to a page, to RDF or to GeoJSON, by the Accept header or by a suffix."""

import json
from pathlib import Path

import shapely
from fastapi import APIRouter, HTTPException, Request, Response
from fastapi.responses import FileResponse, RedirectResponse
from shapely.geometry import mapping

from placeweave.web.pages import description, formats, vocabulary
from placeweave.web.pages.addresses import RESOURCE, address, spellings
from placeweave.web.pages.catalogue import Catalogue, CurrentCatalogue
from placeweave.web.pages.entity import Entity

router: APIRouter = APIRouter(include_in_schema=False)

_MOST_FRAGMENTS = 1000
# A run's report is one file with its styles and pictures inside. It gets no rights on the site.
_FILE_POLICY = "sandbox allow-popups; default-src 'none'; style-src 'unsafe-inline'; img-src data:"


@router.get("/{path:path}")
def resolve(catalogue: CurrentCatalogue, request: Request, iri: str | None = None) -> Response:
    """A path stands for the IRI below the base, and `/resource?iri=` for any other."""
    site = catalogue.site
    stem, ending = formats.split(site.path)
    if stem == RESOURCE and iri:
        candidates = [(iri.strip(), ending)]
    else:
        # A name may itself end in what looks like a suffix.
        readings = dict.fromkeys([(site.path, ""), (stem, ending)])
        candidates = [(name, end) for path, end in readings for name in spellings(site, path)]

    for name, suffix in candidates:
        if description.exists(catalogue, name):
            if not suffix and (file := catalogue.run_file(name)):
                return _file(file)
            return _entity(catalogue, name, formats.chosen(request, suffix, formats.OF_ENTITY))
    for name, suffix in candidates:
        if len(parts := catalogue.entities.starting_with(f"{name}#")):
            iris = [term[1:-1] for term in parts["term"].head(_MOST_FRAGMENTS)]
            return _fragments(catalogue, name, iris, formats.chosen(request, suffix))
        if name in site.shared(vocabulary.shape_iris):
            return RedirectResponse(site.url(f"/shapes{suffix}"), 303)
    raise HTTPException(404, f"This release has nothing with the IRI {candidates[0][0]}")


def _entity(catalogue: Catalogue, iri: str, suffix: str) -> Response:
    if suffix == formats.GEOJSON:
        return _feature(catalogue, iri)
    if suffix != formats.HTML:
        return formats.rdf(description.document(catalogue, iri), suffix)
    entity = Entity(catalogue, iri)
    names = formats.NAMES | ({formats.GEOJSON: "GeoJSON"} if entity.is_located else {})
    twins = {name: address(catalogue.site, iri, end) for end, name in names.items()}
    return catalogue.page("entity.html", entity=entity, twins=twins)


def _feature(catalogue: Catalogue, iri: str) -> Response:
    link = catalogue.name(iri)
    place = catalogue.places.among(catalogue.entities.find([iri])["node"])
    # RFC 7946 wants outer rings anticlockwise, and a null geometry where there is none.
    shapes = shapely.orient_polygons(shapely.from_wkb(place["wkb"].to_numpy()))
    feature = {
        "type": "Feature",
        "id": iri,
        "geometry": mapping(shapes[0]) if len(shapes) else None,
        "properties": {"label": link.label, "kind": link.kind or None},
    }
    return Response(json.dumps(feature, ensure_ascii=False), media_type=formats.GEOJSON_TYPE)


def _fragments(catalogue: Catalogue, document: str, iris: list[str], suffix: str) -> Response:
    """A client never sends the part of an IRI after `#`, so it gets all that share the rest."""
    if suffix != formats.HTML:
        return formats.rdf(description.described(catalogue, iris), suffix)
    links = catalogue.named(iris).values()
    return catalogue.page("list.html", heading=document, links=links, total=len(iris))


def _file(path: Path) -> Response:
    return FileResponse(path, headers={"content-security-policy": _FILE_POLICY})
