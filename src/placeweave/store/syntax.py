"""Plain reasons for queries that Oxigraph rejects, or would take hours to parse."""

import re

from placeweave.store import tokens
from placeweave.store.messages import LimitError, QueryError, RefusedError
from placeweave.store.tokens import Token
from placeweave.vocabulary import PREFIXES

READ_ONLY = "Updates are refused: only queries are run. To change a release, build a new one."
MAX_SHORT_CALLS = 20

_UPDATES = {"INSERT", "DELETE", "LOAD", "CLEAR", "DROP", "CREATE", "ADD", "MOVE", "COPY", "WITH"}
_POSITION = re.compile(r"error at (\d+):(\d+): (.*)", re.DOTALL)
_SENTENCE = re.compile(r"[A-Z]\w+(?: [\w*]+){2,}")
# Oxigraph reads the arguments of these twice when the last, optional one is left out.
_FULL_ARITY = {"SUBSTR": 3, "REGEX": 3, "REPLACE": 4, "GROUP_CONCAT": 2}
_CALLS = re.compile("|".join(_FULL_ARITY), re.IGNORECASE)


def refuse_update(tree: list[Token]) -> None:
    if any(token.key in _UPDATES for token in tree):
        raise RefusedError(READ_ONLY)


def refuse_slow_parse(text: str) -> None:
    if len(_CALLS.findall(text)) > MAX_SHORT_CALLS < _short_calls(tokens.parse(text)):
        raise LimitError(
            f"The query nests over {MAX_SHORT_CALLS} calls of SUBSTR, REGEX or REPLACE, and each "
            "doubles the time that it takes to parse. Split them up with BIND."
        )


def explained(text: str, error: SyntaxError) -> QueryError:
    tree = tokens.parse(text)
    refuse_update(tree)
    if not any(token.key in tokens.FORMS for token in tree):
        return QueryError(
            "The query is not valid SPARQL: it has no SELECT, ASK, CONSTRUCT or DESCRIBE."
        )
    known = PREFIXES | tokens.declared_prefixes(tree) | {"_": ""}
    for token in tokens.walk(tree):
        if token.kind == "name" and (prefix := token.text.partition(":")[0]) not in known:
            return QueryError(f'The prefix "{prefix}:" is not declared. Add PREFIX {prefix}: <...>')
    if not (found := _POSITION.match(str(error))):
        return QueryError(f"The query is not valid SPARQL: {error}")
    # Among the tokens that the parser expected there is sometimes a sentence, and only that helps.
    sentence = _SENTENCE.search(found[3].removeprefix("expected ").removeprefix("one of "))
    reason = f" {sentence[0]}." if sentence else ""
    line = "".join(text.split("\n")[int(found[1]) - 1 :][:1])
    near = line[max(0, int(found[2]) - 60) : int(found[2]) + 20].strip()
    return QueryError(
        f"The query is not valid SPARQL at or before line {found[1]}, column {found[2]}.{reason}"
        f"\n  {near}".rstrip()
    )


def _short_calls(siblings: list[Token]) -> int:
    deepest, before = 0, ""
    for token in siblings:
        if token.inside:
            arguments = 1 + sum(it.key in (",", ";") for it in token.inside)
            short = arguments < _FULL_ARITY.get(before, 0)
            deepest = max(deepest, short + _short_calls(token.inside))
        before = token.key
    return deepest
