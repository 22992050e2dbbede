"""The `[link]` table of the project file."""

from typing import Annotated

from pydantic import Field

from placeweave.project.settings import Settings


class LinkSettings(Settings):
    """How the project's persons and groups are linked."""

    authority: str | None = None
    """What `link` uses by default: a file, in the data folder or the project's, or a service."""
    iris: dict[str, Annotated[str, Field(pattern=r"^https?://[^\s<>\"]*\{id\}[^\s<>\"]*$")]] = (
        Field(default_factory=dict)
    )
    """For an authority whose ids are not IRIs, its name and a pattern with `{id}` that makes them.
    Without one, a link points to a stand-in below the project's base."""
