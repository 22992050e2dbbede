"""The site as an ASGI application."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from fastapi import APIRouter, FastAPI, Request
from starlette.middleware import Middleware
from starlette.middleware.body_limit import RequestBodyLimitMiddleware
from starlette.middleware.cors import CORSMiddleware
from starlette.middleware.gzip import GZipMiddleware
from starlette.responses import JSONResponse

from placeweave.project.serving import ServeSettings
from placeweave.store.releases import Releases
from placeweave.web import embedding, harvest, operations, pages, protocol, reconciliation
from placeweave.web.access import AccessLog
from placeweave.web.editions import Editions, Preparation
from placeweave.web.front import Front
from placeweave.web.pool import Pool

ROUTERS: list[APIRouter] = [
    operations.router,
    harvest.router,
    embedding.router,
    reconciliation.router,
]

PREPARATIONS: list[Preparation] = [pages.prepare, embedding.prepare]
"""Run on a release before it goes live. Routes get the results from `Site.shared`."""


def create_app(releases: Releases, settings: ServeSettings) -> FastAPI:
    """A read-only site that serves whichever of the releases is current."""
    app = FastAPI(
        routes=list(protocol.routes),
        lifespan=_running,
        openapi_url=None,
        middleware=[
            Middleware(
                CORSMiddleware,
                allow_origins=settings.origins,
                allow_methods=["GET", "POST"],
                allow_headers=["*"],
                expose_headers=["ETag", "Retry-After"],
            ),
            Middleware(GZipMiddleware, minimum_size=4096, compresslevel=3),
            Middleware(Front, settings),
            Middleware(RequestBodyLimitMiddleware, max_body_size=settings.request_kb * 1024),
        ],
    )
    app.state.settings = settings
    app.state.access = AccessLog()
    app.state.reconciliation = reconciliation.Desk(settings)
    app.state.editions = Editions(releases, settings, PREPARATIONS)
    app.add_api_route("/health", _health, summary="Whether the site is up, and its release.")
    for router in ROUTERS:
        app.include_router(router)
    pages.install(app)
    return app


@asynccontextmanager
async def _running(app: FastAPI) -> AsyncIterator[None]:
    editions: Editions = app.state.editions
    app.state.pool = pool = Pool(app.state.settings)
    following = asyncio.create_task(editions.follow())
    try:
        with app.state.access.written():
            yield
    finally:
        following.cancel()
        await pool.close()
        editions.current.close()


async def _health(request: Request) -> JSONResponse:
    editions: Editions = request.app.state.editions
    status = "behind" if editions.trouble else "ok"
    report = {"status": status, "release": editions.current.release.id}
    return JSONResponse(report, headers={"cache-control": "no-store"})
