"""The `[sources.NAME]` tables of the project file."""

from typing import Annotated, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from placeweave.errors import suggestion
from placeweave.project.kinds import KINDS
from placeweave.project.settings import Iri, Language, NotNegative, Pattern, Settings
from placeweave.project.tables import OneOrMore, TableSettings, Text

GROUP_NAMES = (
    r"(?i)&|\b(and|associates|architects?|architecture|engineers|brothers|bros|sons|company|co"
    r"|corp|corporation|inc|ltd|llp|gmbh|oy|partners|partnership|studios?|group|office|bureau"
    r"|department|board|commission|society|association|university|foundry|works)\b"
    r"|(公司|洋行|事务所|事務所|设计院|設計院|营造厂|營造廠|商会|商會|协会|協會|局)$"
)

# Settings that only some kinds read. Elsewhere they would be ignored in silence.
_ONLY_FOR = {
    "chains": {"poi"},
    "reviewer": {"tagging"},
    "above": {"flow", "commuting", "visit"},
    "counts": {"flow", "commuting", "visit"},
    "groups": {"demographics", "occupations"},
    "totals": {"demographics", "occupations"},
    "measures": {"indicator"},
    "zones": {name for name, kind in KINDS.items() if kind.by_region},
    "properties": {name for name, kind in KINDS.items() if kind.type},
    "type": {name for name, kind in KINDS.items() if kind.type},
    "duplicates": {name for name, kind in KINDS.items() if kind.type},
}


class Column(Settings):
    """Where a field's values come from. A plain string is short for `{ column = "..." }`."""

    column: str | None = None
    """The column's name in the header."""
    value: Text | None = None
    """One value for every row, in place of a column."""
    split: Pattern | None = None
    """A regular expression that separates several values in a cell. Nothing splits by default."""
    language: Language | None = None
    """The language of these names or descriptions."""
    source: str | None = None
    """The source whose ids or names a reference uses. An unknown value is then an error."""

    @model_validator(mode="after")
    def _has_one_origin(self) -> Self:
        if (self.column is None) == (self.value is None):
            raise ValueError("give either column or value")
        return self


class Measure(Settings):
    """One indicator. A plain string is short for `{ column = "..." }`."""

    column: str
    """The column of numbers."""
    unit: str | None = None
    """The unit, such as "USD"."""
    combine: Literal["mean", "median", "sum"] = "mean"
    """How several rows in one region become one value."""


_Short = BeforeValidator(lambda value: {"column": value} if isinstance(value, str) else value)
Columns = OneOrMore[Annotated[Column, _Short]]


def _known_kind(kind: str) -> str:
    if kind not in KINDS:
        raise ValueError(f'"{kind}" is not a kind. {suggestion(kind, KINDS)}')
    return kind


class SourceSettings(TableSettings):
    """One file, what its rows are, and which columns hold what."""

    kind: Annotated[str, AfterValidator(_known_kind)]
    """What each row is."""
    columns: dict[str, Columns] = Field(default_factory=dict)
    """For each field of the kind, its column or a list of columns."""
    title: str | None = None
    """How pages name the source."""
    description: str | None = None
    """What a reader should know about it."""
    publisher: str | None = None
    """Who made the data."""
    licence: str | None = None
    """Its licence, as an IRI or in words."""
    url: Iri | None = None
    """Where it is published."""
    language: Language | None = None
    """The language of its names, if not the project's."""
    duplicates: Literal["refuse", "merge", "first"] = "refuse"
    """What to do with rows that share a key and disagree. "merge" keeps every value of a field
    that takes several, the first of any other, and all the geometry."""
    date_order: Literal["day-first", "month-first", "year-first"] | None = None
    """How to read 01/02/1903, where the rest of the column does not show it."""
    date_century: int | None = None
    """The first of the hundred years in which two-digit years fall, such as 1900."""
    date_hyphen: Literal["years", "month"] | None = None
    """Whether 1905-07 is three years or a month, where the rest of the column does not show it."""
    unreadable_dates: Literal["refuse", "keep-wording"] = "refuse"
    """What to do with a cell that is not one date."""
    group_names: Pattern = GROUP_NAMES
    """A name in a role that matches this regular expression is a group, not a person."""
    type: str | None = None
    """A further class for every record, from the project's own ontology."""
    properties: dict[str, Columns] = Field(default_factory=dict)
    """Columns for the project's own properties. A property's range decides how cells are read."""
    chains: Annotated[int, Field(ge=2)] | None = None
    """A name that this many points of interest share becomes a brand."""
    reviewer: str | None = None
    """The tagger whose tags settle a record on which the others disagree."""
    zones: str | None = None
    """The source of the zones by which rows are counted, if not the project's regions."""
    above: NotNegative | None = None
    """Two regions are linked when their count exceeds this: by default 5 for commuting, else 0."""
    counts: bool = True
    """Whether each pair's count is kept, as a flow node."""
    groups: dict[str, dict[str, str]] = Field(default_factory=dict)
    """For each dimension, such as age, its groups and the column that counts each."""
    totals: dict[str, str] = Field(default_factory=dict)
    """For a dimension whose groups leave people out, the column that counts everyone."""
    measures: dict[str, Annotated[Measure, _Short]] = Field(default_factory=dict)
    """Each indicator's name and column."""

    @model_validator(mode="after")
    def _suits_its_kind(self) -> Self:
        kind = KINDS[self.kind]
        for name, columns in self.columns.items():
            if name not in kind.fields:
                raise ValueError(
                    f'the kind "{self.kind}" has no field "{name}". {suggestion(name, kind.fields)}'
                )
            field = kind.fields[name]
            is_single = not field.many and field.form != "name"
            if is_single and (len(columns) != 1 or columns[0].split):
                raise ValueError(f'the field "{name}" takes one value, so give it one whole column')
        for name in kind.needs:
            if name not in self.columns:
                raise ValueError(f'the kind "{self.kind}" needs a column for "{name}"')
        for setting, kinds in _ONLY_FOR.items():
            if setting in self.model_fields_set and self.kind not in kinds:
                raise ValueError(f'"{setting}" does not apply to the kind "{self.kind}"')
            if (
                setting in {"groups", "measures"}
                and self.kind in kinds
                and not getattr(self, setting)
            ):
                raise ValueError(f'the kind "{self.kind}" needs "{setting}"')
        for dimension in self.totals.keys() - self.groups.keys():
            raise ValueError(f'"{dimension}" has a total but no groups')
        return self

    @property
    def headers(self) -> list[str]:
        """Every column that the source names, which helps to find the header row."""
        chosen = [*self.columns.values(), *self.properties.values()]
        return [
            *(c.column for columns in chosen for c in columns if c.column),
            *(column for groups in self.groups.values() for column in groups.values()),
            *self.totals.values(),
            *(measure.column for measure in self.measures.values()),
        ]
