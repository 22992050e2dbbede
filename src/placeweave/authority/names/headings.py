"""Taking a heading apart: the forms of its name, its dates and its qualifiers."""

import re
from functools import lru_cache
from typing import NamedTuple

from placeweave.authority.names import lexicon
from placeweave.authority.names.scripts import CJK_RUN, WORD, plain
from placeweave.text import HAN, fold

MAX_CHARACTERS = 300
"""What follows is not read. Comparing two names takes the square of their length."""

_BRACKETED = re.compile(r"""[(（\[〔【<]([^()（）\[\]〔〕【】<>]*)[)）\]〕】>]|["“]([^"“”]+)["”]""")
# A character that no font had, described by its parts, as in [澗-日+月].
_COMPOSED_CHARACTER = re.compile(rf"\[\(*([{HAN}])[-+*/@][^\]]*\]")
_COMMA = re.compile("[,，،]")
_LISTED = re.compile(r"(?:[;；|、]| / )(?![^(]*\))")
_JOINED = re.compile(" (?:and|&) ")
_TRAILING_YEARS = re.compile(r"(?<![\d\-–])(?:\b(?:ca?|b|d|fl)\. ?)?\d{3,4}\??\s*[-–—~－].*$")
# What follows a comma says where a place is, unless the name is inverted: "Ames, Ezra, House".
_LOCATION = re.compile(r"(?!.*\b(?:house|building|church|hall|the|at|of)s?\b)\D*")
_DIGIT = re.compile(r"\d(?!nd\b|rd\b|d\b)")
_ALSO_KNOWN = re.compile(r"^(?:(?:formerly |also )?known as|a\.?k\.?a\.?|called|n[eé]e|born) ")
_PLAIN_HEADING = re.compile(r"[^\d(（\[〔【<\"“]*")
_HAN_TITLE = re.compile(
    f"^(?:{'|'.join(lexicon.HAN_TITLES_BEFORE)})(?=.)"
    f"|(?<=.)(?:{'|'.join(lexicon.HAN_TITLES_AFTER)})$"
)
# What a byline says that its author did, and a courtesy or art name with its label.
_AFTER_NAME = re.compile("等?主?[著撰编译述辑纂绘注校]+|[字号]..+")
_HAN_UNIMPORTANT = re.compile(
    f"(?<=..)(?:{'|'.join(lexicon.HAN_UNIMPORTANT + lexicon.HAN_LEVELS)})$"
)
_STYLES = lexicon.TITLES | lexicon.RANKS
_NOT_A_NAME = _STYLES | lexicon.GENERATIONS.keys()
# Saint-Gaudens and Bishop Clark are family names.
_NEVER_IN_SURNAMES = lexicon.TITLES - {"saint"}
# "Perret A.", as in a citation. A Cyrillic initial may have become two letters.
_CITED = re.compile(r"([^,.]{2,}) ((?:(?:[a-z]|[ckzs]h|ts|y[au])\.[ -]*)+)")
_SAINT = re.compile(r"\bst\b")
_NOBODY = re.compile(
    r"(unknown|unidentified|anonymous|anon|various)( \w+)?|n a|na|none|null|nan"
    "|佚名|无名氏|不详|未详|失译"
)


class Name(NamedTuple):
    """One form of a name, folded."""

    text: str
    """The heading as it was written."""
    words: tuple[str, ...]
    """Without titles, and with the family name last if a comma showed it."""
    cjk: bool = False
    family: int = 0
    """How many of the last words are known to be the family name."""
    generation: str = ""
    title: str = ""
    aside: bool = False
    """It stood in brackets, so it may be a remark and no name at all."""


class Heading(NamedTuple):
    names: tuple[Name, ...]
    years: str = ""
    qualifiers: tuple[str, ...] = ()


@lru_cache(maxsize=1 << 16)
def read(text: str, *, person: bool = True) -> Heading:
    """A heading's parts. Only a person's name is inverted at a comma, or has titles."""
    if person and CJK_RUN.fullmatch(text[:MAX_CHARACTERS]):
        name = fold(text[:MAX_CHARACTERS])
        return Heading(() if _NOBODY.fullmatch(name) else (_in_characters(text, (name,)),))
    name, years, asides = _split(text[:MAX_CHARACTERS], person)
    if not person:
        # In "Paris, Texas" a comma does what brackets do.
        first, *within = _COMMA.split(name)
        if is_corporate(name) or not _LOCATION.fullmatch("".join(within).lower()):
            first, within = name, []
        return Heading(_corporate(text, plain(first)), years, (*asides, *map(str.strip, within)))
    names = _personal(text, plain(name))
    for aside in asides:
        names += _from_aside(text, names[0] if names else None, aside)
    if names and _NOBODY.fullmatch(" ".join(names[0].words)):
        names = ()
    return Heading(names, years, asides)


def search_text(text: str) -> str:
    """A heading without its dates and brackets, to send to a service."""
    return " ".join(_split(text[:MAX_CHARACTERS], True)[0].split()).strip(", ") or text


def several(text: str) -> list[str]:
    """The names in a cell that lists several, and otherwise none."""
    parts = [part for part in map(str.strip, _LISTED.split(text[:MAX_CHARACTERS])) if part]
    if len(parts) == 1:
        # "Currier and Ives" is one firm, so this joins only names of two words or more.
        parts = _JOINED.split(parts[0])
        if any(len(part.split()) < 2 or is_corporate(part) for part in parts):
            return []
    return parts if len(parts) > 1 else []


def is_corporate(text: str) -> bool:
    """Whether the name has a word that only organisations have."""
    folded = plain(text).partition("(")[0]
    words = WORD.findall(folded)
    return folded.endswith(lexicon.HAN_CORPORATE) or not lexicon.CORPORATE.isdisjoint(words)


def _split(text: str, person: bool) -> tuple[str, str, tuple[str, ...]]:
    """The name, the wording of its years, and what else stood in brackets."""
    if _PLAIN_HEADING.fullmatch(text):
        return text, "", ()
    text = _COMPOSED_CHARACTER.sub(r"\1", text)
    asides = [bracketed or quoted for bracketed, quoted in _BRACKETED.findall(text)]
    name = _BRACKETED.sub(" ", text)
    if not any(map(str.isalnum, name)):
        return text, "", ()
    years = [aside for aside in asides if _DIGIT.search(aside)]
    if person:
        first, *parts = _COMMA.split(name)
        years += [
            part for part in parts if _DIGIT.search(part) and not _TRAILING_YEARS.search(part)
        ]
        name = ",".join([first, *(part for part in parts if part not in years)])
        if (trailing := _TRAILING_YEARS.search(name)) and trailing.start():
            before = name[: trailing.start()]
            years.append(trailing[0])
            name = re.sub(r"\b(approximately|active|circa)\W*$", "", before)
            years[-1] = before[len(name) :] + years[-1]
        asides = [aside for aside in asides if aside not in years]
    return name, " ".join(years).strip(), tuple(asides)


def _personal(text: str, folded: str) -> tuple[Name, ...]:
    runs: tuple[str, ...] = () if folded.isascii() else tuple(CJK_RUN.findall(folded))
    if not runs:
        return _alphabetic(text, folded)
    name = _in_characters(text, runs)
    # Letters beside characters are a second name, unless they are only initials.
    if len(max(WORD.findall(folded), key=len, default="")) > 1:
        return (name, *_alphabetic(text, CJK_RUN.sub("", folded).strip(", ")))
    return (name,)


def _in_characters(text: str, runs: tuple[str, ...]) -> Name:
    runs = (runs[0], *(run for run in runs[1:] if not _AFTER_NAME.fullmatch(run)))
    whole = "".join(runs)
    if not (titles := _HAN_TITLE.findall(whole)):
        return Name(text, runs, True)
    return Name(text, (_HAN_TITLE.sub("", whole) or whole,), True, title="".join(titles))


def _alphabetic(text: str, folded: str) -> tuple[Name, ...]:
    if cited := _CITED.fullmatch(folded):
        return *_inverted(text, f"{cited[1]},{cited[2]}"), *_inverted(text, folded)
    return _inverted(text, folded)


def _inverted(text: str, folded: str) -> tuple[Name, ...]:
    between_commas = _COMMA.split(_SAINT.sub("saint", folded))
    parts = [words for part in between_commas if (words := WORD.findall(part))]
    generation = title = ""
    if any(not _NOT_A_NAME.isdisjoint(words) for words in parts):
        parts, generation, title = _without_titles(parts)
    if not parts:
        return ()
    family = parts[0] if len(parts) > 1 else []
    given = [word for part in parts[bool(family) :] for word in part]
    # A peer's heading repeats the family name: "Tennyson, Alfred Tennyson, Baron".
    if title and len(given) > 1 and given[-1:] == family:
        given.pop()
    return (Name(text, (*given, *family), False, len(family), generation, title),)


def _without_titles(parts: list[list[str]]) -> tuple[list[list[str]], str, str]:
    """The words between commas that remain, the generation, and the title."""
    generation = title = ""
    left = sum(map(len, parts))
    for position, words in enumerate(parts):
        if position and words[0] in _STYLES and (position > 1 or "of" in words):
            title, left = words[0], left - len(words)
            words.clear()
            continue
        surname = position == 0 and len(parts) > 1 and len(words) == 1
        if not surname and words[-1] in lexicon.GENERATIONS and left > 1:
            generation, left = lexicon.GENERATIONS[words.pop()], left - 1
            if words and words[-1] in ("the", "der"):
                words.pop()
        titles = _NEVER_IN_SURNAMES if position == 0 and len(parts) > 1 else _NOT_A_NAME
        while words and not surname and words[0] in titles:
            if left <= (1 if words[0] in lexicon.TITLES else 2):
                break
            title, left = words.pop(0), left - 1
        while position and len(words) > 1 and words[-1] in lexicon.TITLES:
            title = words.pop()
    return [words for words in parts if words], generation, title


def _from_aside(text: str, main: Name | None, aside: str) -> tuple[Name, ...]:
    """The names that a bracket gives: fuller given names, a nickname, or another name."""
    remark = _ALSO_KNOWN.sub("", aside)
    names = _personal(text, plain(remark))
    if not names or (remark == aside and aside.split()[-1].islower()):
        return ()
    name = names[0]
    if main and not main.cjk and not name.cjk and len(main.words) > 1:
        family = main.words[-(main.family or 1) :]
        spelled_out = name.words[0][0] == main.words[0][0] and name.words[-1] != family[-1]
        if spelled_out or len(name.words) == 1:
            return (main._replace(words=name.words + family, aside=not spelled_out),)
    return (name._replace(aside=True),)


def _corporate(text: str, folded: str) -> tuple[Name, ...]:
    if CJK_RUN.search(folded):
        whole = "".join(filter(str.isalnum, folded))
        short = _HAN_UNIMPORTANT.sub("", whole)
        return (Name(text, (short,), True, title=whole[len(short) :]),)
    words = WORD.findall(folded)
    if len(words) > 1 and words[-1] == "st":
        words[-1] = "street"
    kept = [lexicon.ABBREVIATIONS.get(w, w) for w in words if w not in lexicon.UNIMPORTANT] or words
    return (Name(text, tuple(kept)),) if kept else ()
