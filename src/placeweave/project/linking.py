"""The `[link]` table of the project file."""

from placeweave.project.settings import Settings


class LinkSettings(Settings):
    pass
