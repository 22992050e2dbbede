"""Signs that two like names belong to different people: to kin, a workshop or a firm."""

import re
import unicodedata
from collections.abc import Iterable
from functools import lru_cache

from placeweave.authority.clues import Clues
from placeweave.authority.names import lexicon
from placeweave.authority.names.headings import MAX_CHARACTERS
from placeweave.authority.names.scripts import WORD, plain

# Cornelia, Shchuseva, Kamenskaya, and Hungarian's Ödönné for the wife of Ödön.
_FEMININE = re.compile(r"(.{3,}?)(?:a|aya|aia|ya|ne)")
_MASCULINE_ENDINGS = ("", "o", "s", "us", "i", "y", "ii", "iy")
_VIETNAMESE = re.compile("(?i)[ơưđ\u1ea0-\u1ef9]")


def signs(ours: str, theirs: str, unequal: Iterable[tuple[str, str]]) -> Clues:
    """From two headings as written, and those of their words that are alike but not the same."""
    lone = _words(ours) ^ _words(theirs)
    found = {
        "relation": not lone.isdisjoint(lexicon.RELATIONS),
        "generation": not lone.isdisjoint(lexicon.LINEAGE),
        "feminine": any(_is_feminine(a, b) or _is_feminine(b, a) for a, b in unequal),
        "tones": not lone and _tones_differ(ours, theirs),
    }
    return {clue: 1 for clue, holds in found.items() if holds}


@lru_cache(maxsize=1 << 12)
def _words(heading: str) -> frozenset[str]:
    return frozenset(WORD.findall(plain(heading[:MAX_CHARACTERS])))


def _is_feminine(word: str, of: str) -> bool:
    stem = _FEMININE.fullmatch(word)
    return stem is not None and any(stem[1] + ending == of for ending in _MASCULINE_ENDINGS)


def _tones_differ(one: str, other: str) -> bool:
    """Where both write their marks, Thụ and Thư are two names."""
    if one.isascii() or not (_VIETNAMESE.search(one) and _VIETNAMESE.search(other)):
        return False
    return _marks(one) != _marks(other)


def _marks(text: str) -> list[str]:
    return sorted(filter(unicodedata.combining, unicodedata.normalize("NFD", text)))
