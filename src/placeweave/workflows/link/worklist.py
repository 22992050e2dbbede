"""The names of one sheet or project beside their matches, and the decisions taken on them."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from placeweave.authority import decisions, sssom
from placeweave.authority.formats import open_file
from placeweave.authority.links import Link, Verdict, iri_of
from placeweave.authority.matching import match, weigh
from placeweave.authority.records import Authority, Query, Record
from placeweave.authority.results import Candidate, Match
from placeweave.authority.services import open_service
from placeweave.authority.services.service import Service
from placeweave.errors import InputError
from placeweave.files import digest

DECISIONS = "decisions.sssom.tsv"


@dataclass(frozen=True)
class Subject:
    """A row of a sheet, or a person in a graph."""

    iri: str
    query: Query
    facts: Sequence[tuple[str, str]] = ()
    """What to show a reviewer: a heading and a text."""
    works: Sequence[tuple[str, str]] = ()
    """The IRI and name of each thing that a person in a graph is known for."""
    cells: frozenset[str] = frozenset()
    """A row's cells, each with its header."""

    @property
    def marks(self) -> frozenset[str]:
        """Hashes of the cells, so that a file of decisions does not give the sheet away."""
        return frozenset(digest(cell)[:8] for cell in self.cells)


def open_authority(authority: str | Path) -> Authority:
    """A file, which is indexed the first time, or else a service by its name or address."""
    if not Path(authority).exists() and (service := open_service(str(authority))):
        return service
    return open_file(Path(authority))


@dataclass
class Worklist:
    title: str
    subjects: Sequence[Subject]
    authority: Authority
    file: Path
    """Where decisions are written."""
    suggested: dict[str, Match] = field(init=False)
    """By subject, what the matcher says."""
    decided: dict[str, list[Link]] = field(init=False)
    _undoable: list[dict[str, list[Link]]] = field(init=False, default_factory=list)

    def __post_init__(self) -> None:
        self.decided = self._by_subject(sssom.read(self.file))
        matches = match([subject.query for subject in self.subjects], self.authority)
        self.suggested = {s.iri: found for s, found in zip(self.subjects, matches, strict=True)}

    def match(self, subject: Subject) -> Match:
        return decisions.overlay(self.suggested[subject.iri], self.decided.get(subject.iri, ()))

    def matches(self) -> list[Match]:
        return [self.match(subject) for subject in self.subjects]

    def link(self, subject: Subject, verdict: Verdict, candidate: Candidate | None = None) -> Link:
        link = Link(
            subject=subject.iri,
            subject_label=subject.query.name,
            verdict=verdict,
            authority=self.authority.name,
            authority_version=self.authority.version,
            cells=".".join(sorted(subject.marks)),
        )
        if candidate is None:
            return link
        record = candidate.record
        return replace(
            link,
            target=iri_of(record),
            target_id=record.id,
            target_label=record.name,
            evidence=candidate.explanation,
        )

    def candidate(self, subject: Subject, record_id: str) -> Candidate:
        """One of the matcher's candidates, or any other record with its evidence."""
        for known in self.suggested[subject.iri].candidates:
            if known.record.id == record_id:
                return known
        if (record := self.authority.get(record_id)) is None:
            raise InputError(f'{self.authority.name} has no record "{record_id}".')
        return self.weighed(subject, [record])[0]

    def weighed(self, subject: Subject, records: Sequence[Record]) -> Sequence[Candidate]:
        return weigh(subject.query, records, self.authority).candidates

    def decide(self, links: Iterable[Link]) -> None:
        """Record decisions, as one step to undo."""
        changed: dict[str, list[Link]] = {}
        for link in links:
            changed[link.subject] = decisions.add(self.decided.get(link.subject, ()), link)
        self._undoable.append(self._write(changed))

    def withdraw(self, subject: Subject) -> None:
        self._undoable.append(self._write({subject.iri: []}))

    @property
    def can_undo(self) -> bool:
        return bool(self._undoable)

    def undo(self) -> str | None:
        """Take the last step back, and give a subject that it concerned."""
        return next(iter(self._write(self._undoable.pop())), None) if self._undoable else None

    def _write(self, changed: dict[str, list[Link]]) -> dict[str, list[Link]]:
        """Replace some subjects' decisions, and give what they were."""
        before = {iri: self.decided.get(iri, []) for iri in changed}
        replaced = {_identity(link) for links in before.values() for link in links}
        with sssom.editing(self.file, "Reviewers' decisions") as links:
            links[:] = [link for link in links if _identity(link) not in replaced]
            links.extend(link for standing in changed.values() for link in standing)
        self.decided |= changed
        return before

    def _by_subject(self, links: list[Link]) -> dict[str, list[Link]]:
        present = {subject.iri for subject in self.subjects}
        namesakes = defaultdict(list)
        for subject in self.subjects:
            namesakes[subject.query.name].append(subject)
        found = defaultdict(list)
        for link in filter(self._concerns_authority, links):
            if link.subject in present:
                found[link.subject].append(link)
            elif cells := frozenset(filter(None, link.cells.split("."))):
                # The row may have gained or lost a column since.
                rows = namesakes[link.subject_label]
                if len(same := {s.iri for s in rows if cells <= s.marks or s.marks <= cells}) == 1:
                    found[same.pop()].append(link)
        return dict(found)

    def _concerns_authority(self, link: Link) -> bool:
        """A file may come back under a new name, and another file under the old one."""
        has_its_name = link.authority in (self.authority.name, "")
        if isinstance(self.authority, Service) or link.verdict in ("none", "unsure", "split"):
            return has_its_name or link.verdict == "split"
        record = self.authority.get(link.target_id)
        return record is not None and (has_its_name or record.name == link.target_label)


def _identity(link: Link) -> tuple[str, ...]:
    return link.subject, link.authority, link.verdict, link.target
