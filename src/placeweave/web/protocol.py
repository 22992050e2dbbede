"""`/sparql`: the query operation of the SPARQL 1.1 Protocol, and the service's description."""

from importlib.resources import files
from urllib.parse import parse_qs

import pyoxigraph as ox
from starlette.requests import ClientDisconnect, Request
from starlette.responses import PlainTextResponse, RedirectResponse, Response
from starlette.routing import Route

from placeweave.store.geo.functions import FUNCTIONS
from placeweave.store.messages import (
    GRAPH_FORMATS,
    TABLE_FORMATS,
    Dataset,
    QueryError,
    RefusedError,
)
from placeweave.store.syntax import READ_ONLY
from placeweave.vocabulary import SD
from placeweave.web.answers import GRAPH_TYPES, refusal, respond
from placeweave.web.negotiation import negotiate
from placeweave.web.site import Site, site_of

_FORM = "application/x-www-form-urlencoded"
_QUERY = "application/sparql-query"
_UPDATE = "application/sparql-update"
_MAX_FIELDS = 1000
# What a form's empty field sends, and what rdflib sends when it means the default graph.
_NO_GRAPH = ("", "urn:x-rdflib:default")


async def sparql(request: Request) -> Response:
    site = site_of(request)
    sent_as = request.headers.get("content-type", "").partition(";")[0].strip().lower()
    if request.method == "POST" and sent_as not in (_FORM, _QUERY, _UPDATE):
        return PlainTextResponse(f"POST a query as {_FORM} or as {_QUERY}.\n", 415)
    try:
        fields = await _fields(request, sent_as)
        if "update" in fields:
            raise RefusedError(READ_ONLY)
        if request.method == "GET" and not fields:
            return _description(site)
        if len(texts := fields.get("query", [])) != 1:
            raise QueryError('Send exactly one query, in the parameter "query".')
    except QueryError as error:
        return refusal(error)
    graphs = [
        tuple(iri for iri in fields.get(name, ()) if iri not in _NO_GRAPH)
        for name in ("default-graph-uri", "named-graph-uri")
    ]
    dataset = Dataset(*graphs) if any(graphs) else None
    return await respond(site, texts[0], dataset=dataset, format=fields.get("format", [None])[0])


# Plain routes: FastAPI's handling of parameters would cost more than a lookup does.
routes = [Route(path, sparql, methods=["GET", "POST"]) for path in ("/sparql", "/sparql/")]


async def _fields(request: Request, sent_as: str) -> dict[str, list[str]]:
    try:
        encoded = request.scope["query_string"].decode()
        body = (await request.body()).decode("utf-8-sig") if request.method == "POST" else None
        if body and sent_as == _FORM:
            encoded += f"&{body}"
        fields = parse_qs(encoded, True, errors="strict", max_num_fields=_MAX_FIELDS)
    except ClientDisconnect:
        raise QueryError("The request's body was cut short.") from None
    except UnicodeDecodeError:
        raise QueryError("The request is not UTF-8 text.") from None
    except ValueError:
        raise QueryError(f"The request has over {_MAX_FIELDS:,} parameters.") from None
    if body is not None and sent_as != _FORM:
        fields.setdefault("query" if sent_as == _QUERY else "update", []).append(body)
    return fields


def _description(site: Site) -> Response:
    chosen = negotiate(site.request.headers.get("accept"), [*GRAPH_TYPES, "text/html"])
    if chosen == "text/html":
        return RedirectResponse(site.url("/query"), 303)
    address = site.absolute(site.path)
    try:
        service = ox.NamedNode(address)
    except ValueError:
        return refusal(QueryError("The Host header is not the name of a host."))
    turtle = files("placeweave.web").joinpath("service.ttl").read_bytes()
    fixed = ox.parse(turtle, ox.RdfFormat.TURTLE, base_iri=address)
    formats = [ox.NamedNode(it.iri) for it in (TABLE_FORMATS | GRAPH_FORMATS).values()]
    triples = [
        *(quad.triple for quad in fixed),
        *(ox.Triple(service, ox.NamedNode(SD.resultFormat), it) for it in formats),
        *(ox.Triple(service, ox.NamedNode(SD.extensionFunction), it) for it in FUNCTIONS),
    ]
    format = GRAPH_FORMATS[GRAPH_TYPES[chosen or "text/turtle"]]
    body = ox.serialize(triples, format=format, prefixes={"sd": SD.iri})
    return Response(body, media_type=format.media_type)
