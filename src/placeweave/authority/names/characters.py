"""Comparing two names in Chinese characters."""

from collections.abc import Sequence

from rapidfuzz.distance import Levenshtein

from placeweave.authority.clues import Clues
from placeweave.authority.names import lexicon, readings
from placeweave.authority.names.headings import Name
from placeweave.authority.names.rarity import Rarity


def compare_persons(ours: Name, theirs: Name, rarity: Rarity) -> Clues | None:
    """What two personal names have in common, or None if that is too little."""
    one, other = "".join(ours.words), "".join(theirs.words)
    if set(one).isdisjoint(other):
        return None
    if one == other or (len(ours.words) > 1 and sorted(ours.words) == sorted(theirs.words)):
        clues = _shared(one, rarity)
    elif len(other) < 2:
        return None
    elif other.endswith(one) and (len(one) > 1 or ours.title):
        # A monk's name is put after that of his temple, and a given name after the family's.
        clues = _shared(one, rarity, "ending")
    elif (found := _compare_loosely(one, other, rarity)) is None:
        return None
    else:
        clues = found
    if ours.title != theirs.title:
        # 釋 is part of a monk's name, where 法師 and 先生 are only a courtesy.
        clues["title" if ours.title.startswith(lexicon.HAN_TITLES_BEFORE) else "honorific"] = 1
    return clues


def compare_bodies(ours: Name, theirs: Name, rarity: Rarity) -> Clues | None:
    """The same for organisations and places, in whose names every character counts."""
    one, other = ours.words[0], theirs.words[0]
    if one != other:
        return _compare_loosely(one, other, rarity)
    if ours.title == theirs.title:
        return _shared(one, rarity)
    # A city and the county around it often share a name.
    levels = {ours.title, theirs.title}.issubset(lexicon.HAN_LEVELS)
    return _shared(one, rarity, "character differs" if levels else "suffix")


def compare_joined(ours: Name, theirs: Sequence[Name], rarity: Rarity) -> Clues | None:
    """A name put together from a record's names, such as 蘇東坡 from 蘇軾 and 東坡."""
    one = "".join(ours.words)
    if len(one) < 3 or not theirs:
        return None
    names = ["".join(name.words) for name in theirs]
    surname = _surname(names[0])
    for cut in range(1, len(one)):
        start, end = one[:cut], one[cut:]
        if len(end) > 1 and end in names and (start == surname or (cut > 1 and start in names)):
            return _shared(one, rarity, "courtesy")
        if cut > 1 and start in names and any(name.endswith(end) for name in names):
            return _shared(one, rarity, "joined")
    return None


def with_surname(names: Sequence[Name]) -> list[Name]:
    """Each courtesy or art name after the family name, as it is romanised: Su Dongpo."""
    cores = [(name, "".join(name.words)) for name in names if name.cjk]
    return [
        name._replace(words=(_surname(cores[0][1]) + core,))
        for name, core in cores[1:]
        if len(core) == 2
    ]


def _surname(name: str) -> str:
    return name[: 2 if name.startswith(lexicon.DOUBLE_SURNAMES) else 1]


def _compare_loosely(one: str, other: str, rarity: Rarity) -> Clues | None:
    if len(one) < 2 or len(other) < 2:
        return None
    if one in other:
        return _shared(one, rarity, "part")
    if other in one:
        return _shared(other, rarity, "longer")
    tail = other[-len(one) :]
    if len(tail) == len(one):
        differing = [pair for pair in zip(one, tail, strict=True) if pair[0] != pair[1]]
        if 2 * len(differing) <= len(one) and all(_sound_alike(*pair) for pair in differing):
            clues = _shared(min(one, tail, key=rarity.of), rarity, "homophone")
            return clues if tail == other else clues | {"ending": 1}
    longest = max(len(one), len(other))
    if longest > 2 and (edits := Levenshtein.distance(one, other)) <= longest // 3:
        shared = "".join(character for character in one if character in other)
        return _shared(shared, rarity) | {"character differs": edits}
    return None


def _sound_alike(one: str, other: str) -> bool:
    return readings.of_character(one)[0] == readings.of_character(other)[0]


def _shared(characters: str, rarity: Rarity, *differences: str) -> Clues:
    clues = {"characters": 1, "character rarity": rarity.against_chance(rarity.of(characters))}
    return clues | dict.fromkeys(differences, 1)
