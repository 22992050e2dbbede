"""Percent-encoding and checking whole columns of IRIs."""

from functools import cache
from urllib.parse import quote

import polars as pl

from placeweave.mapping.rules import Reference, Template, Value
from placeweave.vocabulary import is_iri

_UNRESERVED = r"A-Za-z0-9._~\-"
# RFC 3987's ucschar.
_INTERNATIONAL = r"\x{A0}-\x{D7FF}\x{F900}-\x{FDCF}\x{FDF0}-\x{FFEF}\x{E1000}-\x{EFFFD}" + "".join(
    rf"\x{{{plane:X}0000}}-\x{{{plane:X}FFFD}}" for plane in range(1, 14)
)
_NAME = rf"{_UNRESERVED}{_INTERNATIONAL}!$&'()*+,;="
_SCHEME = r"^[A-Za-z][A-Za-z0-9+.\-]*:"
_TAIL = rf"(?:[{_NAME}:@/?]|%[0-9A-Fa-f]{{2}})*"
# Whatever matches is valid. The rest, such as IPv6 hosts, is left to Oxigraph.
_USUAL = rf"{_SCHEME}(?://[{_NAME}]*(?::[0-9]*)?(?:[/?]{_TAIL})?|[{_NAME}]{_TAIL})(?:#{_TAIL})?$"


def encoded(texts: pl.Series, *, ascii_only: bool) -> pl.Series:
    """The texts with every character percent-encoded that is not safe inside an IRI or URI."""
    unsafe = f"[^{_UNRESERVED}{'' if ascii_only else _INTERNATIONAL}]"
    affected = texts.filter(texts.str.contains(unsafe))
    if affected.is_empty():
        return texts
    characters = affected.str.extract_all(unsafe).explode().unique()
    return texts.str.replace_many({c: quote(c, safe="") for c in characters})


@cache
def always_valid(value: Value) -> bool:
    """Whether a template gives a valid IRI whatever encoded values are put in it."""
    if isinstance(value, Reference) or not value.parts:
        return False
    start = value.parts[0]
    past_the_host = isinstance(start, str) and "/" in start.partition("://")[2]
    # "x" is no hexadecimal digit, so it exposes a "%" that a value would have to complete.
    sample = "".join(part if isinstance(part, str) else "x" for part in value.parts)
    return (past_the_host or value == Template.of(sample)) and is_iri(sample)


def resolved(texts: pl.Series, base: str | None) -> pl.Series:
    """Absolute IRIs, with the base before any text that has no scheme. Invalid ones are null."""
    if base:
        texts = texts.zip_with(texts.str.contains(_SCHEME).fill_null(True), base + texts)
    unusual = texts.filter(~texts.str.contains(_USUAL)).unique()
    if invalid := [text for text in unusual if not is_iri(text)]:
        return texts.set(texts.is_in(invalid).fill_null(False), None)
    return texts
