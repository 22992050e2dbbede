"""Pages that list entities: search results, the members of a class, and an entity's links."""

from typing import Annotated

from fastapi import APIRouter, HTTPException, Query, Response

from placeweave.store.entities import Direction
from placeweave.web.pages import links, paging
from placeweave.web.pages.catalogue import CurrentCatalogue
from placeweave.web.pages.classes import shelves
from placeweave.web.pages.paging import PageNumber, Pager

router: APIRouter = APIRouter(include_in_schema=False)

Kind = Annotated[str | None, Query(alias="class")]

_MOST_KINDS = 12


@router.get("/search")
def search(
    catalogue: CurrentCatalogue, q: str = "", kind: Kind = None, page: PageNumber = 1
) -> Response:
    found = catalogue.search.find(q, kind=kind, limit=paging.SIZE, offset=paging.offset(page))
    named = catalogue.named(hit.iri for hit in found.hits)
    kinds = list(found.kinds.items())[:_MOST_KINDS]
    return catalogue.page(
        "search.html",
        text=q,
        kind=kind,
        hits=[(named[hit.iri], hit.name) for hit in found.hits],
        kinds=[(catalogue.term(iri), count) for iri, count in kinds],
        pages=Pager(catalogue.site, {"q": q, "class": kind}, page, found.total),
    )


@router.get("/browse")
def browse(catalogue: CurrentCatalogue, kind: Kind = None, page: PageNumber = 1) -> Response:
    if not kind:
        return catalogue.page("browse.html", shelves=shelves(catalogue))
    members = catalogue.entities.members(kind)
    if members.is_empty():
        raise HTTPException(404, f"Nothing in this release has the class {kind}")
    return catalogue.page(
        "list.html",
        heading=catalogue.term(kind).label,
        kind=catalogue.name(kind),
        definition=catalogue.definition(kind),
        links=catalogue.numbered(members.slice(paging.offset(page), paging.SIZE)),
        total=len(members),
        pages=Pager(catalogue.site, {"class": kind}, page, len(members)),
    )


@router.get("/links")
def linked(
    catalogue: CurrentCatalogue,
    iri: str,
    name: Annotated[str, Query(alias="property")],
    direction: Direction = "in",
    page: PageNumber = 1,
) -> Response:
    way = links.Way(direction, name)
    nodes = links.links_of(catalogue.entities, catalogue.ontology, iri).get(way)
    if nodes is None:
        raise HTTPException(404, f"{iri} has no such links in this release.")
    parameters = {"iri": iri, "property": name, "direction": direction}
    pages = Pager(catalogue.site, parameters, page, len(nodes))
    row = links.row(catalogue, iri, way, nodes, nodes.slice(paging.offset(page), paging.SIZE))
    entity = catalogue.name(iri)
    return catalogue.page("links.html", row=row, pages=pages, entity=entity, direction=direction)
