"""Authority links in a build: namesakes are split, spellings merged, and the links published."""

from collections import defaultdict
from collections.abc import Iterator
from urllib.parse import quote

import polars as pl
from rapidfuzz.fuzz import token_sort_ratio

from placeweave import files
from placeweave.authority.links import UNNAMED, Link
from placeweave.errors import listing, suggestion
from placeweave.progress import log
from placeweave.text import counted
from placeweave.triples import term
from placeweave.vocabulary import PW, SEMAPV, is_iri
from placeweave.workflows.build import keys, persons
from placeweave.workflows.build.context import Build, Fragment


def unlinked(build: Build) -> pl.DataFrame:
    """What the sources say of persons and groups, so that a link is never its own evidence."""
    agents = _kept_apart(build, _read(build))
    return persons.about(build.facts, agents)


def add(build: Build) -> None:
    links = _read(build)
    present = {agent[1:-1] for agent in _kept_apart(build, links)}
    standing = _standing(links)
    if lost := [
        link
        for link in standing
        if link.subject.startswith(build.settings.base) and link.subject not in present
    ]:
        log.warning(
            "Left out %s of persons that no source names now, such as %s.",
            counted(len(lost), "link"),
            lost[0].subject,
        )
    accepted = [link for link in standing if link.subject in present]
    if not accepted:
        return
    names = sorted({link.authority for link in accepted})
    for name in sorted(build.settings.link.iris.keys() - {link.authority for link in links}):
        log.warning('[link] iris: no link is to "%s". %s', name, suggestion(name, names))
    kept = _merges(accepted, links)
    persons.merge(build, {term(old): term(new) for old, new in kept.items()})
    inputs = [[repr(link) for link in accepted], kept, build.settings.link.iris]
    build.add_mapped("links", inputs, lambda: _fragments(build, accepted, kept))


def _read(build: Build) -> list[Link]:
    if not (found := sorted(build.project.links.glob("*.sssom.tsv"))):
        return []
    from placeweave.authority import sssom

    return [link for file in found for link in sssom.read(file, build.settings.base)]


def _kept_apart(build: Build, links: list[Link]) -> pl.Series:
    """The persons and groups, once namesakes are split."""
    persons.split(build, [link for link in links if link.verdict == "split"])
    return build.facts.instances(PW.Person, PW.Group)


def _standing(links: list[Link]) -> list[Link]:
    """The accepted links. The matcher's count only where no reviewer has said otherwise."""
    if not links:
        return []
    from placeweave.authority import decisions

    def record(link: Link) -> tuple[str, ...]:
        return link.subject, link.authority, link.target, link.target_label

    automatic = [link for link in links if not link.reviewer]
    lapsed = {record(link) for link in automatic if link.verdict == "reject" and link.authority}
    reviewed = defaultdict(list)
    for link in links:
        if link.reviewer and record(link) not in lapsed:
            # Links that name no authority may be to several.
            reviewed[link.subject, link.authority or link.target].append(link)

    standing, disputes, settled, judged = [], [], set(), set()
    for taken in map(decisions.current, reviewed.values()):
        settled |= {(it.subject, it.authority) for it in taken if it.verdict in decisions.EXCLUSIVE}
        judged |= {(link.subject, link.target) for link in taken}
        if dispute := decisions.dispute(taken):
            disputes.append(f'  "{taken[0].subject_label}": {dispute}.')
        else:
            standing += [link for link in taken if link.verdict == "accept"][-1:]
    if disputes:
        log.warning("Left unlinked until placeweave review settles it:\n%s", listing(disputes))
    return standing + [
        link
        for link in automatic
        if link.verdict == "accept"
        and (link.subject, link.authority) not in settled
        and (link.subject, link.target) not in judged
    ]


def _merges(accepted: list[Link], links: list[Link]) -> dict[str, str]:
    """For each subject that shares a record with another, the IRI that they keep.

    It is the one that was linked first, so a spelling that is linked later never displaces it.
    Among those linked together, one with an id (a deeper IRI) comes first, and then the name
    most like the heading.
    """
    groups = {link.subject: {link.subject} for link in accepted}
    first_of: dict[tuple[str, str], str] = {}
    for link in accepted:
        record = link.target, link.authority if link.target.startswith(UNNAMED) else ""
        union = groups[first_of.setdefault(record, link.subject)] | groups[link.subject]
        groups |= dict.fromkeys(union, union)

    pairs = {(link.subject, link.target) for link in accepted}
    ranks = defaultdict(list)
    for link in links:
        if link.verdict == "accept" and (link.subject, link.target) in pairs:
            depth = link.subject.count("/")
            likeness = token_sort_ratio(link.subject_label, link.target_label.replace(",", ""))
            ranks[link.subject].append((link.time, -depth, -likeness, link.subject))
    kept = {subject: min(group, key=lambda s: min(ranks[s])) for subject, group in groups.items()}
    return {old: new for old, new in kept.items() if old != new}


def _fragments(build: Build, accepted: list[Link], kept: dict[str, str]) -> Iterator[Fragment]:
    names = pl.Series([link.authority or "authority" for link in accepted])
    rows = [
        {
            "iri": build.iri(
                f"link/{files.digest(link.subject, link.authority, link.target)[:16]}"
            ),
            "subject": kept.get(link.subject, link.subject),
            "spelling": link.subject_label,
            "heading": link.target_label,
            "title": f"{link.subject_label} = {link.target_label or link.target_id}",
            "justification": SEMAPV.ManualMappingCuration
            if link.reviewer
            else SEMAPV.CompositeMatching,
            "probability": link.probability,
            "evidence": link.evidence,
            "version": link.authority_version,
            "date": link.time[:10],
            "linkset": build.iri(f"linkset/{key}"),
            "authority": name,
            "id": link.target_id,
            **_target(build, link, key),
        }
        for link, name, key in zip(accepted, names, keys.of_name(names), strict=True)
    ]
    frame = pl.DataFrame(rows, infer_schema_length=None).with_columns(
        pl.col(pl.String).replace("", None)
    )
    size = pl.struct("subject", "target").n_unique().over("linkset")
    yield Fragment(frame.with_columns(size=size), "link")
    if kept:
        yield Fragment(pl.DataFrame({"old": kept.keys(), "new": kept.values()}), "merge")


def _target(build: Build, link: Link, authority: str) -> dict[str, str]:
    """The record's own IRI, or else a stand-in that says which record is meant."""
    if not link.target.startswith(UNNAMED) and is_iri(link.target):
        return {"target": link.target, "stand-in": ""}
    key = quote(link.target_id, safe=":")
    if pattern := build.settings.link.iris.get(link.authority):
        return {"target": pattern.replace("{id}", key), "stand-in": ""}
    return dict.fromkeys(("target", "stand-in"), build.iri(f"authority/{authority}/{key}"))
