"""What is done for every request: its prefix and release, its ETag, safe headers and the log."""

import time
from hashlib import blake2b
from urllib.parse import urlsplit

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from placeweave import __version__
from placeweave.project.serving import ServeSettings
from placeweave.web.site import EDITION


class Front:
    def __init__(self, app: ASGIApp, settings: ServeSettings) -> None:
        self._app = app
        self._prefix = settings.prefix
        self._version = f"{__version__} {settings!r}"
        self._safety = [
            (b"content-security-policy", _content_policy(settings).encode()),
            (b"x-content-type-options", b"nosniff"),
            (b"referrer-policy", b"strict-origin-when-cross-origin"),
        ]

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self._app(scope, receive, send)
            return
        started, asked_as = time.time(), scope
        self._mount(scope)
        with scope["app"].state.editions.reading() as edition:
            scope[EDITION] = edition
            tag, app = None, self._app
            if scope["method"] in ("GET", "HEAD"):
                asked = Headers(scope=scope)
                tag = self._tag(scope, edition.release.id, asked)
                if tag in asked.get("if-none-match", ""):
                    app = Response(status_code=304)
                # Routes need only answer GET: the server sends no body after HEAD.
                scope = {**scope, "method": "GET"}

            async def send_with_headers(message: Message) -> None:
                if message["type"] == "http.response.start":
                    scope["app"].state.access.add(asked_as, message["status"], started)
                    message["headers"] = [*message["headers"], *self._safety]
                    if tag and message["status"] in (200, 304):
                        _add_validator(MutableHeaders(raw=message["headers"]), tag)
                await send(message)

            await app(scope, receive, send_with_headers)

    def _mount(self, scope: Scope) -> None:
        """A proxy may or may not strip the prefix. Routing expects it to be there."""
        prefix = scope["root_path"] = self._prefix or scope.get("root_path", "")
        if not f"{scope['path']}/".startswith(f"{prefix}/"):
            scope["path"] = prefix + scope["path"]
            scope["raw_path"] = prefix.encode() + scope["raw_path"]
        elif scope["path"] == prefix:
            scope["path"] += "/"

    def _tag(self, scope: Scope, release_id: str, asked: Headers) -> str:
        """A release never changes, so the request and the release settle the response."""
        inputs = (self._version, release_id, scope["raw_path"], scope["query_string"])
        wishes = (asked.get("accept"), asked.get("accept-language"))
        return f'"{blake2b(repr((inputs, wishes)).encode(), digest_size=12).hexdigest()}"'


def _add_validator(headers: MutableHeaders, tag: str) -> None:
    if "etag" not in headers and headers.setdefault("cache-control", "no-cache") != "no-store":
        headers["etag"] = f"W/{tag}"
        headers.add_vary_header("Accept, Accept-Language")


def _content_policy(settings: ServeSettings) -> str:
    tiles = urlsplit((settings.tiles or "").replace("{s}", "*"))
    images = f" {tiles.scheme}://{tiles.netloc}" if settings.tiles else ""
    return (
        f"default-src 'self'; style-src 'self' 'unsafe-inline'; img-src 'self' data:{images}; "
        "object-src 'none'; base-uri 'none'; form-action 'self'"
    )
