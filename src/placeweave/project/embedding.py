"""The `[embed]` table of the project file."""

from placeweave.project.settings import Settings


class EmbedSettings(Settings):
    pass
