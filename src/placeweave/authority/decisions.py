"""People's decisions, laid over what the matcher suggests."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from placeweave.authority.links import Link
from placeweave.authority.matching import ABSENT
from placeweave.authority.records import Record
from placeweave.authority.results import Candidate, Evidence, Match


def add(standing: Iterable[Link], new: Link) -> list[Link]:
    """One subject's decisions on one authority, once a new one has replaced any it contradicts.

    Rejections and splits add up. Of `accept`, `unsure` and `none`, only the last one stands.
    """
    exclusive = ("accept", "unsure", "none")

    def survives(old: Link) -> bool:
        if old.verdict in exclusive and new.verdict in exclusive:
            return False
        return old.target != new.target or not new.target

    return [*filter(survives, standing), new]


def overlay(match: Match, decisions: Sequence[Link]) -> Match:
    """The match as it stands after its subject's decisions."""
    if not decisions:
        return match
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
            chosen = next((c for c in candidates if c.record.id == link.target_id), _recalled(link))
            best_first = (replace(chosen, probability=1.0), *others)
            match = Match(match.query, "accepted", best_first, f"accepted by {link.reviewer}")
        elif link.verdict == "none":
            match = Match(match.query, "absent", candidates, f"{link.reviewer} found no match")
        elif link.verdict == "unsure" and match.status != "error":
            note = f"{link.reviewer} is unsure"
            match = Match(match.query, "review" if candidates else "absent", candidates, note)
    return match


def _recalled(link: Link) -> Candidate:
    """A record that the reviewer found, and that the matcher does not offer."""
    evidence = (Evidence("earlier", link.evidence, 0.0),) if link.evidence else ()
    return Candidate(Record(id=link.target_id, name=link.target_label), 1.0, evidence)
