"""The `[serve]` table of the project file."""

from placeweave.project.settings import Settings


class ServeSettings(Settings):
    pass
