"""The conditions in a group's filters that hold only for geometries that lie near each other."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace

from placeweave.store import tokens
from placeweave.store.geo.functions import MEETING
from placeweave.store.geo.groups import Group
from placeweave.store.tokens import Token
from placeweave.vocabulary import GEOF, UOM

Expression = list[Token]

# These give the same value each time, and an error for an unbound argument.
_PLAIN_WORDS = {
    *("STR", "STRDT", "CONCAT", "LANG", "LANGMATCHES", "LCASE", "UCASE", "CONTAINS", "REGEX"),
    *("STRSTARTS", "STRENDS", "SAMETERM", "TRUE", "FALSE"),
}


@dataclass(frozen=True)
class Condition:
    """The two geometries lie no more than `radius` apart."""

    first: Expression
    second: Expression
    radius: Expression
    unit: Expression


def conjuncts(group: Group) -> list[Expression]:
    """What must be true for every row of the group, with BIND's variables written out."""
    return [part for filter_ in group.filters for part in _conjuncts(_inlined(filter_, group))]


def is_plain(expression: Expression) -> bool:
    words = (token.key for token in tokens.walk(expression) if token.kind == "word")
    return all(word in _PLAIN_WORDS for word in words)


def resolved(name: str, prefixes: Mapping[str, str]) -> str:
    """The IRI that an IRI token or a prefixed name stands for."""
    prefix, _, local = name.partition(":")
    return name[1:-1] if name.startswith("<") else prefixes.get(prefix, prefix) + local


def nearness(expressions: list[Expression], prefixes: Mapping[str, str]) -> Iterator[Condition]:
    metre, zero = tokens.parse(f"<{UOM.metre}>"), tokens.parse("0")
    for expression in filter(is_plain, expressions):
        name, arguments = _call(expression, prefixes)
        if name in MEETING and len(arguments) == 2:
            yield Condition(arguments[0], arguments[1], zero, metre)
        elif comparison := _comparison(expression):
            name, arguments = _call(comparison[0], prefixes)
            if name in ("distance", "metricDistance") and len(arguments) in (2, 3):
                first, second, unit, *_ = *arguments, metre
                yield Condition(first, second, comparison[1], unit)


def _inlined(expression: Expression, group: Group, within: tuple[str, ...] = ()) -> Expression:
    def inline(token: Token) -> Token:
        if (name := token.variable) in group.binds and name not in within:
            inside = _inlined(group.binds[name], group, (*within, name))
            return replace(token, kind="(", text="(", inside=inside)
        return replace(token, inside=_inlined(token.inside, group, within))

    return [inline(token) for token in expression]


def _bare(expression: Expression) -> Expression:
    while len(expression) == 1 and expression[0].kind == "(":
        expression = expression[0].inside
    return expression


def _conjuncts(expression: Expression) -> Iterator[Expression]:
    expression = _bare(expression)
    keys = {token.key for token in expression}
    if "&&" in keys and "||" not in keys:
        for part in tokens.split(expression, "&&"):
            yield from _conjuncts(part)
    else:
        yield expression


def _call(expression: Expression, prefixes: Mapping[str, str]) -> tuple[str, list[Expression]]:
    """The local name and the arguments, if the expression is one call of a GeoSPARQL function."""
    match _bare(expression):
        case [Token(kind="iri" | "name") as name, Token(kind="(") as brackets]:
            iri = resolved(name.text, prefixes)
            if iri.startswith(GEOF.iri):
                arguments = [_bare(it) for it in tokens.split(brackets.inside, ",")]
                return iri.removeprefix(GEOF.iri), arguments
    return "", []


def _comparison(expression: Expression) -> tuple[Expression, Expression] | None:
    """The lesser side and the greater."""
    if any(token.key == "||" for token in expression):
        return None
    for key in ("<", "<=", ">", ">="):
        if len(sides := tokens.split(expression, key)) == 2:
            return (sides[0], sides[1]) if key.startswith("<") else (sides[1], sides[0])
    return None
