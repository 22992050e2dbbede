"""A regular expression for the spellings of a name, since SPARQL has no way to fold text."""

import re
from collections import defaultdict
from functools import cache
from itertools import chain

from placeweave.text import fold, has_han

MAX_CHARACTERS = 200

_ALPHABETS = (
    range(0xC0, 0x2C0),
    range(0x370, 0x530),
    range(0x620, 0x6D4),
    range(0x1E00, 0x1F00),
    range(0x2010, 0x201A),
)
# Accents that stand apart, vowel points, and the ayn and ligature halves of romanisations.
_MARKS = "[\u02bb\u02bf\u0300-\u036f\u0591-\u05c2\u064b-\u065f\ufe20-\ufe21]*"
_HAN = (range(0x3400, 0xA000),)
_SPECIAL = re.compile(r"[\\|.?*+(){}\[\]^$-]")
_UNITS = re.compile("ae|oe|ss|th|.", re.DOTALL)


def pattern(text: str) -> str:
    """Matches the text, and what folds as it does, within the `LCASE` of a name.

    The flag `i` would not do: with it, Virtuoso finds nothing but ASCII.
    """
    if len(text) > MAX_CHARACTERS:
        raise ValueError(text)
    folded = fold(text)
    others = _spellings(with_han=has_han(folded))

    def spelled(unit: str) -> str:
        if len(unit) > 1:
            return f"({spelled(unit[0])}{spelled(unit[1])}|[{others[unit]}])"
        alike = f"[{_escaped(unit)}{others[unit]}]" if unit in others else _escaped(unit)
        return alike + _MARKS * (unit.isalpha() and not has_han(unit))

    exact = [] if folded == text.lower() else [_escaped(text.lower())]
    return "|".join(filter(None, [*exact, "".join(map(spelled, _UNITS.findall(folded)))]))


def _escaped(text: str) -> str:
    return _SPECIAL.sub(r"\\\g<0>", text)


@cache
def _spellings(*, with_han: bool) -> dict[str, str]:
    """The lower-case characters that fold to each text."""
    found: dict[str, str] = defaultdict(str)
    for character in map(chr, chain(*_ALPHABETS, *(_HAN if with_han else ()))):
        if character == character.lower() and (folded := fold(character)) != character:
            found[folded] += character
    return dict(found)
