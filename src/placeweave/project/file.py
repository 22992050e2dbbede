"""The project file as a whole."""

import re
from typing import Annotated, Self

from pydantic import AfterValidator, Field, model_validator

from placeweave.errors import suggestion
from placeweave.project.embedding import EmbedSettings
from placeweave.project.linking import LinkSettings
from placeweave.project.morphology import MorphSettings
from placeweave.project.serving import ServeSettings
from placeweave.project.settings import Iri, Language, NotNegative, Settings
from placeweave.project.sources import SourceSettings
from placeweave.project.tables import OneOrMore, TableSettings, Text

FORMAT = 1


class AreaSettings(Settings):
    """The study area. Rows outside it are counted and left out, and the grid covers all of it."""

    bounds: tuple[float, float, float, float] | None = None
    """West, south, east and north, in degrees."""
    outline: TableSettings | None = None
    """Or a layer of polygons, such as `{ file = "boundary.geojson" }`."""

    @model_validator(mode="after")
    def _is_one_area(self) -> Self:
        if (self.bounds is None) == (self.outline is None):
            raise ValueError("give either bounds or outline")
        if self.bounds:
            west, south, east, north = self.bounds
            if not (-180 <= west < east <= 180 and -90 <= south < north <= 90):
                raise ValueError(
                    "bounds are [west, south, east, north], in degrees and not across 180°"
                )
        return self


class RegionSettings(Settings):
    """The units of space: a square grid, or the polygons of a source."""

    size: Annotated[int, Field(ge=10)] = 100
    """The side of a grid cell, in metres."""
    crs: Text | None = None
    """The projection, in metres, of the grid and of distances. By default, the area's UTM zone."""
    zones: str | None = None
    """A source of kind `zone` whose polygons replace the grid."""
    near: NotNegative = 500
    """The distance in metres within which regions are near, and business areas serve them."""


class BusinessAreaSettings(Settings):
    """Derives business areas from the density of shops, for a city that has no layer of them."""

    shops: Annotated[OneOrMore[str], Field(min_length=1)]
    """The categories or subcategories of points of interest that count as shops."""
    min_shops: Annotated[int, Field(ge=1)] = 30
    """The fewest shops that make an area."""


def _ends_in_slash(base: str) -> str:
    if not base.endswith("/") or re.search("[#?]", base):
        raise ValueError('end it in "/", with no "#" or "?", as in https://example.org/my-city/')
    return base


class ProjectSettings(Settings):
    """Everything in `placeweave.toml`."""

    format: int = FORMAT
    """The version of this file's format."""
    title: str
    """The dataset's name."""
    base: Annotated[Iri, AfterValidator(_ends_in_slash)]
    """What every IRI starts with: ideally the address at which the site will be served."""
    description: str | None = None
    """A sentence or two for the home page and for catalogues."""
    licence: Iri | None = None
    """The IRI of the dataset's licence."""
    creators: OneOrMore[str] = ()
    """Whom to credit when the dataset is cited."""
    language: Language | None = None
    """The language of names whose source states none. Without it they have no language tag."""
    data: str = "."
    """The folder of the data files, relative to the project."""
    prefixes: dict[str, Iri] = Field(default_factory=dict)
    """Prefixes for the project's own terms."""
    area: AreaSettings | None = None
    """Without an area no row is left out, and the grid has only the cells that hold something."""
    regions: RegionSettings = Field(default_factory=RegionSettings)
    business_areas: BusinessAreaSettings | None = None
    sources: dict[str, SourceSettings] = Field(default_factory=dict)
    """Each source under its name, which becomes part of its records' IRIs."""
    link: LinkSettings = Field(default_factory=LinkSettings)
    serve: ServeSettings = Field(default_factory=ServeSettings)
    embed: EmbedSettings = Field(default_factory=EmbedSettings)
    morph: MorphSettings = Field(default_factory=MorphSettings)

    @model_validator(mode="after")
    def _names_its_sources(self) -> Self:
        for name in self.sources:
            if not re.fullmatch(r"[\w-]{1,60}", name):
                raise ValueError(f'name the source "{name}" with up to 60 letters, digits, - and _')
        if len({name.casefold() for name in self.sources}) < len(self.sources):
            raise ValueError("the names of two sources differ only in case")
        zones = [name for name, source in self.sources.items() if source.kind == "zone"]
        for named in (self.regions.zones, *(source.zones for source in self.sources.values())):
            if named and named not in zones:
                raise ValueError(
                    f'no source of kind "zone" is "{named}". {suggestion(named, zones)}'
                )
        for source in self.sources.values():
            for columns in (*source.columns.values(), *source.properties.values()):
                for named in (column.source for column in columns):
                    if named and named not in self.sources:
                        raise ValueError(
                            f'no source is "{named}". {suggestion(named, self.sources)}'
                        )
        return self
