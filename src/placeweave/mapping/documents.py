"""Reading a mapping file in the language that its suffix names."""

from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from placeweave.errors import InputError
from placeweave.mapping.rml import RmlDocument
from placeweave.mapping.rules import Mapping, Rule
from placeweave.mapping.yarrrml import YarrrmlDocument
from placeweave.sources import read_text

_YARRRML = (".yml", ".yaml", ".yarrrml")
SUFFIXES = (*_YARRRML, ".ttl", ".rml")

MAX_BYTES = 10_000_000
MAX_RULES = 100_000


def read(path: Path | str) -> Mapping:
    """The rules of a YARRRML file, or of a Turtle file in either RML vocabulary."""
    path = Path(path)
    if path.suffix.lower() not in SUFFIXES:
        raise InputError(f"{path}: a mapping's name ends in .yml for YARRRML or .ttl for RML.")
    if path.stat().st_size > MAX_BYTES:
        raise InputError(f"{path}: a mapping may have {MAX_BYTES:,} bytes. Split it into several.")
    text = read_text(path)
    try:
        if path.suffix.lower() in _YARRRML:
            return Mapping(path, _limited(YarrrmlDocument(text).rules()))
        document = RmlDocument(text, path.resolve().as_uri())
        return Mapping(path, _limited(document.rules()), core=document.core)
    except InputError as error:
        raise InputError(f"{path}: {error}") from error


def _limited(rules: Iterator[Rule]) -> tuple[Rule, ...]:
    first = list(islice(rules, MAX_RULES + 1))
    if len(first) > MAX_RULES:
        raise InputError(f"A mapping may expand to {MAX_RULES:,} rules. Split it into several.")
    if not first:
        raise InputError("No rule here makes a triple. Give a subject a class or a predicate.")
    return tuple(dict.fromkeys(first))
