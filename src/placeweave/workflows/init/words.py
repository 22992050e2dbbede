"""What a header or a file's name says, in English, Chinese or pinyin."""

import re
import tomllib
from collections.abc import Iterable
from functools import cache
from importlib.resources import files

from placeweave.text import HAN, fold, has_han

_WORD = re.compile(rf"[{HAN}]+|[0-9]+|[^\W\d_{HAN}]+")
_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})")
# Shorter pinyin, such as "lu" or "hao", turns up inside English words.
_SHORTEST_PINYIN = 5
_PART = 100


@cache
def words(name: str) -> tuple[str, ...]:
    """`LPC_SiteName2` is lpc, site, name, 2."""
    return tuple(_WORD.findall(fold(_HUMP.sub(" ", name))))


def rank(name: str, role: str) -> int | None:
    """How well a name suits a role of `words.toml`: the lower the better, None if not at all."""
    entry = _roles()[role]
    for position, word in enumerate(entry.get("is", ())):
        if "".join(words(name)) in ("".join(words(word)), _pinyin(word)):
            return position
    if any(_holds(name, word) for word in entry.get("not", ())):
        return None
    if found := [word for word in entry.get("has", ()) if _holds(name, word)]:
        return _PART - any(words(name) == words(word) for word in found)
    return None


def is_role(name: str) -> bool:
    return name in _roles()


def says(name: str, role: str) -> bool:
    return rank(name, role) is not None


def is_whole(name: str, role: str) -> bool:
    """Whether the role's word is all of the name."""
    position = rank(name, role)
    return position is not None and position < _PART


def matching(names: Iterable[str], role: str) -> list[str]:
    """The names that suit a role, the best first."""
    ranks = {name: position for name in names if (position := rank(name, role)) is not None}
    return sorted(ranks, key=ranks.__getitem__)


def without(name: str, role: str) -> str:
    """The rest of a name: "pickup" for `pickup_longitude` without its longitude."""
    rest = [word for word in words(name) if has_han(word) or not is_whole(word, role)]
    chinese = "|".join(filter(has_han, _roles()[role]["has"]))
    return re.sub(chinese, "", " ".join(rest)).strip()


def _holds(name: str, word: str) -> bool:
    if has_han(word):
        joined = "".join(words(name))
        return word in joined or (_pinyin(word) or "\0") in joined
    return f" {word} " in f" {' '.join(words(name))} "


@cache
def _pinyin(word: str) -> str | None:
    from pypinyin import lazy_pinyin

    spelled = "".join(lazy_pinyin(word)) if has_han(word) else ""
    return spelled if len(spelled) >= _SHORTEST_PINYIN else None


@cache
def _roles() -> dict[str, dict[str, list[str]]]:
    return tomllib.loads(files(__package__).joinpath("words.toml").read_text("utf-8"))
