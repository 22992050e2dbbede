"""The site as one request sees it: a single release from start to finish, and the URL builder."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Annotated, TypeVar
from urllib.parse import urlencode

from fastapi import Depends, Request

from placeweave.project.serving import ServeSettings
from placeweave.store.engine import Engine
from placeweave.store.queries import StoredQuery
from placeweave.store.releases import Release
from placeweave.web.editions import Edition

T = TypeVar("T")

EDITION = "placeweave.edition"
"""The key under which a request's ASGI scope holds its edition."""


@dataclass(frozen=True)
class Site:
    request: Request
    edition: Edition
    settings: ServeSettings

    @property
    def release(self) -> Release:
        return self.edition.release

    @property
    def base(self) -> str:
        return self.release.manifest.base

    @property
    def engine(self) -> Engine:
        """For the site's own queries. It runs in this process, so give it no text from outside."""
        return self.edition.engine

    @property
    def queries(self) -> Mapping[str, StoredQuery]:
        return self.edition.queries

    @property
    def prefix(self) -> str:
        return str(self.request.scope["root_path"])

    @property
    def path(self) -> str:
        """The request's path below the prefix, percent-encoded as it was sent."""
        raw: bytes = self.request.scope["raw_path"]
        return raw.decode(errors="replace").removeprefix(self.prefix) or "/"

    def url(self, path: str, /, **query: object) -> str:
        """A link to a percent-encoded path of this site. Parameters that are None are left out."""
        given = urlencode({name: it for name, it in query.items() if it is not None}, doseq=True)
        # One slash only: a browser reads `//name` as another host.
        return f"{self.prefix}/{path.lstrip('/')}" + (f"?{given}" if given else "")

    def absolute(self, path: str, /, **query: object) -> str:
        """The same link with the scheme and host that the client used."""
        return f"{self.request.url.scheme}://{self.request.url.netloc}{self.url(path, **query)}"

    def shared(self, make: Callable[[Release], T]) -> T:
        """`make(release)`, computed once and kept for as long as the release is served."""
        return self.edition.shared(make)


def site_of(request: Request) -> Site:
    return Site(request, request.scope[EDITION], request.app.state.settings)


async def _current_site(request: Request) -> Site:
    # FastAPI would send a plain function to a thread.
    return site_of(request)


CurrentSite = Annotated[Site, Depends(_current_site)]
