"""People's decisions, laid over what the matcher suggests."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import combinations

from placeweave.authority.links import Link
from placeweave.authority.matching import ABSENT
from placeweave.authority.records import Record
from placeweave.authority.results import Candidate, Evidence, Match, Status

EXCLUSIVE = ("accept", "unsure", "none")
_DONE = {
    "accept": "accepted {}",
    "reject": "rejected {}",
    "unsure": "is unsure",
    "none": "found no match",
    "split": "gave a work to a namesake",
}


def add(standing: Iterable[Link], new: Link) -> list[Link]:
    """One subject's decisions on one authority, once a new one has replaced any it contradicts.

    Rejections and splits add up. Of `accept`, `unsure` and `none`, only the last one stands.
    """
    return [*(old for old in standing if not _displaces(new, old)), new]


def current(decisions: Iterable[Link]) -> list[Link]:
    """One subject's decisions on one authority, less those that their own reviewer changed.

    Files that were merged, or written by two reviews at once, can hold both.
    """
    by_reviewer: dict[str, list[Link]] = {}
    for link in sorted(decisions, key=lambda link: link.time):
        by_reviewer[link.reviewer] = add(by_reviewer.get(link.reviewer, ()), link)
    return [link for links in by_reviewer.values() for link in links]


def dispute(decisions: Iterable[Link]) -> str:
    """How two reviewers disagree, if they do. Neither decision counts then."""
    for one, other in combinations(current(decisions), 2):
        if _displaces(one, other) and (one.verdict, one.target) != (other.verdict, other.target):
            return f"reviewers disagree: {_told(one)}, but {_told(other)}"
    return ""


def overlay(match: Match, decisions: Sequence[Link]) -> Match:
    """The match as it stands after its subject's decisions."""
    if not decisions:
        return match
    if note := dispute(decisions):
        offered = {candidate.record.id for candidate in match.candidates}
        chosen = {link.target_id: link for link in decisions if link.verdict == "accept"}
        more = (
            replace(_recalled(it), probability=0.0)
            for id, it in chosen.items()
            if id not in offered
        )
        return Match(match.query, "review", (*match.candidates, *more), note)
    decisions = current(decisions)
    rejected = {link.target_id for link in decisions if link.verdict == "reject"}
    candidates = tuple(c for c in match.candidates if c.record.id not in rejected)
    if candidates[:1] != match.candidates[:1]:
        # The next best is never accepted for want of a rival: that is for the reviewer to say.
        is_open = sum(candidate.probability for candidate in candidates) > 1 - ABSENT
        match = replace(
            match, status="review" if is_open else "absent", note="a match was rejected"
        )
    match = replace(match, candidates=candidates)

    for link in decisions:
        if link.verdict == "accept":
            others = (c for c in candidates if c.record.id != link.target_id)
            best = next((c for c in candidates if c.record.id == link.target_id), _recalled(link))
            best_first = (replace(best, probability=1.0), *others)
            match = Match(match.query, "accepted", best_first, f"accepted by {link.reviewer}")
        elif link.verdict == "none":
            match = Match(match.query, "absent", candidates, _told(link))
        elif link.verdict == "unsure" and match.status != "error":
            status: Status = "review" if candidates else "absent"
            match = Match(match.query, status, candidates, _told(link))
    return match


def _displaces(one: Link, other: Link) -> bool:
    if one.verdict in EXCLUSIVE and other.verdict in EXCLUSIVE:
        return True
    return bool(one.target) and one.target == other.target


def _told(link: Link) -> str:
    return f"{link.reviewer} {_DONE[link.verdict].format(link.target_id)}"


def _recalled(link: Link) -> Candidate:
    """A record that the reviewer found, and that the matcher does not offer."""
    evidence = (Evidence("earlier", link.evidence, 0.0),) if link.evidence else ()
    return Candidate(Record(id=link.target_id, name=link.target_label), 1.0, evidence)
