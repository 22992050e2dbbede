"""What a person or the matcher concluded about one name and one record."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Literal
from urllib.parse import quote

from placeweave.authority import identifiers
from placeweave.authority.records import Record

Verdict = Literal["accept", "reject", "unsure", "none", "split"]
"""`none`: the authority lacks the subject. `split`: the target is a work of a namesake's."""

UNNAMED = "urn:placeweave:record:"
"""How the target begins where an authority gives its record no IRI."""


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="seconds")


@dataclass(frozen=True, kw_only=True)
class Link:
    subject: str
    subject_label: str
    verdict: Verdict
    target: str = ""
    """The record's IRI."""
    target_id: str = ""
    """Its id as the authority spells it."""
    target_label: str = ""
    authority: str = ""
    authority_version: str = ""
    probability: float | None = None
    evidence: str = ""
    reviewer: str = ""
    """Empty for the matcher."""
    time: str = field(default_factory=now)
    cells: str = ""
    """For a row of a sheet, the fingerprint by which it is known once the sheet changes."""
    extras: Mapping[str, str] = field(default_factory=dict, compare=False)
    """Columns that someone else added to the file."""


def iri_of(record: Record) -> str:
    """A record's own IRI. No IRI is made up for an authority that has none."""
    if record.id.startswith(("http://", "https://")):
        return quote(record.id, safe=":/?#[]@!$&'()*+,;=%") if " " in record.id else record.id
    own = (known for known in record.identifiers if known.partition(":")[2] == record.id)
    known = identifiers.recognise(record.id) or next(own, None)
    return identifiers.iri(known) if known else UNNAMED + quote(record.id, safe="")
