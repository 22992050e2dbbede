"""Linking a project's persons and groups to an authority."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from placeweave.authority import sssom
from placeweave.authority.links import Link, now
from placeweave.authority.records import Query, Record
from placeweave.authority.results import Match
from placeweave.authority.services import open_service
from placeweave.errors import InputError
from placeweave.progress import log
from placeweave.project import Project
from placeweave.vocabulary import DCTERMS, PW
from placeweave.workflows.build.stages import read_agents
from placeweave.workflows.link import graph, history
from placeweave.workflows.link.worklist import DECISIONS, Subject, Worklist, open_authority

AUTOMATIC = "automatic.sssom.tsv"


def link_project(folder: str | Path = ".", authority: str | Path | None = None) -> dict[str, Match]:
    """Match the graph's persons and groups, and give each one's result by its IRI.

    The accepted links go to `links/automatic.sssom.tsv`, and the next build publishes them.
    Decisions in `links/decisions.sssom.tsv` overrule the matcher.
    """
    worklist = _linked(Project.open(folder), authority, resuming=False)
    return {subject.iri: worklist.match(subject) for subject in worklist.subjects}


@contextmanager
def reviewing_project(folder: Path, authority: str | None = None) -> Iterator[Worklist]:
    worklist = _linked(Project.open(folder), authority, resuming=True)
    yield worklist
    if worklist.can_undo:
        log.info("To publish the decisions, run: placeweave build")


def _linked(project: Project, given: str | Path | None, *, resuming: bool) -> Worklist:
    """The worklist, with the matcher's links saved: what a review shows is what a build uses."""
    worklist = _worklist(project, _chosen(project, given, resuming=resuming))
    if given or (project.settings.link.authority and not resuming):
        history.remember(project.folder, {"authority": given and history.located(given)})
    worklist.warn_of_unplaced()
    with sssom.editing(project.links / AUTOMATIC, "The matcher's links", worklist.base) as links:
        name = worklist.authority.name
        earlier = {it.subject: it for it in links if (it.authority, it.verdict) == (name, "accept")}
        links[:] = [link for link in links if link.authority != name]
        links.extend([*_accepted(worklist, earlier), *_lapsed(worklist)])
    return worklist


def _accepted(worklist: Worklist, earlier: dict[str, Link]) -> Iterator[Link]:
    """An outage leaves a link as it was, and a link that is found again keeps its time."""
    time = now()
    for subject in worklist.subjects:
        match, old = worklist.suggested[subject.iri], earlier.get(subject.iri)
        if match.status == "error" and old:
            yield old
        elif match.status == "accepted" and match.best:
            link = worklist.link(subject, "accept", match.best)
            link = replace(link, probability=int(match.best.probability * 10_000) / 10_000)
            yield replace(link, time=old.time if old and old.target == link.target else time)


def _lapsed(worklist: Worklist) -> Iterator[Link]:
    """A build never opens the authority, so it learns here which decisions no longer apply."""
    for link, change in worklist.lapsed:
        yield replace(link, verdict="reject", reviewer="", evidence=change, extras={})


def _chosen(project: Project, given: str | Path | None, *, resuming: bool) -> str | Path:
    """The authority that is given, or else the project's. A review resumes the last `link`."""
    last, named = history.recall(project.folder).get("authority"), project.settings.link.authority
    if given or (last and (resuming or not named)):
        return given or str(last)
    if not named:
        raise InputError("Name an authority with --authority, or under [link] in the project file.")
    file = project.authority_path(named)
    return named if not file.exists() and open_service(named) else file


def _worklist(project: Project, authority: str | Path) -> Worklist:
    settings = project.settings
    files = (project.links / name for name in (AUTOMATIC, DECISIONS))
    opened = open_authority(authority, [link for file in files for link in sssom.read(file)])
    facts = read_agents(project)
    works = graph.works(facts)
    subjects = [
        Subject(record.id, _query(record), _facts(record), works[record.id])
        for record in graph.described(facts, [PW.Person, PW.Group])
    ]
    if not subjects:
        raise InputError("The project has no persons or groups to link.")
    worklist = Worklist(
        settings.title, subjects, opened, project.links / DECISIONS, base=settings.base
    )
    _doubt_namesakes(worklist, {term[1:-1] for term in facts.pairs(DCTERMS.identifier)["s"]})
    return worklist


def _doubt_namesakes(worklist: Worklist, with_ids: set[str]) -> None:
    """Persons that one source keeps apart by their ids are merged only by a reviewer."""
    claims = defaultdict(list)
    for iri, match in worklist.suggested.items():
        if iri in with_ids and match.status == "accepted" and match.best:
            claims[iri.rpartition("/")[0], match.best.record.id].append(iri)
    for rivals in claims.values():
        for iri in rivals if len(rivals) > 1 else ():
            note = "another person of the same source matches this record too"
            worklist.suggested[iri] = replace(worklist.suggested[iri], status="review", note=note)


def _query(record: Record) -> Query:
    return Query(**{name: getattr(record, name) for name in Query.__slots__})


def _facts(record: Record) -> list[tuple[str, str]]:
    facts = {
        "Other names": "; ".join(record.variants),
        "Born" if record.kind == "person" else "Founded": record.birth,
        "Died": record.death,
        "Active": record.active,
        "From": "; ".join(record.places),
        "About": record.context,
    }
    return [(heading, text) for heading, text in facts.items() if text]
