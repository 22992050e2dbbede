"""What each field of a row and a record says on whether they are the same."""

from collections.abc import Iterator
from math import asin, cos, hypot, log, log1p, radians, sin, sqrt
from typing import NamedTuple

from placeweave.authority import years
from placeweave.authority.clues import CLUES, Clues, total
from placeweave.authority.names.comparison import compare
from placeweave.authority.names.rarity import Rarity
from placeweave.authority.profiles import Profile
from placeweave.authority.results import Evidence
from placeweave.authority.years import OpenSpan, Span

_CLOSE_YEARS, _DISTANT_YEARS = 2, 12
_CLOSE_PERIODS = 50
# A building may be finished, or a sculpture cast, this long after its maker's death.
_POSTHUMOUS_YEARS = 25
_CHILDHOOD = 8
_OVERLAP = 0.25
_EARTH_KM = 6371
# Places this far apart are as likely to be two as one.
_NEUTRAL_KM = 5.0
_SAME_SPOT_KM, _FAR_KM = 0.1, 50.0
_SHOWN_TERMS = 4
_SAME_TEXT = 3.0
# Log odds from which no other field brings a candidate back.
_HOPELESS = -9.0
_RARE, _COMMON = 4.0, 1.0


class Finding(NamedTuple):
    """The clues in one field, and the values that gave them."""

    clues: Clues
    ours: str | OpenSpan = ""
    theirs: str | OpenSpan = ""


def findings(ours: Profile, theirs: Profile, rarity: Rarity) -> list[Finding]:
    """Empty if the two have nothing in common that is worth weighing."""
    kinds = (ours.source.kind, theirs.source.kind)
    person = "person" in kinds or (ours.is_person and theirs.is_person)
    likeness = compare(ours.names(person), theirs.names(person), rarity, person=person)
    identifiers = _identifiers(ours, theirs) if ours.source.identifiers else None
    if likeness:
        found = [Finding(likeness.clues, likeness.ours, likeness.theirs)]
    elif identifiers and "same identifier" in identifiers.clues:
        found = [Finding({"unlike": 1}, ours.source.name, theirs.source.name)]
    elif _only_years_compare(ours, theirs, person):
        clues = {"other script": 1, "sound": rarity.against_chance(0)}
        found = [Finding(clues, ours.source.name, theirs.source.name)]
    else:
        return []
    dated = list(_dates(ours, theirs))
    if not identifiers and sum(total(finding.clues) for finding in found + dated) < _HOPELESS:
        return found + dated
    others = (
        identifiers,
        *dated,
        *(() if dated else _periods(ours, theirs)),
        _place(ours, theirs) if person else _whereabouts(ours, theirs),
        _coordinates(ours, theirs),
        *_context(ours, theirs),
        _kind(ours, theirs),
    )
    return found + [finding for finding in others if finding]


def _only_years_compare(ours: Profile, theirs: Profile, person: bool) -> bool:
    """A name such as 丸山誠治 cannot be sounded out, but both its years are worth a look."""
    if not (ours.source.birth and ours.source.death):
        return False
    scripts = [{name.cjk for name in side.names(person)} for side in (ours, theirs)]
    return all(scripts) and scripts[0].isdisjoint(scripts[1]) and ours.life[:2] == theirs.life[:2]


def in_words(finding: Finding) -> Evidence:
    clues, ours, theirs = finding
    field = CLUES[next(iter(clues))].field
    remarks = [words for clue in clues if (words := CLUES[clue].words)]
    if field == "name":
        rarity = clues.get("rarity", clues.get("character rarity", _COMMON))
        remarks = remarks or ["the same"]
        remarks += ["a rare name"] * (rarity >= _RARE) + ["a common name"] * (rarity < _COMMON)
    values = (
        _shown(ours) if ours == theirs or not theirs else f"{_shown(ours)} and {_shown(theirs)}"
    )
    words = (
        f"{values} ({', '.join(remarks)})" if values and remarks else values or ", ".join(remarks)
    )
    return Evidence(field, words, round(total(clues), 2))


def _shown(value: str | OpenSpan) -> str:
    if isinstance(value, str):
        return value
    first, last = map(_year, value)
    if not (first and last):
        return f"from {first}" if first else f"until {last}"
    return first if first == last else f"{first} to {last}"


def _year(year: int | None) -> str:
    if year is None:
        return ""
    return str(year) if year > 0 else f"{1 - year} BC"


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
        if not (one := ours.life[position]) or not (other := theirs.life[position]):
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


def _periods(ours: Profile, theirs: Profile) -> Iterator[Finding]:
    """When the two lived, by their named periods and, if either has any, by their years."""
    if not (ours.lifetime or ours.periods):
        return
    mine, others = ours.period_years, theirs.period_years
    if ours.periods and theirs.periods:
        if not ours.periods.keys().isdisjoint(theirs.periods):
            how = "same"
        else:
            how = _overlap(mine, others) if mine and others else "other"
        yield Finding({f"{how} period": 1}, ", ".join(ours.periods), ", ".join(theirs.periods))
    if theirs.lifetime or (ours.lifetime and not ours.periods):
        mine = [ours.lifetime] if ours.lifetime and len(ours.periods) < 2 else mine
        others = [theirs.lifetime] if theirs.lifetime else others
        if mine and others:
            shown = (
                side.known_years if spans[0] == side.lifetime else spans[0]
                for side, spans in ((ours, mine), (theirs, others))
            )
            clues: Clues = {f"{_overlap(mine, others)} years": 1}
            yield Finding(clues | _outside_life(ours, theirs), *shown)


def _outside_life(ours: Profile, theirs: Profile) -> Clues:
    """However rare the name, nobody works as an infant, or for long after death."""
    active, published = years.span(ours.source.active), years.span(ours.source.published)
    if not (theirs.is_person and (work := active or published)):
        return {}
    (birth, death, _), (sure_of_birth, sure_of_death) = theirs.stated, theirs.trusted
    unborn = birth and sure_of_birth and work[1] < birth[0] + _CHILDHOOD
    dead = active and death and sure_of_death and active[0] > death[1] + _POSTHUMOUS_YEARS
    return {"outside life": 1} if unborn or dead else {}


def _overlap(mine: list[Span], others: list[Span]) -> str:
    pairs = [(one, other) for one in mine for other in others]
    # Each dynasty shares a few years with the next.
    if any(-_gap(a, b) >= _OVERLAP * min(a[1] - a[0], b[1] - b[0]) for a, b in pairs):
        return "same"
    if min(_gap(*pair) for pair in pairs) <= _CLOSE_PERIODS:
        return "close"
    # A work may be printed or translated long after its author's death, but not before the birth.
    return "earlier" if any(other < one for one, other in pairs) else "later"


def _place(ours: Profile, theirs: Profile) -> Finding | None:
    if not (ours.place_terms and theirs.place_terms):
        return None
    clue = "other place" if ours.place_terms.isdisjoint(theirs.place_terms) else "same place"
    return Finding({clue: 1}, ", ".join(ours.source.places), ", ".join(theirs.source.places))


def _whereabouts(ours: Profile, theirs: Profile) -> Finding | None:
    """Many places and bodies share a name, so a qualifier on the row's has to be borne out."""
    mine, others = ours.whereabouts, theirs.whereabouts
    shown = (", ".join(side.source.places + side.body.qualifiers) for side in (ours, theirs))
    # Two qualifiers may share no more than "County".
    borne_out = mine <= others or others <= mine if ours.body.qualifiers else mine & others
    if mine and others and borne_out:
        return Finding({"within": 1}, *shown)
    located = ours.source.point and theirs.source.point
    if mine and (others or ours.body.qualifiers) and not located:
        return Finding({"elsewhere": 1}, *shown)
    return None


def _context(ours: Profile, theirs: Profile) -> Iterator[Finding]:
    if not (terms := ours.telling_terms):
        return
    if named := theirs.in_names(terms):
        yield Finding({"mention": 1}, f"mentions {_listed(named)}, of the record's names")
    if shared := (terms & theirs.terms) - named - (ours.place_terms & theirs.place_terms):
        # Two long texts share some words by chance.
        cosine = len(shared) / sqrt(len(ours.terms) * len(theirs.terms))
        amount = min(log1p(len(shared)), _SAME_TEXT * cosine)
        yield Finding({"context": amount}, f"both mention {_listed(shared)}")


def _listed(terms: frozenset[str]) -> str:
    return ", ".join(sorted(terms)[:_SHOWN_TERMS])


def _coordinates(ours: Profile, theirs: Profile) -> Finding | None:
    if not (ours.source.point and theirs.source.point):
        return None
    x1, y1, x2, y2 = map(radians, (*ours.source.point, *theirs.source.point))
    haversine = sin((y2 - y1) / 2) ** 2 + cos(y1) * cos(y2) * sin((x2 - x1) / 2) ** 2
    km = 2 * _EARTH_KM * asin(min(1.0, sqrt(haversine)))
    # Two points of one river or province may lie far apart, which says nothing against it.
    gap = max(km - ours.source.radius - theirs.source.radius, min(km, _NEUTRAL_KM))
    # The last metres count for little, but the nearer of two namesakes comes first.
    clues = {"nearness": log(hypot(_NEUTRAL_KM, _SAME_SPOT_KM) / hypot(gap, _SAME_SPOT_KM))}
    apart = f"{km:,.1f} km apart" if km >= 1 else f"{1000 * km:.0f} m apart"
    return Finding(clues | {"far away": 1} if gap > _FAR_KM else clues, apart)


def _kind(ours: Profile, theirs: Profile) -> Finding | None:
    one, other = ours.source.kind, theirs.source.kind
    # Authorities disagree on whether a church or a town is a body or a place.
    if one and other and (one == "person") != (other == "person"):
        return Finding({"other kind": 1}, one, other)
    return None
