"""Scripts, and what counts as a word in each."""

import re

from placeweave.text import HAN, fold

CJK = HAN + "\u3005\u3041-\u3096\u30a1-\u30fa\u30fc\uac00-\ud7a3"
"""The characters of scripts that put no spaces between words."""

# Python's \w lacks the vowel signs of Indic and South-East Asian scripts.
LETTER = "0-9a-z\u00df-\u00f6\u00f8-\u02af\u0370-\u058f\u05d0-\u05ea\u0620-\u06d3\u0700-\u1fff"

CJK_RUN = re.compile(f"[{CJK}]+")
WORD = re.compile(f"[{LETTER}]+|&")

_CYRILLIC = "a b v g d e zh z i i k l m n o p r s t u f kh ts ch sh shch - y - e yu ya"
_GREEK = "a b g d e z e th i k l m n x o p r s s t y ph ch ps o"
_IN_LATIN = str.maketrans(
    {
        chr(ord(first) + offset): latin.strip("-")
        for first, alphabet in (("а", _CYRILLIC), ("α", _GREEK))
        for offset, latin in enumerate(alphabet.split())
    }
    | {"і": "i", "є": "ie", "ј": "j", "ґ": "g"}
)
_CYRILLIC_OR_GREEK = re.compile("[\u0370-\u04ff]")


def plain(text: str) -> str:
    """Folded, without apostrophes, and with Cyrillic and Greek in Latin letters."""
    folded = fold(text).replace("'", "")
    if folded.isascii() or not _CYRILLIC_OR_GREEK.search(folded):
        return folded
    return folded.translate(_IN_LATIN)
