"""The keys under which records are filed, and those by which a query looks for them.

Filing does not parse names: it takes every word, so that it can run on whole columns. The query
makes up for that by asking for each order and spelling that it might be filed under.
"""

import re
from collections.abc import Callable, Iterator
from functools import lru_cache
from itertools import pairwise, permutations
from operator import itemgetter

import polars as pl

from placeweave.authority.names import lexicon, readings, sounds
from placeweave.authority.names.headings import MAX_CHARACTERS, Name
from placeweave.authority.names.scripts import CJK, LETTER, plain
from placeweave.authority.profiles import Profile

# A key's first character says what it is. A word, a character or two neighbours have none.
ID, IDENTIFIER = "#", "@"
_START, _END, _WHOLE = "<", ">", "="
_SOUND_OF_LETTERS, _SOUND_OF_CHARACTERS = "~", "^"
_START_LETTERS, _END_LETTERS = 3, 4
_MOST_WORDS = 6
# Shares of the records, above which a search by sound in their script is worth its time.
_FEW, _MANY = 0.005, 0.2
_SILENT_LETTERS = re.compile("r(?![aeiouy])|[std]$")

FAMILY = 1.0
"""The worth of a family name. If no record has it, hits on other words alone are not enough."""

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
            runs.with_columns(_mark(_WHOLE)),
            *_heard(characters, runs.join(long, "record", "anti")),
        ]
    spelled = words.join(long, "record", "semi")
    first_letters = spelled.with_columns(pl.col("key").str.head(1))
    initials = (
        _mapped(first_letters, initial_bit, pl.Int32)
        .group_by("record")
        .agg(initials=pl.col("key").bitwise_or())
    )
    return pl.concat([part.select("record", "key") for part in parts]).drop_nulls(), initials


def _heard(characters: pl.DataFrame, unspelled: pl.DataFrame) -> list[pl.DataFrame]:
    """Keys for readings, and for the sound of those names whose record has none in letters."""
    usual = _mapped(characters, lambda character: readings.of_character(character)[0])
    special = characters["key"].replace_strict(lexicon.READINGS, default=None)
    lines = characters["line"].filter(special.is_not_null())
    other = usual.with_columns(key=special.fill_null(usual["key"])).join(
        lines.to_frame(), "line", "semi", maintain_order="left"
    )
    distinct = characters["key"].unique().to_list()
    starts = unspelled.with_columns(
        pl.col("key")
        .str.head(sounds.SKELETON_LENGTH + 1)
        .str.replace_many(distinct, list(map(sounds.consonants, distinct)))
    )
    return [
        _neighbours(usual),
        _neighbours(other),
        _mapped(starts, lambda consonants: _SOUND_OF_CHARACTERS + sounds.shortened(consonants)),
    ]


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


def _mapped(
    units: pl.DataFrame, change: Callable[[str], object], kind: type[pl.DataType] = pl.String
) -> pl.DataFrame:
    """The keys changed, each distinct one once."""
    distinct = units["key"].unique()
    changed = pl.DataFrame([distinct, pl.Series("new", map(change, distinct.to_list()), kind)])
    return units.join(changed, "key", "left", maintain_order="left").with_columns(key="new")


def spelled(profile: Profile, in_letters: float) -> Keys:
    """The keys for a query, given the share of the records that have a name in letters."""
    keys = [(IDENTIFIER + each, 5.0) for each in profile.source.identifiers]
    for name in profile.names(profile.is_person):
        keys += _in_characters(name) if name.cjk else _in_letters(name)
        if not name.cjk or in_letters:
            keys += _spoken(readings.of_name(name), wade_giles=in_letters > _FEW)
    return dict(sorted(keys, key=itemgetter(1)))


def sounded(profile: Profile, in_letters: float) -> Keys:
    """The keys of the records in the other script that may be transcriptions of a query."""
    keys: list[tuple[str, float]] = []
    for name in profile.names(profile.is_person):
        if not name.cjk and in_letters < 1 - _FEW:
            family = name.words[-(name.family or 1) :]
            for word in name.words[:_MOST_WORDS]:
                for spoken in {word, _SILENT_LETTERS.sub("", word)}:
                    keys += _sounded(_SOUND_OF_CHARACTERS, sounds.skeleton(spoken), word in family)
        elif name.cjk and in_letters > (_FEW if len(name.words) > 1 else _MANY):
            for part in name.words[:_MOST_WORDS]:
                keys += _sounded(_SOUND_OF_LETTERS, sounds.skeleton_of_characters(part), True)
    return dict(sorted(keys, key=itemgetter(1)))


def _in_letters(name: Name) -> Iterator[tuple[str, float]]:
    words = name.words[: _MOST_WORDS - 1] + name.words[_MOST_WORDS - 1 :][-1:]
    for one, other in permutations(words, 2):
        if len(one) > 1 or len(other) > 1:
            yield one + other, 0.5
    if len(words) > 2:
        yield "".join(words), 0.9
        yield "".join(word[0] for word in words), 0.5
    for word in words:
        if len(word) < 2 or (word in lexicon.PARTICLES and len(words) > 2):
            continue
        worth = FAMILY if word == words[-1] else 0.7 if word == words[0] else 0.9
        yield word, worth
        if len(word) >= _START_LETTERS:
            yield _START + word[:_START_LETTERS], 0.4 * worth
            yield _END + word[-_END_LETTERS:], 0.4 * worth
            yield _SOUND_OF_LETTERS + sounds.skeleton(word), 0.4 * worth


def _in_characters(name: Name) -> Iterator[tuple[str, float]]:
    whole = "".join(name.words)
    yield _WHOLE + whole, 0.4
    for character in whole:
        yield character, 0.4 if len(whole) > 1 else 2.0
    for one, other in pairwise(whole if len(whole) > 1 else whole + name.title):
        yield one + other, 0.9
        yield readings.of_character(one)[0] + readings.of_character(other)[0], 0.8


def _spoken(spoken: frozenset[tuple[str, ...]], *, wade_giles: bool) -> Iterator[tuple[str, float]]:
    for syllables in (*spoken, *(map(readings.in_wade_giles, spoken) if wade_giles else ())):
        family, given = syllables[0], "".join(syllables[1:])
        yield from ((one + other, 0.8) for one, other in pairwise(syllables))
        yield from ((family + given, 0.8), (given + family, 0.5))


@lru_cache(maxsize=1 << 12)
def _sounded(kind: str, skeleton: str, family: bool) -> tuple[tuple[str, float], ...]:
    worth = 1.0 if family else 0.6
    near = ((kind + other, 0.2 * worth) for other in sounds.near_skeletons(skeleton))
    return (kind + skeleton, worth), *near
