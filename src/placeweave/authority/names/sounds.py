"""Foreign names written in Chinese characters for their sound, such as 海明威 for Hemingway."""

import re
from functools import cache, lru_cache
from math import inf

from placeweave.authority.names import readings

SKELETON_LENGTH = 3
_CLASSES = "PFTKSLN"
_CLASS_OF = str.maketrans("bpfvwdtkgcqszjxlrmn", "PPFFFTTKKKKSSSSLLNN", "aeiouyh")
_DIGRAPH = re.compile(r"t?s?ch|[td][sz]|c(?=[eiyz])|ph|(?<=[aeo])w(?![aeiouy])|(?<=n)g\b")
_NOT_SIBILANT = {"ph": "f", "w": "", "g": ""}
_REPEATED = re.compile(r"(.)(?=\1)")

_LETTERS = re.compile(r"shch|t?sch|tch|[cstpzkg]h|t[sz]|cz|sz|ck|qu|dg|ng(?![aeiour])|[a-zA-Z]")
# These sound otherwise where they close a syllable, and are then written as capitals.
_CLOSING = re.compile(r"[lrmn](?![aiouy]|e.|g$)")
_VOWELS = frozenset("aeiouy")

# The spellings that each Mandarin sound usually stands for, and after the bar, sometimes.
_STANDS_FOR = {
    "b": "b p | v",
    "p": "p | b ph",
    "m": "m M |",
    "f": "f v ph | w",
    "d": "d t | th",
    "t": "t th | d",
    "n": "n | N ng",
    "l": "l r | L R",
    "-l": "L R |",
    "g": "g gh | k c qu ck",
    "k": "k c ck qu | ch g kh q",
    "h": "h kh | ch j g wh",
    "j": "j g k | ch c z ts dg d t ck qu gh",
    "q": "ch tch tsch cz | c k z ts tz qu g j t",
    "x": "s sh sch | h ch c kh sz z th",
    "zh": "j zh | g ch z dg",
    "ch": "ch tch tsch cz | c z",
    "sh": "sh sch shch | s ch sz",
    "r": "j r zh | g",
    "z": "z | s ts tz",
    "c": "z ts tz | c s",
    "s": "s c | z th sz",
    "y": "y j | i",
    "w": "w v | u o",
    "-n": "N M ng | n m",
    "a": "a | o u",
    "e": "e | o u a",
    "i": "i y | e j",
    "o": "o | a u",
    "u": "u | o w",
}
# Natural logs of how much likelier each event is in a transcription than by chance.
_USUAL, _OCCASIONAL = 2.0, 1.1
_USUAL_VOWEL, _OCCASIONAL_VOWEL, _OTHER_VOWEL = 1.0, 0.3, -0.8
_LOST_CONSONANT, _LOST_WEAK, _LOST_VOWEL = -3.0, -0.8, -0.8
_SILENT = dict.fromkeys(_VOWELS, _LOST_VOWEL) | dict.fromkeys(("R", "h", "w", "gh"), _LOST_WEAK)
# Syllables whose vowel is there only because Mandarin cannot end on their consonant.
_BARE = re.compile("[bpmf]u|[dtgkhl]e|(?:[szcqrx]|sh)i")
_FINAL_SOUNDS = {"ao": "ao", "ou": "o", "uo": "o", "ei": "e", "ui": "ui", "ie": "e", "ian": "ien"}


@lru_cache(maxsize=1 << 16)
def skeleton(word: str) -> str:
    """The first consonants of a word in Latin letters, in broad classes."""
    spelled = _DIGRAPH.sub(lambda found: _NOT_SIBILANT.get(found[0], "s"), word)
    return shortened(spelled.translate(_CLASS_OF))


def skeleton_of_characters(characters: str) -> str:
    return shortened("".join(map(consonants, characters[: SKELETON_LENGTH + 1])))


def shortened(classes: str) -> str:
    return _REPEATED.sub("", classes)[:SKELETON_LENGTH]


def consonants(character: str) -> str:
    """The classes of a character's consonants."""
    return _consonants(_syllable(character))


@cache
def _consonants(syllable: str) -> str:
    sounds = (sound.lstrip("-") for sound, _ in _sounds(syllable))
    return "".join({"c": "S", "q": "S", "j": "K"}.get(s) or skeleton(s) for s in sounds)


@cache
def near_skeletons(known: str) -> frozenset[str]:
    """Those that one lost, added or changed consonant would give."""
    cuts = [(known[:cut], known[cut:]) for cut in range(len(known) + 1)]
    edits = (
        (start + new + end[skip:] + last)[:SKELETON_LENGTH]
        for start, end in cuts
        for new in ("", *_CLASSES)
        for skip in (0, 1)
        for last in (("", *_CLASSES) if len(known) == SKELETON_LENGTH else ("",))
    )
    return frozenset(filter(None, edits)) - {known}


@lru_cache(maxsize=1 << 16)
def likeness(characters: str, word: str) -> float:
    """The log of how much likelier the characters are as this word's transcription than by chance.

    It is the score of the best alignment of their sounds with its letters.
    """
    spelling, (sounds, unspelled) = _spelling(word), _spoken(characters)
    # What pairing gains over leaving all unpaired, with each number of letters. It never falls.
    gains = [0.0] * (len(spelling.letters) + 1) + [inf]
    for sound, loss in sounds:
        for at, worth in spelling[sound]:
            gain = gains[at] + worth - loss
            while gains[at := at + 1] < gain:
                gains[at] = gain
    return round(gains[-2] + unspelled + spelling.unsounded, 9)


class _Spelling(dict[str, list[tuple[int, float]]]):
    """For each sound, the places in a word that may stand for it, last first, and their worth."""

    def __init__(self, word: str) -> None:
        letters, silences = _letters(word)
        self.letters = list(enumerate(zip(letters, silences, strict=True)))[::-1]
        self.unsounded = sum(silences)

    def __missing__(self, sound: str) -> list[tuple[int, float]]:
        scores = _scores(sound)
        self[sound] = places = [
            (at, scores[letter] - silence)
            for at, (letter, silence) in self.letters
            if letter in scores
        ]
        return places


_spelling = lru_cache(maxsize=1 << 12)(_Spelling)


@lru_cache(maxsize=1 << 12)
def _spoken(characters: str) -> tuple[list[tuple[str, float]], float]:
    """The sounds with the cost of each having no letter, and the sum of those."""
    sounds = [sound for character in characters for sound in _sounds(_syllable(character))]
    return sounds, sum([loss for _, loss in sounds])


def _letters(word: str) -> tuple[list[str], list[float]]:
    """A word's letters and digraphs, and the cost of leaving each unsounded."""
    single = _REPEATED.sub("", word).replace("x", "ks")
    letters = _LETTERS.findall(_CLOSING.sub(lambda found: found[0].upper(), single))
    silences = [_SILENT.get(letter, _LOST_CONSONANT) for letter in letters]
    if letters and letters[-1] in ("e", "s", "t", "d"):
        silences[-1] = 0.0 if letters[-1] == "e" else 2 * _LOST_WEAK
    return letters, silences


def _syllable(character: str) -> str:
    return readings.of_character(character)[-1 if character in "什勒" else 0]


@cache
def _sounds(syllable: str) -> tuple[tuple[str, float], ...]:
    """A syllable's sounds, and the cost of each having no letter."""
    if syllable == "er":
        return (("-l", 2 * _LOST_WEAK),)
    initial, final = readings.SYLLABLES.get(syllable, ("", ""))
    final = _FINAL_SOUNDS.get(final, final).replace("ng", "n")
    sounds = [(initial, _LOST_WEAK if initial in "yw" else _LOST_CONSONANT)] if initial else []
    vowel_loss = 0.0 if _BARE.fullmatch(syllable) else _LOST_VOWEL / len(final.rstrip("n") or "-")
    sounds += [("-n", 2 * _LOST_WEAK) if s == "n" else (s, vowel_loss) for s in final]
    return tuple(sounds)


@cache
def _scores(sound: str) -> dict[str, float]:
    usual, occasional = (part.split() for part in _STANDS_FOR[sound].split("|"))
    if sound not in "aeiou":
        return dict.fromkeys(occasional, _OCCASIONAL) | dict.fromkeys(usual, _USUAL)
    return (
        dict.fromkeys(_VOWELS, _OTHER_VOWEL)
        | dict.fromkeys(occasional, _OCCASIONAL_VOWEL)
        | dict.fromkeys(usual, _USUAL_VOWEL)
    )
