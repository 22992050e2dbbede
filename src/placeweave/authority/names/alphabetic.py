"""Comparing two names in letters, word by word."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise

from rapidfuzz.distance import OSA

from placeweave.authority.clues import Clues
from placeweave.authority.names import kin, lexicon, readings
from placeweave.authority.names.headings import Name
from placeweave.authority.names.rarity import INITIAL, Rarity

Pair = tuple[int, int, str]
"""The positions of two words that go together, and the clue that says how. Empty if equal."""

# Spellings that languages and romanisations use for one sound.
_RESPELLINGS = (
    *(("ae", "a"), ("oe", "o"), ("ue", "u"), ("ou", "u"), ("ph", "f"), ("ff", "v"), ("w", "v")),
    *(("tsch", "ch"), ("tch", "ch"), ("sch", "sh"), ("kh", "h"), ("ck", "k"), ("ks", "x")),
    *(("y", "i"), ("j", "i"), ("ii", "i"), ("c", "k"), ("z", "s"), ("mak", "mk")),
)
_WIFE = ("mrs", "mme", "madame", "frau")


def compare_persons(ours: Name, theirs: Name, rarity: Rarity) -> Clues | None:
    """What two personal names have in common, or None if that is not a single word."""
    if ours.words == theirs.words:
        numbered = 2 * INITIAL if ours.generation and ours.generation == theirs.generation else 0
        clues = _shared(numbered + sum(_information(word, rarity) for word in ours.words), rarity)
        clues |= kin.signs(ours.text, theirs.text, ())
    elif (found := _compare_words(ours, theirs, rarity)) is None:
        return None
    else:
        clues = found
    if ours.generation != theirs.generation:
        clues["other generation" if ours.generation and theirs.generation else "generation"] = 1
    if (ours.title in _WIFE) != (theirs.title in _WIFE):
        clues["spouse"] = 1
    return clues


def compare_bodies(ours: Name, theirs: Name, rarity: Rarity) -> Clues | None:
    """The same for organisations and places, in whose names every word counts."""
    one, other = _joined(ours.words, theirs.words), _joined(theirs.words, ours.words)
    if _is_acronym(one, other) or _is_acronym(other, one):
        return _shared(INITIAL * max(len(one), len(other)), rarity) | {"acronym": 1}
    pairs = [pair for pair in _pairs(one, other, True) if pair[2] in ("", "spelling")]
    if not pairs:
        return None
    clues = _paired(one, other, pairs, rarity)
    left = len(one) - len(pairs), len(other) - len(pairs)
    amounts = {
        "word spelling": clues.pop("spelling", 0),
        "word differs": min(left),
        "extra word": max(left) - min(left),
        "word order": _crossed(pairs),
    }
    return clues | {clue: amount for clue, amount in amounts.items() if amount}


def _compare_words(ours: Name, theirs: Name, rarity: Rarity) -> Clues | None:
    one, other = _joined(ours.words, theirs.words), _joined(theirs.words, ours.words)
    # In a romanised Chinese name, one other letter makes another person.
    chinese = bool(readings.of_name(ours) and readings.of_name(theirs))
    pairs = _pairs(one, other, not chinese)
    whole = [pair for pair in pairs if pair[2] != "initial" and _is_word(one[pair[0]], one)]
    if not whole:
        return None
    ours_family, theirs_family = _family(ours, one), _family(theirs, other)
    anchors = [(i, j) for i, j, _ in whole if i in ours_family or j in theirs_family]
    # An initial stands for a given name, or for a family name beside one that is written out.
    pairs = [
        (i, j, how)
        for i, j, how in pairs
        if how != "initial" or not (i in ours_family or j in theirs_family) or len(whole) > 1
    ]
    # A middle initial alone does not make "John A. Hall" like "Augustus Hall".
    if len(whole) == len(anchors) and not _firsts_paired(pairs):
        pairs = [pair for pair in pairs if pair[2] != "initial"]
    clues = _paired(one, other, pairs, rarity)
    ours_left = _Unpaired(one, ours_family, {pair[0] for pair in pairs})
    theirs_left = _Unpaired(other, theirs_family, {pair[1] for pair in pairs})
    clues |= _leftovers(ours_left, theirs_left, anchored=bool(anchors))
    # Mueller is Müller, but Hernández is not a slip for Fernández.
    if any(_respelled(one[i]) != _respelled(other[j]) for i, j in anchors):
        clues["family spelling"] = 1
    named = [pair for pair in pairs if one[pair[0]] not in lexicon.PARTICLES]
    if _crossed(named):
        sure = ours.family and theirs.family and not set(ours.words[-1:]) & set(other[-1:])
        clues["given differs" if sure else "reordered"] = 1
        if not (sure or _rotated(pairs)):
            clues["shuffled"] = 1
    if clues.keys().isdisjoint(("family differs", "given differs")):
        unequal = ((one[i], other[j]) for i, j, how in pairs if how)
        clues |= kin.signs(ours.text, theirs.text, unequal)
    return clues


class _Unpaired:
    """The words of a name that found no partner, by the part that they play."""

    def __init__(self, words: Sequence[str], family: range, paired: set[int]) -> None:
        left = [i for i in range(len(words)) if i not in paired]
        named = [i for i in left if len(words[i]) == 1 or _is_word(words[i], words)]
        self.particles = len(left) - len(named)
        self.family = sum(i in family for i in named)
        self.first = 0 in named and 0 not in family
        self.initial = words[0][0]
        self.middle = len(named) - self.family - self.first
        self.no_given = not any(i not in family for i in paired)


def _leftovers(ours: _Unpaired, theirs: _Unpaired, *, anchored: bool) -> Clues:
    amounts: Clues = {"particle": bool(ours.particles or theirs.particles)}
    if not anchored or (ours.family and theirs.family):
        amounts["family differs"] = 1
    else:
        amounts["second surname"] = bool(ours.family or theirs.family)
    if ours.first and theirs.first:
        amounts["given differs"] = 1
        amounts["same initial"] = ours.initial == theirs.initial
    elif (ours.first and theirs.no_given) or (theirs.first and ours.no_given):
        amounts["one word"] = 1
    else:
        amounts["first name"] = ours.first or theirs.first
    if ours.middle and theirs.middle:
        amounts["middle differs"] = 1
    else:
        amounts["middle name"] = (ours.middle + theirs.middle) ** 0.5
    return {clue: amount for clue, amount in amounts.items() if amount}


def _family(name: Name, words: Sequence[str]) -> range:
    """The positions of the family name, which without a comma is taken to be the last word."""
    letters, start = len("".join(name.words[-(name.family or 1) :])), len(words)
    while letters > 0:
        start -= 1
        letters -= len(words[start])
    return range(start, len(words))


def _is_word(word: str, words: Sequence[str]) -> bool:
    # Du, Le and Van are family names too.
    return len(word) > 1 and (word not in lexicon.PARTICLES or len(words) < 3)


def _joined(words: tuple[str, ...], others: tuple[str, ...]) -> tuple[str, ...]:
    """The words, with neighbours run together where the other name has them so."""
    if len(words) > len(others) and "".join(words) == "".join(others):
        return others
    for position, (word, following) in enumerate(pairwise(words)):
        if word + following in others:
            return _joined((*words[:position], word + following, *words[position + 2 :]), others)
    return words


def _pairs(one: Sequence[str], other: Sequence[str], loosely: bool) -> list[Pair]:
    """Each word with its likest partner, and on a tie with the one in the nearest place."""
    options = sorted(
        (likeness[0], abs(i - j), i, j, likeness[1])
        for i, word in enumerate(one)
        for j, partner in enumerate(other)
        if (likeness := _likeness(word, partner)) and (loosely or likeness[1] in ("", "initial"))
    )
    pairs: list[Pair] = []
    ours, theirs = set(), set()
    for _, _, i, j, how in options:
        if i not in ours and j not in theirs:
            ours.add(i)
            theirs.add(j)
            pairs.append((i, j, how))
    return pairs


@lru_cache(maxsize=1 << 17)
def _likeness(word: str, other: str) -> tuple[int, str] | None:
    """How far apart two words are, and the clue for that, or None if they are different words."""
    short, long = (word, other) if len(word) < len(other) else (other, word)
    if len(short) == 1:
        return (4 + (short != long), "initial") if short == long[0] else None
    if short == long:
        return 0, ""
    edits = OSA.distance(short, long)
    if not short.isalpha() or (edits == 1 and _other_sex(short, long)):
        return None
    if edits <= (len(long) > 4) + (len(long) > 8):
        return 1, "spelling"
    if (short, long) in lexicon.SAME_GIVEN_NAME or (len(short) > 2 and long.startswith(short)):
        return 3, "short form"
    if edits <= min(4, len(short) - 1) and OSA.distance(_respelled(short), _respelled(long)) <= (
        len(short) > 5
    ):
        return 2, "spelling"
    return None


def _other_sex(one: str, other: str) -> bool:
    """Paul and Paula, Mario and Maria."""
    stems = {word[:-1] if word[-1] in "ao" else word for word in (one, other)}
    return len(stems) == 1 and "a" in (one[-1], other[-1]) and bool(lexicon.COMMON & {one, other})


@lru_cache(maxsize=1 << 16)
def _respelled(word: str) -> str:
    for spelling, sound in _RESPELLINGS:
        word = word.replace(spelling, sound)
    return word


def _paired(one: Sequence[str], other: Sequence[str], pairs: list[Pair], rarity: Rarity) -> Clues:
    information = 0.0
    clues: Clues = {}
    for i, j, how in pairs:
        if not how:
            information += _information(one[i], rarity)
            continue
        information += INITIAL if how == "initial" else min(rarity[one[i]], rarity[other[j]])
        if one[i] != other[j]:
            clues[how] = clues.get(how, 0) + 1
    return _shared(information, rarity) | clues


def _information(word: str, rarity: Rarity) -> float:
    return INITIAL if len(word) == 1 else rarity[word]


def _shared(information: float, rarity: Rarity) -> Clues:
    return {"letters": 1, "rarity": rarity.against_chance(information)}


def _firsts_paired(pairs: list[Pair]) -> bool:
    return any(i == 0 for i, _, _ in pairs) and any(j == 0 for _, j, _ in pairs)


def _crossed(pairs: list[Pair]) -> bool:
    return any(one[1] > following[1] for one, following in pairwise(sorted(pairs)))


def _rotated(pairs: list[Pair]) -> bool:
    """Whether moving the first words of one name to its end gives the other's order."""
    order = [j for _, j, _ in sorted(pairs)]
    return sum(one > following for one, following in pairwise([*order, order[0]])) == 1


def _is_acronym(short: Sequence[str], long: Sequence[str]) -> bool:
    return len(short) == 1 and len(long) > 2 and short[0] == "".join(word[0] for word in long)
