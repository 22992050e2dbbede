"""Turns each source into a part, by the rules of its kind."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

import polars as pl

from placeweave.project.kinds import KINDS
from placeweave.store.manifest import Part
from placeweave.vocabulary import PW
from placeweave.workflows.build import (
    dating,
    flows,
    measures,
    records,
    references,
    regions,
    tagging,
)
from placeweave.workflows.build.context import Build, Fragment
from placeweave.workflows.build.counting import Counting
from placeweave.workflows.build.references import References
from placeweave.workflows.build.regions import Regions
from placeweave.workflows.build.source import Source

_COUNTED: dict[str, Callable[[Counting], Iterator[Fragment]]] = {
    "land-use": measures.land_use,
    "check-in": measures.check_ins,
    "demographics": measures.profiles,
    "occupations": measures.profiles,
    "indicator": measures.indicators,
    "flow": flows.fragments,
    "commuting": flows.fragments,
    "visit": flows.fragments,
}


def in_order(build: Build) -> list[Source]:
    """By kind, so that each source finds what it refers to; within a kind, as in the file."""
    sources = [Source(build, name) for name in build.settings.sources]
    return sorted(sources, key=lambda source: list(KINDS).index(source.settings.kind))


@dataclass(frozen=True)
class Reading:
    """A source, and what it needs to know of the parts before it."""

    build: Build
    name: str
    directories: dict[str, pl.DataFrame]
    periods: pl.DataFrame
    categories: pl.Series
    regions: Regions | None

    @classmethod
    def prepare(cls, source: Source, project_regions: Regions | None) -> "Reading":
        build, settings = source.build, source.settings
        targets = records.targets(source)
        if source.kind.by_region and {"region", "destination", "origin"} & settings.columns.keys():
            targets = [PW.Zone]
        has_dates = any(source.kind.fields[name].form == "date" for name in settings.columns)
        return cls(
            build,
            source.name,
            directories={target: references.directory(build, target) for target in targets},
            periods=dating.periods(build)
            if has_dates
            else pl.DataFrame(schema=["name", "earliest", "latest"]),
            categories=build.facts.instances(PW.Category)
            if settings.kind == "poi"
            else pl.Series(dtype=pl.String),
            regions=regions.zones(build, settings.zones) if settings.zones else project_regions,
        )

    def add(self) -> Part:
        source = Source(self.build, self.name)
        inputs = [
            *source.inputs,
            source.language,
            *self.directories.values(),
            self.periods,
            self.categories,
        ]
        inputs += [self.build.settings.prefixes, self.build.settings.regions.zones]
        inputs += self.regions.inputs if self.regions else []
        return self.build.add_mapped(source.part, inputs, self.fragments)

    def fragments(self) -> Iterable[Fragment]:
        """Reads the file. Its table is freed when the fragments have been used."""
        source = Source(self.build, self.name)
        known = References(source, dict(self.directories))
        if source.kind.by_region:
            return _COUNTED[source.settings.kind](Counting(source, known, self.regions))
        if source.settings.kind == "tagging":
            return tagging.fragments(source, known)
        return records.RecordSource(source, known, self.periods, self.categories).fragments()
