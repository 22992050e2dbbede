"""What every step of a build works with."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property

import polars as pl
import shapely

from placeweave import files, mapping, resources
from placeweave.ontology import Ontology
from placeweave.project import Project
from placeweave.project.file import ProjectSettings
from placeweave.store.drafts import Draft, Maker
from placeweave.store.facts import Facts
from placeweave.store.manifest import Part
from placeweave.store.parts import default_graph
from placeweave.workflows.area import study_area


@dataclass(frozen=True)
class Fragment:
    """A table for the built-in mappings.

    One that comes from a column of the user's names it in `header`, and has each value's row
    number in `ROW` and its cell in `written`, so that a finding can point there.
    """

    frame: pl.DataFrame
    table: str = "record"
    header: str | None = None


@dataclass(frozen=True)
class Build:
    project: Project
    draft: Draft
    ontology: Ontology
    engine: str
    """A hash of what every part depends on: the code, the ontology and the base IRI."""

    @property
    def settings(self) -> ProjectSettings:
        return self.project.settings

    @property
    def facts(self) -> Facts:
        """The facts in the parts made so far."""
        return self.facts_in(self.draft.having("facts"))

    def facts_in(self, parts: Iterable[Part]) -> Facts:
        return Facts(default_graph(self.draft.quads(parts)))

    @cached_property
    def area(self) -> shapely.Geometry | None:
        return study_area(self.project)

    @cached_property
    def mappings(self) -> list[mapping.Mapping]:
        return [mapping.read(file) for file in sorted(resources.built_in("mappings").glob("*.yml"))]

    def iri(self, path: str) -> str:
        return self.settings.base + path

    def add(self, name: str, inputs: Iterable[object], make: Maker) -> Part:
        """Add a part of facts. `inputs` are all that `make` depends on; frames count by content."""
        key = files.digest(self.engine, *map(_fingerprint, inputs))
        return self.draft.add(name, "facts", key=key, make=make, ontology=self.ontology)

    def add_mapped(
        self, name: str, inputs: Iterable[object], make: Callable[[], Iterable[Fragment]]
    ) -> Part:
        return self.add(name, inputs, lambda: self.mapped(make()))

    def mapped(self, fragments: Iterable[Fragment]) -> Iterator[pl.DataFrame]:
        for fragment in fragments:
            tables = {fragment.table: fragment.frame}
            for rules in self.mappings:
                yield from mapping.run(rules, tables=tables, optional_columns=True, strict=True)


def _fingerprint(value: object) -> object:
    if isinstance(value, pl.Series):
        value = value.to_frame()
    if isinstance(value, pl.DataFrame):
        return [value.height, value.hash_rows().sum() if value.height else 0]
    if isinstance(value, shapely.Geometry):
        return shapely.to_wkb(value, hex=True)
    return value
