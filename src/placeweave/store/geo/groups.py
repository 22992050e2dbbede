"""A group graph pattern, read as far as the planner needs: triples, filters, BIND and VALUES."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from placeweave.store import tokens
from placeweave.store.tokens import Token

# What the planner calls its own variables, and the blank nodes that it has to name.
HIDDEN = "?pw·"

_BLOCKS = {"{", "OPTIONAL", "MINUS", "LATERAL", "GRAPH", "SERVICE", "UNION", "VALUES"}
_ENDS = {*_BLOCKS, "FILTER", "BIND", "."}


class UnreadError(Exception):
    """The group holds syntax that the planner leaves alone, such as an RDF collection."""


@dataclass(frozen=True)
class Triple:
    subject: str
    path: tuple[str, ...]
    object: str

    def __str__(self) -> str:
        return f"{self.subject} {' '.join(self.path)} {self.object} ."

    @property
    def variables(self) -> set[str]:
        words = (self.subject, *self.path, self.object)
        return {word for word in words if word.startswith("?") and word != "?"}


@dataclass
class Run:
    """Triple patterns with nothing but filters between them."""

    triples: list[Triple] = field(default_factory=list)
    spans: list[tuple[int, int]] = field(default_factory=list)


@dataclass
class Group:
    runs: list[Run] = field(default_factory=list)
    filters: list[list[Token]] = field(default_factory=list)
    binds: dict[str, list[Token]] = field(default_factory=dict)
    """Each variable that nothing but one BIND sets, and its expression."""
    values: list[list[Token]] = field(default_factory=list)


def independent(siblings: list[Token]) -> Iterator[Token]:
    """The groups that are matched once, against the default graph, whatever lies around them."""
    opener = ""
    for token in siblings:
        if token.key in (*_BLOCKS, "CONSTRUCT", "EXISTS") and token.key not in ("{", "UNION"):
            opener = token.key
        elif token.kind == "{":
            if not opener:
                yield token
                yield from independent(token.inside)
            opener = ""
        elif token.key == "WHERE":
            opener = ""


def read(braces: Token) -> Group:
    group, run, elsewhere = Group(), Run(), set()
    for element in _elements(braces.inside):
        key = element[0].key
        if key == "FILTER":
            group.filters.append(element[1:])
            continue
        if key == "BIND":
            *expression, _, name = element[-1].inside
            group.binds[str(name.variable)] = expression
        else:
            elsewhere |= tokens.variables(element)
        if key == "VALUES":
            group.values.append(element)
        if key in _ENDS:
            run = Run()
            continue
        if not run.spans:
            group.runs.append(run)
        run.spans.append((element[0].start, element[-1].end))
        statement = [token for token in element if token.key != "."]
        subject, rest = _node(statement, run.triples)
        _properties(subject, rest, run.triples)
    group.binds = {name: it for name, it in group.binds.items() if name not in elsewhere}
    return group


def connected(seeds: Iterable[str], triples: Iterable[Triple]) -> list[Triple]:
    """The triples that the variables reach, each after one that binds a part of it."""
    bound, rest, found = set(seeds), list(triples), []
    while reached := [triple for triple in rest if triple.variables & bound]:
        # A test of what is bound comes first, then a step forwards, then a step backwards.
        best = min(reached, key=lambda it: (len(it.variables - bound), it.subject not in bound))
        rest.remove(best)
        found.append(best)
        bound |= best.variables
    return found


def spelled(expression: Iterable[Token]) -> str:
    """The tokens as one line of text."""
    return " ".join(map(_spelled, expression))


def _spelled(token: Token) -> str:
    if closing := tokens.CLOSING.get(token.kind):
        return f"{token.text}{spelled(token.inside)}{closing}"
    return f"?{token.variable}" if token.variable else token.text


def _elements(siblings: list[Token]) -> Iterator[list[Token]]:
    element: list[Token] = []
    for token in siblings:
        opener = element[0].key if element else ""
        if token.key == "SELECT":
            raise UnreadError
        if element and opener not in _ENDS and token.key in _ENDS - {"."}:
            yield element
            element = []
        if element or token.key != ".":
            element.append(token)
        bracketed = opener in ("FILTER", "BIND") and token.kind == "("
        if element and (bracketed or token.key in ("{", ".")):
            yield element
            element = []
    if element:
        yield element


def _properties(subject: str, siblings: list[Token], triples: list[Triple]) -> None:
    for clause in tokens.split(siblings, ";"):
        length = _path_length(clause)
        path = tuple(map(_spelled, clause[:length]))
        for written in tokens.split(clause[length:], ","):
            node, rest = _node(written, triples)
            if rest:
                raise UnreadError
            triples.append(Triple(subject, path, node))


def _path_length(clause: list[Token]) -> int:
    wants_step = True
    for position, token in enumerate(clause):
        if wants_step:
            wants_step = token.key in ("^", "!")
        elif token.key in ("/", "|"):
            wants_step = True
        elif token.key not in ("*", "+", "?"):
            # `+1` is a number, which only the real parser tells from a path's `+`.
            if token.kind == "number" and clause[position - 1].key == "+":
                break
            return position
    raise UnreadError


def _node(siblings: list[Token], triples: list[Triple]) -> tuple[str, list[Token]]:
    """The term at the front, and the tokens after it."""
    first, *rest = siblings
    if first.kind == "[":
        name = f"{HIDDEN}{first.start}"
        _properties(name, first.inside, triples)
        return name, rest
    if first.text.startswith("_:"):
        return f"{HIDDEN}b{first.text.encode().hex()}", rest
    following = rest[0] if rest else first
    length = 2 if first.key == "-" or following.kind == "language" else 1
    length += 2 * (following.key == "^^")
    if first.kind == "(" or (first.kind == "mark" and first.key != "-"):
        raise UnreadError
    return "".join(map(_spelled, siblings[:length])), siblings[length:]
