"""The service's addresses, all below `/reconcile`."""

from collections.abc import Callable
from typing import Annotated

from fastapi import APIRouter, Form, HTTPException, Query, Response
from fastapi.responses import JSONResponse

from placeweave import __version__
from placeweave.authority.index import Index
from placeweave.authority.properties import PROPERTIES, values
from placeweave.errors import InputError
from placeweave.web.pages.addresses import RESOURCE
from placeweave.web.pages.rendering import render
from placeweave.web.reconciliation import messages
from placeweave.web.reconciliation.desk import Desk
from placeweave.web.reconciliation.messages import TYPES, Json, named
from placeweave.web.site import CurrentSite, Site

router: APIRouter = APIRouter(prefix="/reconcile", tags=["reconciliation"])

_SUGGESTIONS = 10
# The site's ETags follow the release, which says nothing of an authority file.
_UNCACHED = {"cache-control": "no-store"}

Field = Annotated[str | None, Form()]
Cursor = Annotated[int, Query(ge=0)]


@router.get("", summary="The Reconciliation API 0.2: its manifest, `queries` or `extend`.")
@router.get("/", include_in_schema=False)
async def ask(site: CurrentSite, queries: str | None = None, extend: str | None = None) -> Response:
    if queries is not None:
        return await _answer(site, lambda index: messages.reconcile(queries, index))
    if extend is not None:
        return await _answer(site, lambda index: messages.extend(extend, index))
    return await _answer(site, lambda index: _manifest(site, index))


@router.post("", summary="The same, with `queries` or `extend` in a form.")
@router.post("/", include_in_schema=False)
async def ask_by_form(site: CurrentSite, queries: Field = None, extend: Field = None) -> Response:
    if queries is None and extend is None:
        raise InputError("Send a form with the field queries or extend, as version 0.2 has it.")
    return await ask(site, queries, extend)


@router.get("/suggest/entity", summary="Records for a name, the start of one, or an id.")
async def suggest_entity(
    site: CurrentSite,
    prefix: Annotated[str, Query(max_length=messages.MAX_NAME)],
    cursor: Cursor = 0,
) -> Response:
    def suggest(index: Index) -> Json:
        exact = index.get(prefix.strip())
        found = [exact] if exact else index.search(prefix, cursor + _SUGGESTIONS)
        return {
            "result": [
                messages.entity(it) | {"notable": messages.types(it)} for it in found[cursor:]
            ]
        }

    return await _answer(site, suggest)


@router.get("/suggest/type", summary="The types that a query may name.")
async def suggest_type(prefix: str = "", cursor: Cursor = 0) -> Json:
    return {"result": named(TYPES, prefix)[cursor:]}


@router.get("/suggest/property", summary="The properties that a query may give.")
async def suggest_property(prefix: str = "", cursor: Cursor = 0) -> Json:
    return {"result": named(PROPERTIES, prefix)[cursor:]}


@router.get("/properties", summary="The properties that `extend` gives.")
async def propose_properties(
    type: str = "", limit: Annotated[int, Query(ge=1)] = len(PROPERTIES)
) -> Json:
    return {"type": type, "limit": limit, "properties": named(PROPERTIES)[:limit]}


@router.get("/preview", summary="A record as a small page.")
async def preview(site: CurrentSite, id: str) -> Response:
    if not (record := await _desk(site).run(site, lambda index: index.get(id))):
        raise HTTPException(404, f'No record has the id "{id}".')
    facts = {PROPERTIES[role]: texts for role, texts in values(record).items() if role != "name"}
    page = render("preview.html", root=site.prefix, record=record, facts=facts)
    page.headers.update(_UNCACHED)
    return page


def _desk(site: Site) -> Desk:
    desk: Desk = site.request.app.state.reconciliation
    return desk


async def _answer(site: Site, work: Callable[[Index], Json]) -> Response:
    return await _desk(site).run(site, lambda index: JSONResponse(work(index), headers=_UNCACHED))


def _manifest(site: Site, index: Index) -> Json:
    home = site.absolute("/reconcile")

    def service(path: str) -> Json:
        return {"service_url": home, "service_path": path}

    card = home + "/preview?id={{id}}"
    of_graph = _desk(site).file is None
    return {
        "versions": ["0.2"],
        "name": f"{index.name} (Placeweave)",
        "serviceVersion": f"{__version__} {index.version}",
        "identifierSpace": site.base if of_graph else f"{home}/preview?id=",
        "schemaSpace": f"{home}/properties",
        "defaultTypes": named(TYPES),
        "view": {"url": site.absolute(RESOURCE) + "?iri={{id}}" if of_graph else card},
        "preview": {"url": card, "width": 400, "height": 200},
        "suggest": {kind: service(f"/suggest/{kind}") for kind in ("entity", "type", "property")},
        "extend": {"propose_properties": service("/properties")},
        "batchSize": messages.MAX_QUERIES,
        "records": index.size,
    }
