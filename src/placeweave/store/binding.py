"""Values bound to a query's variables.

Each value becomes an RDF term, spelled by Oxigraph, and takes the place of the variable's tokens.
Oxigraph's own substitution reaches only selected variables, and other stores have none.
"""

from collections.abc import Iterator, Mapping
from datetime import date, datetime
from itertools import pairwise
from numbers import Integral, Real

import pyoxigraph as ox

from placeweave.errors import suggestion
from placeweave.store import tokens
from placeweave.store.messages import QueryError
from placeweave.store.tokens import Edit, Token
from placeweave.vocabulary import GEO, XSD

Term = ox.NamedNode | ox.Literal
_Bound = Mapping[str, Term | list[Term]]

_CLAUSES = {"SELECT", "DESCRIBE", "WHERE", "FROM", "{", "GROUP", "ORDER", "HAVING", "VALUES"}


def term(value: object) -> Term:
    """The term for a Python value. Text is always a literal: wrap an IRI in `IRI`."""
    match value:
        case ox.NamedNode() | ox.Literal():
            return value
        case str() | bool():
            return ox.Literal(value)
        case Integral():
            return ox.Literal(int(value))
        case Real():
            return ox.Literal(float(value))
        case date():
            datatype = XSD.dateTime if isinstance(value, datetime) else XSD.date
            return ox.Literal(value.isoformat(), datatype=ox.NamedNode(datatype))
    if isinstance(wkt := getattr(value, "wkt", None), str):
        return ox.Literal(wkt, datatype=ox.NamedNode(GEO.wktLiteral))
    raise QueryError(f"{value!r} cannot be bound. Give an IRI, text, a number, date or geometry.")


def bind(text: str, values: Mapping[str, object]) -> str:
    """The query with the values in place. A list fills `VALUES ?name {}`; None binds nothing."""
    tree = tokens.parse(text)
    known = tokens.variables(tree)
    if unknown := sorted(values.keys() - known):
        name = unknown[0]
        raise QueryError(f"The query has no variable ?{name}. {suggestion(name, sorted(known))}")
    bound = {
        name: [term(item) for item in value] if isinstance(value, list | tuple) else term(value)
        for name, value in values.items()
        if value is not None
    }
    lists = {name for name, value in bound.items() if isinstance(value, list)}
    edits = list(_negations(tree, bound.keys() - lists))
    edits += _edits(tree, bound, lists, outermost=True)
    if lists:
        name = min(lists)
        raise QueryError(f"?{name} was given a list, so the query needs `VALUES ?{name} {{}}`.")
    return tokens.edited(text, edits)


def _edits(
    siblings: list[Token], bound: _Bound, unplaced: set[str], *, outermost: bool = False
) -> Iterator[Edit]:
    clause = before = ""
    for position, token in enumerate(siblings):
        if token.key in _CLAUSES:
            clause = token.key
        value = bound.get(token.variable or "")
        if token.key == "BOUND" and (test := _bound_test(siblings[position : position + 2], bound)):
            yield test
        elif isinstance(value, list):
            block = siblings[position + 1 : position + 2]
            if before == "VALUES" and block and block[0].kind == "{":
                unplaced.discard(token.text[1:])
                yield Edit(block[0].start, block[0].end, f"{{ {' '.join(map(str, value))} }}")
        elif value is not None:
            if before in ("AS", "VALUES"):
                raise QueryError(f"{token.text} cannot be given a value: the query sets it.")
            spelled = _spelled(token, value, clause, before, outermost=outermost)
            yield Edit(token.start, token.end, spelled)
        elif before != "BOUND":
            yield from _edits(token.inside, bound, unplaced)
        before = token.key


def _negations(tree: list[Token], replaced: set[str]) -> Iterator[Edit]:
    """MINUS removes nothing once the only variables that it shared have become terms."""
    everything = list(tokens.walk(tree))
    for keyword, group in pairwise(everything):
        if keyword.key == "MINUS":
            outside = {it.variable for it in everything if not group.start < it.start < group.end}
            if (shared := tokens.variables([group]) & outside) and shared <= replaced:
                yield Edit(keyword.start, keyword.end, "FILTER NOT EXISTS")


def _bound_test(call: list[Token], bound: _Bound) -> Edit | None:
    names = tokens.variables(call)
    if any(isinstance(bound.get(name), Term) for name in names):
        return Edit(call[0].start, call[-1].end, "(true)")
    return None


def _spelled(variable: Token, value: Term, clause: str, before: str, *, outermost: bool) -> str:
    if before in ("LIMIT", "OFFSET"):
        if not (value.value.isascii() and value.value.isdecimal()):
            raise QueryError(f"{variable.text} must be a whole number, 0 or more.")
        return value.value
    if clause == "SELECT":
        # Only one clause may set a name, and the outermost gives the answer its column.
        name = variable.text if outermost else f"{variable.text}_{variable.start}"
        return f"({value} AS {name})"
    if clause in ("GROUP", "ORDER"):
        return f"(STR({value}))"
    return f" {value} "
