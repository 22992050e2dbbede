"""What each field of a row and a record says on whether they are the same."""

from collections.abc import Iterator
from math import asin, cos, log, log1p, radians, sin, sqrt
from typing import NamedTuple

from placeweave.authority.clues import CLUES, Clues, total
from placeweave.authority.names.comparison import compare
from placeweave.authority.names.rarity import Rarity
from placeweave.authority.profiles import Profile
from placeweave.authority.results import Evidence
from placeweave.authority.years import Span

_CLOSE_YEARS, _DISTANT_YEARS = 2, 12
_CLOSE_PERIODS = 50
_EARTH_KM = 6371
# Places this far apart are as likely to be two as one.
_NEUTRAL_KM = 5.0
_SAME_SPOT_KM, _FAR_KM = 0.1, 50.0
_SHOWN_TERMS = 4
_RARE, _COMMON = 4.0, 1.0


class Finding(NamedTuple):
    """The clues in one field, and the values that gave them."""

    clues: Clues
    ours: object = ""
    theirs: object = ""


def findings(ours: Profile, theirs: Profile, rarity: Rarity) -> list[Finding]:
    """Empty unless the two share something of a name or an identifier: dates are not enough."""
    person = ours.is_person and theirs.is_person
    if ours.source.kind == "person" or theirs.source.kind == "person":
        person = True
    likeness = compare(ours.names(person), theirs.names(person), rarity, person=person)
    identifiers = _identifiers(ours, theirs) if ours.source.identifiers else None
    if likeness:
        found = [Finding(likeness.clues, likeness.ours, likeness.theirs)]
    elif identifiers and "same identifier" in identifiers.clues:
        found = [Finding({"unlike": 1}, ours.source.name, theirs.source.name)]
    else:
        return []
    dated = list(_dates(ours, theirs))
    others = (
        identifiers,
        *dated,
        None if dated else _period(ours, theirs),
        _place(ours, theirs),
        _coordinates(ours, theirs),
        _context(ours, theirs),
        _kind(ours, theirs),
    )
    return found + [finding for finding in others if finding]


def in_words(finding: Finding) -> Evidence:
    clues, ours, theirs = finding
    field = CLUES[next(iter(clues))].field
    remarks = [words for clue in clues if (words := CLUES[clue].words)]
    if field == "name":
        rarity = clues.get("rarity", clues.get("character rarity", _COMMON))
        remarks = remarks or ["the same"]
        remarks += ["a rare name"] * (rarity >= _RARE) + ["a common name"] * (rarity < _COMMON)
    values = " and ".join(dict.fromkeys(_shown(value) for value in (ours, theirs) if value))
    words = f"{values} ({', '.join(remarks)})" if values and remarks else values or remarks[0]
    return Evidence(field, words, round(total(clues), 2))


def _shown(value: object) -> str:
    if not isinstance(value, tuple):
        return str(value)
    return " to ".join(dict.fromkeys(str(y) if y > 0 else f"{1 - y} BC" for y in value))


def _identifiers(ours: Profile, theirs: Profile) -> Finding | None:
    mine, others = ours.source.identifiers, theirs.source.identifiers
    if shared := [identifier for identifier in mine if identifier in others]:
        return Finding({"same identifier": 1}, ", ".join(shared))
    for one in mine:
        for other in others:
            if one.partition(":")[0] == other.partition(":")[0]:
                return Finding({"other identifier": 1}, one, other)
    return None


def _gap(one: Span, other: Span) -> int:
    """The years between two spans. It is below zero by the years that they share."""
    return max(one[0], other[0]) - min(one[1], other[1])


def _dates(ours: Profile, theirs: Profile) -> Iterator[Finding]:
    for position, event in enumerate(("birth", "death")):
        one, other = ours.life[position], theirs.life[position]
        if not (one and other):
            continue
        gap = _gap(one, other)
        width = max(one[1] - one[0], other[1] - other[0])
        if gap <= 0 and width <= 1:
            yield Finding({f"same {event}": 1}, one, other)
        elif gap <= _CLOSE_YEARS:
            if width <= _DISTANT_YEARS:
                yield Finding({f"close {event}": 1}, one, other)
        elif ours.trusted[position] and theirs.trusted[position]:
            how = "other" if gap <= _DISTANT_YEARS else "distant"
            yield Finding({f"{how} {event}": 1}, one, other)


def _period(ours: Profile, theirs: Profile) -> Finding | None:
    if not (ours.lifetime or ours.periods) or not (theirs.lifetime or theirs.periods):
        return None
    mine, others = _spans(ours), _spans(theirs)
    shown = (", ".join(side.periods) or side.lifetime for side in (ours, theirs))
    if mine and others:
        gap, one, other = min((_gap(a, b), a, b) for a in mine for b in others)
        # One dynasty ends in the year in which the next begins.
        touching = gap > -5 and min(one[1] - one[0], other[1] - other[0]) > 100
        how = "same" if gap <= 0 and not touching else "close" if gap <= _CLOSE_PERIODS else "other"
        return Finding({f"{how} period": 1}, *(one, other))
    if not (ours.periods and theirs.periods):
        return None
    how = "other" if ours.periods.keys().isdisjoint(theirs.periods) else "same"
    return Finding({f"{how} period": 1}, *shown)


def _spans(profile: Profile) -> list[Span]:
    """A lifetime says more than a dynasty does."""
    if profile.lifetime:
        return [profile.lifetime]
    return [span for spans in profile.periods.values() for span in spans]


def _place(ours: Profile, theirs: Profile) -> Finding | None:
    if not (ours.places and theirs.places and ours.place_terms and theirs.place_terms):
        return None
    clue = "other place" if ours.place_terms.isdisjoint(theirs.place_terms) else "same place"
    return Finding({clue: 1}, ", ".join(ours.places), ", ".join(theirs.places))


def _context(ours: Profile, theirs: Profile) -> Finding | None:
    if not ours.terms:
        return None
    shared = (ours.terms & (theirs.terms | theirs.name_terms)) - ours.name_terms
    shared -= ours.place_terms & theirs.place_terms
    shared.difference_update(ours.periods)
    if not shared:
        return None
    mentioned = ", ".join(sorted(shared)[:_SHOWN_TERMS])
    return Finding({"context": log1p(min(len(shared), 6))}, f"both mention {mentioned}")


def _coordinates(ours: Profile, theirs: Profile) -> Finding | None:
    if not (ours.source.point and theirs.source.point):
        return None
    x1, y1, x2, y2 = map(radians, (*ours.source.point, *theirs.source.point))
    haversine = sin((y2 - y1) / 2) ** 2 + cos(y1) * cos(y2) * sin((x2 - x1) / 2) ** 2
    km = 2 * _EARTH_KM * asin(min(1.0, sqrt(haversine)))
    clues = {"nearness": log(_NEUTRAL_KM / max(km, _SAME_SPOT_KM))}
    return Finding(clues | {"far away": 1} if km > _FAR_KM else clues, f"{km:,.1f} km apart")


def _kind(ours: Profile, theirs: Profile) -> Finding | None:
    kinds = ours.source.kind, theirs.source.kind
    # Authorities disagree on whether a church or a town is a body or a place.
    if all(kinds) and kinds.count("person") == 1:
        return Finding({"other kind": 1}, *kinds)
    return None
