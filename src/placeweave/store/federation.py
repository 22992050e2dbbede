"""Refusing `SERVICE`, which Oxigraph would follow to any address, with no switch to stop it.

The keyword hides from patterns (`1SERVICESILENT<...>`), so Oxigraph's own parser is the judge.
Every "service" in the text is respelled with a letter that is good in names, strings, IRIs and
comments. If the query then no longer parses, one of them was the keyword.
"""

import re
from collections.abc import Collection
from contextlib import suppress

import pyoxigraph as ox

from placeweave.store import tokens
from placeweave.store.messages import RefusedError
from placeweave.vocabulary import PREFIXES

_WORD = re.compile("service", re.IGNORECASE)
_CALL = re.compile(r"service\s*(?:silent\s*)?(?=<([^<>]*)>)", re.IGNORECASE)
_LETTERS = "ꝟꝞ"
_RESPELLING = str.maketrans("vV", _LETTERS)


def check(text: str, allowed: Collection[str], base: str) -> None:
    """Raise, unless each `SERVICE` in the query names an allowed endpoint by its full IRI."""
    if not _WORD.search(text):
        return
    # With the stand-in letters already in use, two names could become one and parse another way.
    if any(letter in text for letter in _LETTERS):
        raise RefusedError(f'A query may not hold both "service" and the letters {_LETTERS}.')
    # GRAPH has the grammar of SERVICE, and calls nobody.
    trial = _CALL.sub(lambda call: "GRAPH " if call[1] in allowed else call[0], text)
    respelled = _WORD.sub(lambda word: word[0].translate(_RESPELLING), trial)
    try:
        with suppress(RuntimeError):
            ox.Store().query(respelled, base_iri=base, prefixes=PREFIXES)
    except SyntaxError:
        words = (it for it in tokens.walk(tokens.parse(trial)) if it.kind in ("word", "name"))
        if any(_WORD.search(word.text.partition(":")[0]) for word in words):
            raise RefusedError(_refusal(allowed)) from None
        raise


def _refusal(allowed: Collection[str]) -> str:
    if not allowed:
        return "SERVICE is refused: no endpoint is listed under `services` in the [serve] settings."
    listed = ", ".join(f"<{endpoint}>" for endpoint in allowed)
    return f"SERVICE is refused, except with one of these IRIs written in full: {listed}."
