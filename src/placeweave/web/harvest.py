"""What harvesters and search engines fetch: VoID, DCAT, sitemaps, robots.txt and dumps."""

import asyncio
from concurrent.futures import Future
from math import ceil
from pathlib import Path
from threading import Thread
from typing import Any
from xml.etree.ElementTree import Element, SubElement, tostring

import polars as pl
import pyoxigraph as ox
from fastapi import APIRouter, HTTPException
from starlette.concurrency import run_in_threadpool
from starlette.responses import FileResponse, PlainTextResponse, Response

from placeweave import triples
from placeweave.publish import dumps
from placeweave.publish.description import VOID_PATH, Description, schema_org
from placeweave.store.entities import nodes_of
from placeweave.store.releases import Release
from placeweave.vocabulary import PREFIXES
from placeweave.web.negotiation import negotiate
from placeweave.web.pages.addresses import address
from placeweave.web.pages.formats import RDF_FORMATS
from placeweave.web.site import CurrentSite, Site

router: APIRouter = APIRouter(include_in_schema=False)

# The protocol allows 50,000 URLs and 50 MB in a file, and URLs of under 2,048 characters.
SITEMAP_URLS = 10_000
_LONGEST_URL = 2047
_SITEMAPS = "http://www.sitemaps.org/schemas/sitemap/0.9"
_NOT_FOR_CRAWLERS = ("/sparql", "/api/", "/search", "/query", "/map/", "/explore/", "/reconcile")


def markup(site: Site) -> dict[str, Any]:
    """schema.org's `Dataset`, for the home page."""
    return schema_org(site.release, site.absolute)


def downloads(site: Site) -> list[tuple[str, str]]:
    """The label and the address of each file that this module serves to people."""
    offered = dumps.offered(site.release)
    return [
        *((f"{dump.title} ({dump.name})", site.url(f"/dumps/{dump.name}")) for dump in offered),
        ("Checksums", site.url(f"/dumps/{dumps.CHECKSUMS}")),
        ("VoID", site.url(VOID_PATH)),
        ("DCAT", site.url("/dcat.ttl")),
    ]


class _DumpJob:
    """Makes a release's dumps in a thread of its own, so that waiting requests hold none."""

    def __init__(self, release: Release) -> None:
        self._release = release
        self._result: Future[Path] | None = None

    async def folder(self) -> Path:
        if self._result is None or self._result.done():
            # Finished dumps are found at once, and failed or deleted ones are made again.
            self._result = Future()
            self._result.set_running_or_notify_cancel()
            Thread(target=self._make, args=[self._result], daemon=True).start()
        return await asyncio.wrap_future(self._result)

    def _make(self, result: Future[Path]) -> None:
        try:
            result.set_result(dumps.make(self._release))
        except BaseException as error:
            result.set_exception(error)


@router.get("/dumps/{name}")
async def dump(site: CurrentSite, name: str) -> Response:
    names = [dumps.CHECKSUMS, *(dump.name for dump in dumps.offered(site.release))]
    if name not in names:
        raise HTTPException(404, f"There is no such dump. Choose from: {', '.join(names)}.")
    path = await site.shared(_DumpJob).folder() / name
    headers = {"cache-control": "no-cache"}
    if name == dumps.CHECKSUMS:
        return FileResponse(path, headers=headers, media_type="text/plain")
    return FileResponse(path, headers=headers, media_type="application/gzip", filename=name)


@router.get(VOID_PATH)
def void(site: CurrentSite) -> Response:
    offered = {format.media_type: format for format in RDF_FORMATS.values()}
    chosen = negotiate(site.request.headers.get("accept"), offered)
    return _description(site, offered[chosen] if chosen else ox.RdfFormat.TURTLE)


@router.get("/dcat.{suffix}")
async def dcat(site: CurrentSite, suffix: str) -> Response:
    if (format := RDF_FORMATS.get(f".{suffix}")) is None:
        raise HTTPException(404, f"DCAT comes as {', '.join(RDF_FORMATS)}.")
    folder = await site.shared(_DumpJob).folder()
    return await run_in_threadpool(_description, site, format, folder)


def _description(site: Site, format: ox.RdfFormat, dump_folder: Path | None = None) -> Response:
    described = site.shared(Description.of).triples(site.absolute, dump_folder)
    body = ox.serialize(triples.to_quads([described]), format=format, prefixes=PREFIXES)
    return Response(body, media_type=format.media_type)


@router.get("/robots.txt")
def robots(site: CurrentSite) -> Response:
    lines = [
        "User-agent: *",
        *(f"Disallow: {site.url(path)}" for path in _NOT_FOR_CRAWLERS),
        f"Sitemap: {site.absolute('/sitemap.xml')}",
    ]
    return PlainTextResponse("\n".join(lines) + "\n")


def _listed(release: Release) -> pl.Series:
    """The dataset's own entities that have a name."""
    own = pl.col("term").str.starts_with(f"<{release.manifest.base}")
    named = nodes_of(release).filter(own, pl.col("label").is_not_null())
    return named.select(triples.value(pl.col("term"))).to_series()


@router.get("/sitemap.xml")
def sitemap_index(site: CurrentSite) -> Response:
    # A sitemap may list only what lies below its own folder, so all of them stand at the top.
    pages = [site.absolute(f"/sitemap-{n + 1}.xml") for n in range(_pages(site))]
    return _sitemap(site, "sitemapindex", "sitemap", pages)


@router.get("/sitemap-{page:int}.xml")
def sitemap(site: CurrentSite, page: int) -> Response:
    if not 1 <= page <= _pages(site):
        raise HTTPException(404, f"The sitemap has pages 1 to {_pages(site)}.")
    home = site.absolute("/")
    origin = home.removesuffix(site.url("/"))
    iris = site.shared(_listed).slice((page - 1) * SITEMAP_URLS, SITEMAP_URLS)
    urls = [home] * (page == 1) + [origin + address(site, iri) for iri in iris]
    return _sitemap(site, "urlset", "url", [url for url in urls if len(url) <= _LONGEST_URL])


def _pages(site: Site) -> int:
    return max(1, ceil(len(site.shared(_listed)) / SITEMAP_URLS))


def _sitemap(site: Site, root: str, item: str, urls: list[str]) -> Response:
    document = Element(root, xmlns=_SITEMAPS)
    modified = site.release.manifest.created.date().isoformat()
    for url in urls:
        entry = SubElement(document, item)
        SubElement(entry, "loc").text = url
        SubElement(entry, "lastmod").text = modified
    body = tostring(document, encoding="UTF-8", xml_declaration=True)
    return Response(body, media_type="application/xml")
