"""The names of one sheet or project beside their matches, and the decisions taken on them."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from placeweave.authority import decisions, editions, sssom
from placeweave.authority.formats import open_file
from placeweave.authority.index import Index
from placeweave.authority.links import Link, Verdict, iri_of
from placeweave.authority.matching import match, weigh
from placeweave.authority.records import Authority, Query, Record
from placeweave.authority.results import Candidate, Match
from placeweave.authority.services import open_service
from placeweave.errors import InputError, listing
from placeweave.progress import log
from placeweave.text import counted
from placeweave.workflows.link.rows import Rows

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


def open_authority(authority: str | Path, links: Iterable[Link] = ()) -> Authority:
    """A file, which is indexed the first time, or else a service by its name or address.

    A new edition of a file goes by the name that `links` have for it.
    """
    if not Path(authority).exists() and (service := open_service(str(authority))):
        return service
    index = open_file(Path(authority))
    if (name := editions.known_as(index, links)) != index.name:
        log.info("%s is taken for an edition of %s, whose name its links keep.", index.name, name)
        index.name = name
    return index


@dataclass
class Worklist:
    title: str
    subjects: Sequence[Subject]
    authority: Authority
    file: Path
    """Where decisions are written."""
    rows: Rows | None = None
    """If the subjects are a sheet's."""
    base: str = ""
    """If they are a project's."""
    suggested: dict[str, Match] = field(init=False)
    """By subject, what the matcher says."""
    decided: dict[str, list[Link]] = field(init=False)
    unplaced: list[tuple[Link, str]] = field(init=False, default_factory=list)
    """The decisions that no longer apply and want taking again, each with the reason."""
    lapsed: list[tuple[Link, str]] = field(init=False, default_factory=list)
    """Those whose record has left the authority, or has become someone else's."""
    _undoable: list[dict[str, list[Link]]] = field(init=False, default_factory=list)

    def __post_init__(self) -> None:
        self._place(sssom.read(self.file, self.base))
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
            cells=self.rows.fingerprint(subject.iri, subject.query.name) if self.rows else "",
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
        with sssom.editing(self.file, "Reviewers' decisions", self.base) as links:
            links[:] = [link for link in links if _identity(link) not in replaced]
            links.extend(link for standing in changed.values() for link in standing)
        self.decided |= changed
        return before

    def _place(self, links: list[Link]) -> None:
        """Give each decision on this authority to its subject."""
        present = {subject.iri for subject in self.subjects}
        decided, lost = defaultdict(list), []
        for link in filter(self._concerns_authority, links):
            iri = link.subject if link.subject in present else self.rows and self.rows.heir(link)
            if change := self._change(link):
                self.lapsed.append((link, change))
                if iri and link.verdict == "accept":
                    lost.append((link, change))
            elif iri:
                decided[iri].append(link)
            elif self.rows:
                lost.append((link, "its row has changed or gone"))
        self.decided = dict(decided)
        self.unplaced = [(link, reason) for link, reason in lost if self._is_missed(link)]

    def _is_missed(self, link: Link) -> bool:
        """Not if it was taken on another sheet of the folder, or has been taken again."""
        if self.rows is None:
            return all(it.verdict == "split" for it in self.decided.get(link.subject, ()))
        if namesakes := self.rows.named(link.subject_label):
            return not namesakes.keys() <= self.decided.keys()
        return self.rows.is_origin_of(link)

    def _concerns_authority(self, link: Link) -> bool:
        """A decision on a record also holds in any other file that has that very record."""
        if link.verdict == "split" or link.authority == self.authority.name:
            return True
        if not (link.target and isinstance(self.authority, Index)):
            return not link.authority
        record = self.authority.get(link.target_id)
        return record is not None and (not link.authority or record.name == link.target_label)

    def _change(self, link: Link) -> str:
        is_checked = link.verdict in ("accept", "reject") and link.authority
        if is_checked and isinstance(self.authority, Index):
            return editions.change(link, self.authority)
        return ""

    def warn_of_unplaced(self) -> None:
        if not self.unplaced:
            return
        log.warning(
            "%s cannot be placed in %s, so the matcher's result is used:\n%s\n"
            "Decide again with placeweave review, or delete what is outdated from %s.",
            counted(len(self.unplaced), "decision"),
            self.title,
            listing(f'  "{link.subject_label}": {reason}.' for link, reason in self.unplaced),
            self.file,
        )


def _identity(link: Link) -> tuple[str, ...]:
    return link.subject, link.authority, link.verdict, link.target
