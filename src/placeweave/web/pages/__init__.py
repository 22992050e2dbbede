"""The pages of a published release."""

from fastapi import FastAPI

from placeweave.web.pages import (
    atlas,
    editor,
    errors,
    explore,
    home,
    lists,
    rendering,
    resolve,
    vocabulary,
)
from placeweave.web.pages.catalogue import prepare

__all__ = ["install", "prepare"]


def install(app: FastAPI) -> None:
    """Add the pages. Call it last: any path that no route has is taken for an IRI."""
    rendering.mount_static(app)
    errors.handle_errors(app)
    for module in (home, lists, atlas, editor, explore, vocabulary, resolve):
        app.include_router(module.router)
