"""What the matcher concludes about one name."""

from dataclasses import dataclass
from typing import Literal

from placeweave.authority.records import Query, Record

Status = Literal["accepted", "review", "absent", "error"]


@dataclass(frozen=True, slots=True)
class Evidence:
    """What one field says about a candidate."""

    field: str
    """`name`, `birth`, `death`, `period`, `place`, `identifier`, `coordinates`, `context`, ..."""
    words: str
    weight: float
    """Natural log of the odds that it adds: above zero for the link, below zero against."""


@dataclass(frozen=True, slots=True)
class Candidate:
    record: Record
    probability: float
    """That this record is the one meant, and not another candidate or someone unlisted."""
    evidence: tuple[Evidence, ...]

    @property
    def explanation(self) -> str:
        return "; ".join(f"{item.field}: {item.words}" for item in self.evidence)


@dataclass(frozen=True, slots=True)
class Match:
    query: Query
    status: Status
    candidates: tuple[Candidate, ...] = ()
    """Best first. An `absent` name may still have unlikely ones."""
    note: str = ""
    """Why there is an error, or who decided."""

    @property
    def best(self) -> Candidate | None:
        """The candidate that is accepted or up for review."""
        return next(iter(self.candidates), None) if self.status in ("accepted", "review") else None
