"""The keys under which records are filed, and those by which a query looks for them.

Filing does not parse names: it takes every word, so that it can run on whole columns. The query
makes up for that by asking for each order and spelling that it might be filed under.
"""

from collections.abc import Iterator
from itertools import pairwise, permutations

import polars as pl

from placeweave.authority.names import lexicon, readings, sounds
from placeweave.authority.names.headings import MAX_CHARACTERS, Name
from placeweave.authority.names.scripts import CJK, LETTER, plain
from placeweave.authority.profiles import Profile

# A key's first character says what it is. A word, a character or two neighbours have none.
ID, IDENTIFIER = "#", "@"
_START, _END = "<", ">"
_SOUND_OF_LETTERS, _SOUND_OF_CHARACTERS = "~", "^"
_START_LETTERS, _END_LETTERS = 3, 4
_MOST_WORDS = 6

Keys = dict[str, float]
"""What a hit on each key is worth, as a share of its rarity."""


def filed(records: pl.DataFrame) -> tuple[pl.DataFrame, pl.DataFrame]:
    """Each `record` with a `key` for it, and each with the `initials` of its words as bits."""
    names = pl.concat(
        [
            records.select("record", "name"),
            records.select("record", name="variants").explode("name").drop_nulls(),
        ]
    )
    lines = names["name"].str.head(MAX_CHARACTERS).str.replace_all("\n", " ", literal=True)
    texts = pl.Series(plain(lines.str.join("\n").item()).split("\n"))
    names = names.with_columns(text=texts).with_row_index("line")
    units = _split(names, f"[{LETTER}]+|[{CJK}]")
    is_character = pl.col("key").str.contains(f"[{CJK}]")
    words, characters = units.filter(~is_character), units.filter(is_character)
    long = words.filter(pl.col("key").str.len_chars() >= _START_LETTERS)
    parts = [
        records.select("record", key=ID + pl.col("id")),
        records.select("record", key="identifiers").explode("key").with_columns(_mark(IDENTIFIER)),
        units,
        _neighbours(units),
        long.with_columns(pl.col("key").str.head(_START_LETTERS)).with_columns(_mark(_START)),
        long.filter(pl.col("key").str.len_chars() > _END_LETTERS)
        .with_columns(pl.col("key").str.tail(_END_LETTERS))
        .with_columns(_mark(_END)),
        _mapped(long, lambda word: _SOUND_OF_LETTERS + sounds.skeleton(word)),
    ]
    if characters.height:
        runs = _split(names, f"[{CJK}]{{2,}}")
        parts += [
            _neighbours(_mapped(characters, lambda c: readings.of_character(c)[0])),
            _neighbours(_mapped(characters, lambda c: readings.of_character(c)[-1])),
            _mapped(runs, lambda run: _SOUND_OF_CHARACTERS + sounds.skeleton_of_characters(run)),
        ]
    first_letters = words.with_columns(pl.col("key").str.head(1))
    initials = (
        _mapped(first_letters, initial_bit)
        .group_by("record")
        .agg(initials=pl.col("key").bitwise_or())
    )
    return pl.concat([part.select("record", "key") for part in parts]).drop_nulls(), initials


def initial_bit(word: str) -> int:
    return 1 << ord(word[0]) % 31


def _mark(kind: str) -> pl.Expr:
    return (kind + pl.col("key")).alias("key")


def _split(names: pl.DataFrame, pattern: str) -> pl.DataFrame:
    found = names.select("record", "line", key=pl.col("text").str.extract_all(pattern))
    return found.explode("key").drop_nulls()


def _neighbours(units: pl.DataFrame) -> pl.DataFrame:
    same_name = pl.col("line") == pl.col("line").shift()
    return units.with_columns(key=pl.when(same_name).then(pl.col("key").shift() + pl.col("key")))


def _mapped(units: pl.DataFrame, change) -> pl.DataFrame:
    if units.is_empty():
        return units
    distinct = units["key"].unique()
    changed = pl.Series([change(key) for key in distinct.to_list()])
    return units.with_columns(pl.col("key").replace_strict(distinct, changed))


def sought(profile: Profile, *, letters: bool, characters: bool) -> Keys:
    """The keys for a query, given the scripts that the authority has names in."""
    keys = dict.fromkeys((IDENTIFIER + each for each in profile.source.identifiers), 5.0)
    for name in profile.names(profile.is_person):
        found = _in_characters(name, letters) if name.cjk else _in_letters(name, characters)
        for key, worth in found:
            if worth > keys.get(key, 0):
                keys[key] = worth
    return keys


def _in_letters(name: Name, characters: bool) -> Iterator[tuple[str, float]]:
    words = name.words[: _MOST_WORDS - 1] + name.words[_MOST_WORDS - 1 :][-1:]
    family = words[-(name.family or 1) :]
    for one, other in permutations(words, 2):
        if len(one) > 1 or len(other) > 1:
            yield one + other, 0.5
    if len(words) > 2:
        yield "".join(words), 1.0
        yield "".join(word[0] for word in words), 0.5
    for word in words:
        if len(word) < 2 or (word in lexicon.PARTICLES and len(words) > 2):
            continue
        worth = 1.0 if word in family or word != words[0] else 0.7
        yield word, worth
        if len(word) >= _START_LETTERS:
            yield _START + word[:_START_LETTERS], 0.4 * worth
            yield _END + word[-_END_LETTERS:], 0.4 * worth
            yield _SOUND_OF_LETTERS + sounds.skeleton(word), 0.4 * worth
    if spoken := readings.of_name(name):
        yield from _spoken(spoken)
    if characters:
        for word in words:
            yield from _sounded(_SOUND_OF_CHARACTERS, sounds.skeleton(word), word in family)


def _in_characters(name: Name, letters: bool) -> Iterator[tuple[str, float]]:
    whole = "".join(name.words)
    for character in whole:
        yield character, 0.4 if len(whole) > 1 else 2.0
    for one, other in pairwise(whole):
        yield one + other, 1.0
        yield readings.of_character(one)[0] + readings.of_character(other)[0], 0.6
    if letters:
        yield from _spoken(readings.of_name(name))
        for part in name.words:
            yield from _sounded(_SOUND_OF_LETTERS, sounds.skeleton_of_characters(part), True)


def _spoken(spoken: frozenset[tuple[str, ...]]) -> Iterator[tuple[str, float]]:
    for reading in spoken:
        for syllables in (reading, readings.in_wade_giles(reading)):
            family, given = syllables[0], "".join(syllables[1:])
            yield from ((one + other, 1.0) for one, other in pairwise(syllables))
            yield from ((key, 1.0) for key in (family + given, given + family))


def _sounded(kind: str, skeleton: str, family: bool) -> Iterator[tuple[str, float]]:
    worth = 1.0 if family else 0.6
    yield kind + skeleton, worth
    yield from ((kind + near, 0.4 * worth) for near in sounds.near_skeletons(skeleton))
