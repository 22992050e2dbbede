"""The likest pair among all the names of a row and of a record."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from placeweave.authority.clues import Clues, total
from placeweave.authority.names import across, alphabetic, characters
from placeweave.authority.names.headings import Name
from placeweave.authority.names.rarity import Rarity

_NO_DIFFERENCE = {"letters", "rarity", "characters", "character rarity", "variant", "other name"}


class Likeness(NamedTuple):
    ours: str
    theirs: str
    clues: Clues


def compare(
    ours: Sequence[Name], theirs: Sequence[Name], rarity: Rarity, *, person: bool
) -> Likeness | None:
    """Only the best pair counts, so an alias in another script never lowers a score."""
    found = [likeness for one in ours for likeness in _likenesses(one, theirs, rarity, person)]
    return max(found, key=lambda likeness: total(likeness.clues), default=None)


def _likenesses(
    one: Name, theirs: Sequence[Name], rarity: Rarity, person: bool
) -> Iterator[Likeness]:
    """With each of the record's names, up to the first that is the very same."""
    scripts = {name.cjk for name in theirs}
    for other in theirs:
        if one.aside and other.aside:
            continue
        if one.cjk == other.cjk:
            clues = _in_one_script(one, other, rarity, person)
        else:
            clues = _across_scripts(one, other, rarity, transcribed=one.cjk not in scripts)
        if clues:
            if other.text != theirs[0].text and one.cjk == theirs[0].cjk:
                clues["other name" if one.cjk else "variant"] = 1
            if one.title and any(name.title == one.title for name in theirs):
                clues.pop("title", None)
                clues.pop("honorific", None)
            if one.aside or other.aside:
                clues["aside"] = 1
            yield Likeness(one.text, other.text, clues)
            if one.words == other.words and clues.keys() <= _NO_DIFFERENCE:
                return
    if person and not one.cjk and True in scripts:
        for other in characters.with_surname(theirs):
            if clues := across.compare_readings(one, other, rarity):
                yield Likeness(one.text, other.text, clues | {"courtesy": 1})
    if person and one.cjk and len(theirs) > 1:
        alike = [name for name in theirs if name.cjk]
        if clues := characters.compare_joined(one, alike, rarity):
            yield Likeness(one.text, alike[0].text, clues)


def _across_scripts(one: Name, other: Name, rarity: Rarity, *, transcribed: bool) -> Clues | None:
    """Likeness in sound is the last resort, for records with no name in the row's script."""
    in_characters, in_letters = (one, other) if one.cjk else (other, one)
    clues = across.compare_readings(in_letters, in_characters, rarity)
    if clues is None and transcribed:
        return across.compare_sounds(in_characters, in_letters, rarity)
    return clues


def _in_one_script(one: Name, other: Name, rarity: Rarity, person: bool) -> Clues | None:
    script = characters if one.cjk else alphabetic
    compare_names = script.compare_persons if person else script.compare_bodies
    clues: Clues | None = compare_names(one, other, rarity)
    if one.cjk or one.words == other.words:
        return clues
    return across.compare_readings(one, other, rarity) or clues
