"""The release being served, and the change to a new one without a failed request."""

import asyncio
import threading
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from typing import Any, TypeVar

from placeweave.progress import log
from placeweave.project.serving import ServeSettings
from placeweave.store import origins
from placeweave.store.engine import Engine
from placeweave.store.local import Location
from placeweave.store.queries import stored_queries
from placeweave.store.releases import Release, Releases

T = TypeVar("T")
Preparation = Callable[[Release], object]

_SECONDS_BETWEEN_LOOKS = 0.25
_SECONDS_BETWEEN_TRIES = 5


class Edition:
    """A release as it is served: open, indexed, and safe from pruning until it is closed."""

    def __init__(
        self, release: Release, settings: ServeSettings, preparations: Sequence[Preparation]
    ) -> None:
        self.release = release
        self.readers = 0
        self._shared: dict[Preparation, Any] = {}
        self._locks: defaultdict[Preparation, threading.Lock] = defaultdict(threading.Lock)
        with ExitStack() as stack:
            stack.enter_context(release.held())
            self.source = origins.source(release, settings)
            store = Location.of(release).open()
            # Made now, so that no worker has to make it within a query's time limit.
            _ = store.index
            self.engine = Engine(store)
            self.queries = stored_queries(release.query_files())
            for preparation in preparations:
                self.shared(preparation)
            self.close = stack.pop_all().close

    def shared(self, make: Callable[[Release], T]) -> T:
        """`make(release)`, computed once however many threads ask."""
        with self._locks[make]:
            if make not in self._shared:
                self._shared[make] = make(self.release)
        value: T = self._shared[make]
        return value


class Editions:
    """Follows the pointer to the current release. Used from the event loop alone."""

    def __init__(
        self, releases: Releases, settings: ServeSettings, preparations: Sequence[Preparation]
    ) -> None:
        self._releases = releases = origins.followed(releases, settings)
        self._open = lambda: Edition(releases.current(), settings, preparations)
        self.current = self._open()
        self.trouble: str | None = None
        """Why the pointer could not be followed, when it was last tried."""

    @contextmanager
    def reading(self) -> Iterator[Edition]:
        """The current edition, kept open to the end of the block."""
        edition = self.current
        edition.readers += 1
        try:
            yield edition
        finally:
            edition.readers -= 1
            if edition is not self.current and not edition.readers:
                edition.close()

    async def follow(self) -> None:
        while True:
            await asyncio.sleep(_SECONDS_BETWEEN_LOOKS)
            try:
                wanted = await asyncio.to_thread(self._releases.current_id)
                if wanted not in (None, self.current.release.id):
                    await self._change()
                self.trouble = None
            except Exception as error:
                # Whatever is wrong with a new release, the old one is still good to serve.
                if str(error) != self.trouble:
                    log.error("Still serving release %s. %s", self.current.release.id, error)
                self.trouble = str(error)
                await asyncio.sleep(_SECONDS_BETWEEN_TRIES)

    async def _change(self) -> None:
        new = await asyncio.to_thread(self._open)
        with self.reading():
            self.current = new
        log.info("Now serving release %s", new.release.id)
