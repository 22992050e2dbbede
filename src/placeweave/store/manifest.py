"""What a release says about itself, in its `manifest.json`."""

from datetime import datetime
from typing import Literal

from pydantic import BaseModel, ConfigDict

FORMAT = 1

Role = Literal["facts", "ontology", "metadata", "results"]
"""`metadata` describes runs, in the default graph; `results` is a run's own graph."""


class _Record(BaseModel):
    model_config = ConfigDict(frozen=True, defer_build=True)


class Part(_Record):
    """One sorted N-Quads file: a source, a derivation, a run or the ontology."""

    name: str
    role: Role
    sha256: str
    triples: int
    key: str
    """A hash of all that went into it. A build that arrives at the same key reuses the part."""
    notices: tuple[str, ...] = ()
    """What the user should know about the input, such as rows that were left out."""


class RunEntry(_Record):
    id: str
    iri: str
    stale: bool


class Grid(_Record):
    crs: str
    size: int


class Description(_Record):
    """The dataset, in its publisher's words."""

    title: str
    base: str
    description: str | None = None
    licence: str | None = None
    creators: tuple[str, ...] = ()
    language: str | None = None


class Manifest(Description):
    format: int = FORMAT
    placeweave: str
    created: datetime
    inputs_hash: str
    facts_hash: str
    """Over the parts that hold facts. A run made from other facts is stale."""
    triples: int
    """Distinct triples in the default graph."""
    entities: int
    classes: dict[str, int]
    """Instances of each class among the facts."""
    properties: dict[str, int]
    """Distinct triples of each property among the facts."""
    bounds: tuple[float, float, float, float] | None = None
    """West, south, east and north, in CRS84."""
    grid: Grid | None = None
    parts: tuple[Part, ...]
    runs: tuple[RunEntry, ...] = ()
