"""SPARQL text as tokens, nested by their brackets.

Oxigraph shows no syntax tree, and this is as much of one as binding values and planning need.
Nothing that guards the server rests on it.
"""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from placeweave.store.messages import LimitError, QueryError
from placeweave.vocabulary import PREFIXES

MAX_DEPTH = 100
FORMS = ("SELECT", "ASK", "CONSTRUCT", "DESCRIBE")

_LETTER = r"\w\u00b7\u0300-\u036f\u203f\u2040\u3001-\ud7ff"
_LOCAL = rf"(?:[{_LETTER}:%-]|\\.)"
_TOKEN = re.compile(
    rf"""(?P<space>\s+|\#[^\r\n]*)
    |(?P<string>"{{3}}(?:[^"\\]|\\.|"(?!""))*+"{{3}}|'{{3}}(?:[^'\\]|\\.|'(?!''))*+'{{3}}
        |"(?:[^"\\\r\n]|\\.)*+"|'(?:[^'\\\r\n]|\\.)*+')
    # `?a<1&&?b>2` holds two comparisons, and no IRI.
    |(?P<iri><(?![^<>\s]*&&(?:[?$(!]|\d+>))[^<>"{{}}|^`\x00-\x20]*>)
    |(?P<variable>[?$][{_LETTER}]+)
    |(?P<number>(?:\d*\.\d+|\d+)(?:[eE][+-]?\d+)?)
    |(?P<name>(?:[^\W\d][{_LETTER}.-]{{0,200}}+)?:(?:\.*+{_LOCAL})*+)
    |(?P<word>[^\W\d]\w*)
    |(?P<language>@[A-Za-z][A-Za-z0-9-]*)
    |(?P<mark>&&|\|\||<=|>=|!=|\^\^|.)""",
    re.VERBOSE | re.DOTALL,
)
CLOSING = {"{": "}", "(": ")", "[": "]"}


@dataclass
class Token:
    """A word, term or mark; or a pair of brackets, whose kind is the opening one."""

    kind: str
    text: str
    start: int
    end: int
    inside: list["Token"] = field(default_factory=list)

    @property
    def key(self) -> str:
        """The keyword in capitals, the mark or the opening bracket. Empty for a term."""
        return self.text.upper() if self.kind in ("word", "mark", *CLOSING) else ""

    @property
    def variable(self) -> str | None:
        return self.text[1:] if self.kind == "variable" else None


@dataclass(frozen=True)
class Edit:
    start: int
    end: int
    text: str


def parse(text: str) -> list[Token]:
    top = Token("", "", 0, len(text))
    stack = [top]
    for match in _TOKEN.finditer(text):
        kind, word = str(match.lastgroup), match.group()
        if kind == "space":
            continue
        if word in CLOSING.values():
            if CLOSING.get(stack[-1].kind) != word:
                raise QueryError(f'{_place(text, match.start())}: this "{word}" closes nothing.')
            stack.pop().end = match.end()
            continue
        token = Token(word if word in CLOSING else kind, word, *match.span())
        stack[-1].inside.append(token)
        if word in CLOSING:
            stack.append(token)
            if len(stack) > MAX_DEPTH + 1:
                raise LimitError(f"The query nests brackets over {MAX_DEPTH} deep. Flatten it.")
    if (last := stack[-1]) is not top:
        raise QueryError(f'{_place(text, last.start)}: this "{last.text}" is never closed.')
    return top.inside


def walk(tokens: Iterable[Token]) -> Iterator[Token]:
    for token in tokens:
        yield token
        yield from walk(token.inside)


def variables(tokens: Iterable[Token]) -> set[str]:
    return {token.variable for token in walk(tokens) if token.variable}


def split(tokens: Iterable[Token], key: str) -> list[list[Token]]:
    """The runs of tokens between each mark or keyword `key`, less the empty ones."""
    runs: list[list[Token]] = [[]]
    for token in tokens:
        if token.key == key:
            runs.append([])
        else:
            runs[-1].append(token)
    return [run for run in runs if run]


def edited(text: str, edits: Iterable[Edit]) -> str:
    pieces, position = [], 0
    for edit in sorted(edits, key=lambda edit: (edit.start, edit.end)):
        pieces += [text[position : edit.start], edit.text]
        position = edit.end
    return "".join([*pieces, text[position:]])


def declared_prefixes(tokens: list[Token]) -> dict[str, str]:
    return {
        name.text.removesuffix(":"): iri.text[1:-1]
        for keyword, name, iri in zip(tokens, tokens[1:], tokens[2:], strict=False)
        if keyword.key == "PREFIX"
    }


def gives_graph(text: str) -> bool:
    return any(token.key in ("CONSTRUCT", "DESCRIBE") for token in parse(text))


def with_prefixes(text: str) -> str:
    """The query with a declaration of each built-in prefix that it uses, for other engines."""
    tokens = parse(text)
    used = {token.text.partition(":")[0] for token in walk(tokens) if token.kind == "name"}
    missing = sorted((used & PREFIXES.keys()) - declared_prefixes(tokens).keys())
    return "".join(f"PREFIX {prefix}: <{PREFIXES[prefix]}>\n" for prefix in missing) + text


def _place(text: str, position: int) -> str:
    line = text.count("\n", 0, position) + 1
    column = position - text.rfind("\n", 0, position)
    return f"The query is not valid SPARQL at line {line}, column {column}"
