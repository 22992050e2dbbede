"""Each stored query as an HTTP operation, and the OpenAPI document that describes them."""

from typing import Any

from fastapi import APIRouter
from starlette.responses import PlainTextResponse, Response

from placeweave.errors import suggestion
from placeweave.store import spellings
from placeweave.store.binding import bind
from placeweave.store.messages import GRAPH_FORMATS, TABLE_FORMATS, QueryError
from placeweave.store.queries import Kind, Parameter, StoredQuery
from placeweave.store.results import native
from placeweave.web.answers import GRAPH_TYPES, TABLE_TYPES, refusal, respond
from placeweave.web.site import CurrentSite, Site

router: APIRouter = APIRouter(include_in_schema=False)

_SCHEMAS: dict[Kind, dict[str, Any]] = {
    "string": {"type": "string"},
    "name": {"type": "string", "maxLength": spellings.MAX_CHARACTERS},
    "iri": {"type": "string", "format": "iri-reference"},
    "integer": {"type": "integer"},
    "number": {"type": "number"},
    "boolean": {"type": "boolean"},
    "wkt": {"type": "string", "format": "wkt"},
}
_FAILURES = {
    "400": {"description": "A parameter or the query is not valid. The body says why."},
    "422": {"description": "The query went over the limit on memory or result size."},
    "503": {"description": "The server is busy. Try again."},
    "504": {"description": "The query went over the limit on time."},
}


@router.get("/api/{name}")
async def run_stored_query(name: str, site: CurrentSite) -> Response:
    if (query := site.queries.get(name)) is None:
        advice = suggestion(name[:100], site.queries)
        return PlainTextResponse(f"There is no stored query of that name. {advice}\n", 404)
    given = site.request.query_params
    try:
        if len(given) < len(given.multi_items()):
            raise QueryError("Give each parameter once.")
        # A form sends its unfilled fields as empty text.
        arguments = {key: value for key, value in given.items() if value}
        format = arguments.pop("format", None)
        if format and format not in (known := _formats(query)):
            raise QueryError(
                f'"{format}" is not a format of this query. {suggestion(format, known)}'
            )
        text = bind(query.text, query.values(arguments, base=site.base))
    except QueryError as error:
        return refusal(error)
    return await respond(site, text, format=format)


@router.get("/openapi.json")
def openapi(site: CurrentSite) -> dict[str, Any]:
    document: dict[str, Any] = site.request.app.openapi()
    stored = {f"/api/{name}": {"get": _operation(site, it)} for name, it in site.queries.items()}
    return document | {
        "info": {"title": site.release.manifest.title, "version": site.release.id},
        "servers": [{"url": site.prefix or "/"}],
        "paths": {"/sparql": {"get": _sparql_operation()}} | stored | document["paths"],
    }


def _formats(query: StoredQuery) -> list[str]:
    return list(GRAPH_FORMATS if query.gives_graph else TABLE_FORMATS)


def _operation(site: Site, query: StoredQuery) -> dict[str, Any]:
    parameters = [_parameter(site, query, name, it) for name, it in query.parameters.items()]
    format = {
        "name": "format",
        "in": "query",
        "schema": {"type": "string", "enum": _formats(query)},
    }
    return {
        "operationId": query.name,
        "summary": query.summary,
        "description": query.description,
        "tags": query.tags,
        "parameters": [*parameters, format],
        "responses": _responses(GRAPH_TYPES if query.gives_graph else TABLE_TYPES),
    }


def _parameter(site: Site, query: StoredQuery, name: str, parameter: Parameter) -> dict[str, Any]:
    schema: dict[str, Any] = dict(_SCHEMAS[parameter.type])
    if parameter.default is not None:
        schema["default"] = native(query.shown(name, parameter.default, base=site.base))
    if parameter.example is not None:
        schema["examples"] = [native(query.shown(name, parameter.example, base=site.base))]
    described = {"description": parameter.description, "required": parameter.required}
    return {"name": name, "in": "query", "schema": schema} | described


def _sparql_operation() -> dict[str, Any]:
    return {
        "operationId": "sparql",
        "summary": "Any SPARQL 1.1 query. POST works too, as the SPARQL Protocol defines it.",
        "parameters": [
            {"name": "query", "in": "query", "required": True, "schema": {"type": "string"}}
        ],
        "responses": _responses(TABLE_TYPES | GRAPH_TYPES),
    }


def _responses(media_types: dict[str, str]) -> dict[str, Any]:
    content: dict[str, Any] = {media_type: {} for media_type in media_types}
    return {"200": {"description": "The whole answer.", "content": content}} | _FAILURES
