"""From a public query to its HTTP response: formats, the worker pool, and statuses for failures."""

import asyncio
import re
from functools import lru_cache

from starlette.responses import PlainTextResponse, Response

from placeweave.errors import PlaceweaveError
from placeweave.progress import log
from placeweave.store import messages
from placeweave.store.messages import GRAPH_FORMATS, TABLE_FORMATS, Dataset, Request
from placeweave.web.negotiation import negotiate
from placeweave.web.pool import BusyError, GoneError, Pool
from placeweave.web.site import Site

TABLE_TYPES = {it.media_type.partition(";")[0]: name for name, it in TABLE_FORMATS.items()}
GRAPH_TYPES = {it.media_type.partition(";")[0]: name for name, it in GRAPH_FORMATS.items()}

_TABLE_OFFERS = TABLE_TYPES | {"application/json": "json", "application/xml": "xml"}
_GRAPH_OFFERS = GRAPH_TYPES | {"application/json": "jsonld", "application/xml": "rdfxml"}
_STATUSES: dict[type, int] = {
    messages.QueryError: 400,
    messages.RefusedError: 403,
    messages.LimitError: 422,
    GoneError: 499,
    messages.EndpointError: 502,
    BusyError: 503,
    messages.TimeLimitError: 504,
}
# The release does not settle these queries' answers.
_CHANGING = re.compile(r"now|rand|uuid|bnode|service", re.IGNORECASE)


async def respond(
    site: Site, text: str, *, dataset: Dataset | None = None, format: str | None = None
) -> Response:
    """The whole answer with status 200, or a reason with an error status. Never a part."""
    pool: Pool = site.request.app.state.pool
    formats = _formats(site.request.headers.get("accept"), format)
    request = Request(text, dataset, *formats, int(site.settings.result_mb * 2**20))
    try:
        answer = await pool.answer(site.edition.source, request, site.request.is_disconnected)
    except PlaceweaveError as error:
        return refusal(error)
    except asyncio.CancelledError:
        # This is how uvicorn ends the requests that outlast its grace, and it would answer 500.
        return refusal(BusyError("The server is stopping. Try again."))
    headers = {"cache-control": "no-store"} if _CHANGING.search(text) else None
    return Response(answer.body, media_type=answer.media_type, headers=headers)


def refusal(error: PlaceweaveError) -> Response:
    if (status := _STATUSES.get(type(error))) is None:
        log.error("%s", error)
        return PlainTextResponse("The server cannot read its data. Its log says why.\n", 500)
    return PlainTextResponse(f"{error}\n", status, {"retry-after": "5"} if status == 503 else None)


@lru_cache(maxsize=64)
def _formats(accept: str | None, named: str | None) -> tuple[str, str]:
    """One for a table and one for a graph, as only the worker learns which the query gives.

    A client that accepts nothing on offer gets the default, under its true Content-Type.
    """
    table = _TABLE_OFFERS.get(negotiate(accept, _TABLE_OFFERS) or "", "json")
    graph = _GRAPH_OFFERS.get(negotiate(accept, _GRAPH_OFFERS) or "", "turtle")
    return named if named in TABLE_FORMATS else table, named if named in GRAPH_FORMATS else graph
