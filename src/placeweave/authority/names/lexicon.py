"""The word lists of `lexicon.toml`."""

import tomllib
from importlib.resources import files

_LISTS = tomllib.loads((files(__package__) / "lexicon.toml").read_text("utf-8"))


def _words(table: str, name: str) -> frozenset[str]:
    return frozenset(_LISTS[table][name].split())


def _longest_first(name: str) -> tuple[str, ...]:
    return tuple(sorted(_words("chinese", name), key=lambda word: (-len(word), word)))


TITLES = _words("words", "titles")
RANKS = _words("words", "ranks")
PARTICLES = _words("words", "particles")
RELATIONS = _words("words", "relations")
LINEAGE = _words("words", "lineage")
CORPORATE = _words("words", "corporate")
UNIMPORTANT = _words("words", "unimportant")
EMPTY = _words("words", "empty")
COMMON = _words("words", "common") | _words("chinese", "common")
COMMONEST = _words("words", "commonest") | _words("chinese", "commonest")

HAN_TITLES_BEFORE = _longest_first("titles-before")
HAN_TITLES_AFTER = _longest_first("titles-after")
HAN_CORPORATE = _longest_first("corporate")
HAN_UNIMPORTANT = _longest_first("unimportant")
HAN_LEVELS = _longest_first("levels")
COUNTRIES = _longest_first("countries")
DOUBLE_SURNAMES = _longest_first("double-surnames")

READINGS: dict[str, str] = _LISTS["readings"]
GENERATIONS: dict[str, str] = _LISTS["generations"]
ABBREVIATIONS: dict[str, str] = _LISTS["abbreviations"]

SAME_GIVEN_NAME = frozenset(
    (one, other)
    for forms in map(str.split, _LISTS["given"]["forms"].splitlines())
    for one in forms
    for other in forms
)
