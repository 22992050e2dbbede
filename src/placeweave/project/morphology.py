"""The `[morph]` table of the project file."""

from placeweave.project.settings import Settings


class MorphSettings(Settings):
    pass
