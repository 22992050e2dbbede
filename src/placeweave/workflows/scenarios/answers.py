"""What every scenario gives back."""

from collections.abc import Iterable
from dataclasses import dataclass


@dataclass(frozen=True)
class Entry:
    label: str
    score: float
    why: str
    iri: str
    city_share: float | None = None
    """In a profile, the group's share in the whole city."""


@dataclass(frozen=True)
class Section:
    name: str
    title: str
    measure: str
    """What the entries' scores are."""
    entries: list[Entry]


@dataclass(frozen=True, kw_only=True)
class Answer:
    scenario: str
    title: str
    question: dict[str, str | int | list[str] | None]
    """The arguments, with names resolved to IRIs."""
    subjects: list[str]
    """The entities that were asked about."""
    focus: list[str]
    """The regions from which the scenario set out."""
    run: str
    stale: bool
    steps: list[str]
    """How the answer was reached, and what it rests on."""
    sections: list[Section]


def some(names: Iterable[str], most: int = 3) -> str:
    """`A, B, C and 2 more`."""
    listed = list(dict.fromkeys(names))
    if len(listed) > most:
        listed[most:] = [f"{len(listed) - most:,} more"]
    return " and ".join(filter(None, [", ".join(listed[:-1]), *listed[-1:]]))
