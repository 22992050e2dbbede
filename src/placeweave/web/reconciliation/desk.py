"""Where reconciliation is done: one request at a time, so that it takes one thread from pages."""

import asyncio
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

from fastapi import HTTPException

from placeweave.authority.formats import open_file
from placeweave.authority.index import Index
from placeweave.project.serving import ServeSettings
from placeweave.store.releases import Release
from placeweave.web.site import Site
from placeweave.workflows.link import graph

T = TypeVar("T")

MAX_WAITING = 32


class Desk:
    """Answers from the authority file in the settings, or else from the release being served."""

    def __init__(self, settings: ServeSettings) -> None:
        self.file = open_file(Path(settings.authority)) if settings.authority else None
        self._turn = asyncio.Lock()
        self._present = 0

    async def run(self, site: Site, work: Callable[[Index], T]) -> T:
        if self._present > MAX_WAITING:
            reason = f"{MAX_WAITING} requests are waiting to be reconciled. Ask again shortly."
            raise HTTPException(503, reason, {"retry-after": "2"})
        self._present += 1
        try:
            async with self._turn:
                return await asyncio.to_thread(lambda: work(self.file or site.shared(_index)))
        finally:
            self._present -= 1


def _index(release: Release) -> Index:
    return Index.of(graph.records(release), name=release.manifest.title, version=release.id)
