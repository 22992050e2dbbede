"""Mandarin readings: of characters, and of names in pinyin or Wade-Giles."""

import json
import re
from functools import cache, lru_cache
from importlib.metadata import distribution
from itertools import islice, product
from pathlib import Path

from placeweave.authority.names import lexicon
from placeweave.authority.names.headings import Name
from placeweave.text import fold

_MAX_SYLLABLES = 5
_MAX_READINGS = 32

# The finals that follow each group of initials in pinyin, with ü written as u.
_FINALS = {
    "b p m": "a ai an ang ao ei en eng i ian iao ie in ing iu o ou u",
    "f": "a an ang ei en eng o ou u",
    "d t": "a ai an ang ao e eng i ian iao ie ing iu ong ou u uan ui un uo",
    "n l": "a ai an ang ao e ei eng i ian iang iao ie in ing iu ong ou u uan ue un uo",
    "g k h": "a ai an ang ao e ei en eng ong ou u ua uai uan uang ui un uo",
    "j q x": "i ia ian iang iao ie in ing iong iu u uan ue un",
    "zh ch sh": "a ai an ang ao e en eng i ong ou u ua uai uan uang ui un uo",
    "r": "an ang ao e en eng i ong ou u uan ui un uo",
    "z c s": "a ai an ang ao e en eng i ong ou u uan ui un uo",
    "y": "a an ang ao e i in ing ong ou u uan ue un",
    "w": "a ai an ang ei en eng o u",
    "-": "a ai an ang ao e en er ou",
}
SYLLABLES = {
    initial.strip("-") + final: (initial.strip("-"), final)
    for initials, finals in _FINALS.items()
    for initial in initials.split()
    for final in finals.split()
}
"""Each pinyin syllable's initial and final."""

_INITIAL_PAIRS = "b:p p:p' d:t t:t' g:k k:k' j:ch q:ch' x:hs zh:ch ch:ch' r:j z:ts c:ts'"
_WADE_GILES_INITIALS = dict(pair.split(":") for pair in _INITIAL_PAIRS.split())
_WADE_GILES_FINALS = {"ian": "ien", "ie": "ieh", "ong": "ung", "iong": "iung", "ue": "ueh"}
_WADE_GILES_IRREGULAR = {
    "zi": "tzu",
    "ci": "tz'u",
    "si": "ssu szu",
    "zhi": "chih",
    "chi": "ch'ih",
    "shi": "shih",
    "ri": "jih",
    "er": "erh",
    "yi": "i yi",
    "yan": "yen",
    "ye": "yeh",
    "you": "yu",
    "ge": "ko ke",
    "ke": "k'o k'e",
    "he": "ho",
    "e": "o",
    "gui": "kuei",
    "kui": "k'uei",
}
_SPELLED_WORD = re.compile(r"[a-z']+")


def _wade_giles(syllable: str) -> list[str]:
    if irregular := _WADE_GILES_IRREGULAR.get(syllable):
        return irregular.split()
    initial, final = SYLLABLES[syllable]
    if final == "uo" and initial not in ("g", "k", "h", "sh"):
        final = "o"
    return [_WADE_GILES_INITIALS.get(initial, initial) + _WADE_GILES_FINALS.get(final, final)]


@cache
def _from_wade_giles() -> dict[str, list[str]]:
    """The pinyin behind each spelling. Writers often leave its apostrophe out."""
    syllables: dict[str, list[str]] = {}
    for syllable in SYLLABLES:
        for spelling in _wade_giles(syllable):
            for written in {spelling, spelling.replace("'", "")}:
                syllables.setdefault(written, []).append(syllable)
    return syllables


@cache
def _pinyin() -> dict[str, str]:
    """pypinyin's table of characters. Importing the package would load all its phrases too."""
    file = distribution("pypinyin").locate_file("pypinyin/pinyin_dict.json")
    table: dict[str, str] = json.loads(Path(str(file)).read_bytes())
    return table


@cache
def of_character(character: str) -> tuple[str, ...]:
    """The usual reading, then any other that it has in names. Without one, the character."""
    usual = fold(_pinyin().get(str(ord(character)), character).partition(",")[0])
    return tuple(dict.fromkeys([usual, lexicon.READINGS.get(character, usual)]))


@lru_cache(maxsize=1 << 16)
def of_name(name: Name) -> frozenset[tuple[str, ...]]:
    """The syllables that the name may stand for, family name first. Empty if it is not Chinese."""
    if name.cjk:
        return frozenset(islice(product(*map(of_character, "".join(name.words))), _MAX_READINGS))
    known = _from_wade_giles()
    if len(name.words) > _MAX_SYLLABLES or not all(w in known or _syllables(w) for w in name.words):
        return frozenset()
    in_pinyin = [_syllables(word) for word in name.words]
    spellings = [[[syllables] for syllables in in_pinyin]] if all(in_pinyin) else []
    if all(word in known for word in name.words):
        written = {w.replace("'", ""): w for w in _SPELLED_WORD.findall(fold(name.text))}
        choices = (known.get(written.get(word, word), known[word]) for word in name.words)
        spellings.append([[(syllable,) for syllable in choice] for choice in choices])
    # Without a comma, the family name may stand first or last.
    turns = {name.family} if name.family else {0, 1}
    readings = (
        sum(words[len(words) - turn :] + words[: len(words) - turn], ())
        for spelling in spellings
        for words in islice(product(*spelling), _MAX_READINGS)
        for turn in turns
    )
    return frozenset(reading for reading in readings if 1 < len(reading) <= _MAX_SYLLABLES)


def in_wade_giles(reading: tuple[str, ...]) -> list[str]:
    """The syllables as Wade-Giles has them, without apostrophes."""
    return [_wade_giles(s)[0].replace("'", "") if s in SYLLABLES else s for s in reading]


@lru_cache(maxsize=1 << 16)
def _syllables(word: str) -> tuple[str, ...]:
    """A word's fewest pinyin syllables, up to three, or none."""
    # Passports and keyboards have Lyu and Lv for Lü.
    word = "lu" if word in ("lv", "lyu") else word
    if word in SYLLABLES:
        return (word,)
    if word[-1] not in "aeiougnr":
        return ()
    splits = (
        (word[:cut], *rest)
        for cut in range(min(6, len(word) - 1), 0, -1)
        if word[:cut] in SYLLABLES and 0 < len(rest := _syllables(word[cut:])) < 3
    )
    return min(splits, key=len, default=())
