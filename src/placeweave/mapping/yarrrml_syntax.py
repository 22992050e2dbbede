"""The lower level of YARRRML: YAML, the spellings of its keys, and its templates."""

import re
from collections.abc import Hashable
from dataclasses import dataclass
from typing import Any

import yaml

from placeweave.errors import InputError, suggestion
from placeweave.mapping.rules import Reference, Template, Value
from placeweave.vocabulary import PREFIXES

# YARRRML predefines the prefixes of RDFa's initial context, which has schema.org under http.
DEFAULT_PREFIXES = PREFIXES | {
    "cc": "http://creativecommons.org/ns#",
    "dc": "http://purl.org/dc/terms/",
    "dc11": "http://purl.org/dc/elements/1.1/",
    "org": "http://www.w3.org/ns/org#",
    "qb": "http://purl.org/linked-data/cube#",
    "schema": "http://schema.org/",
    "skosxl": "http://www.w3.org/2008/05/skos-xl#",
    "time": "http://www.w3.org/2006/time#",
    "vcard": "http://www.w3.org/2006/vcard/ns#",
}
_SCHEMES = {"ark", "doi", "file", "http", "https", "info", "mailto", "tag", "tel", "urn"}
_SPELLINGS = {
    "mappings": ("mapping", "m"),
    "sources": ("source",),
    "subjects": ("subject", "s"),
    "predicateobjects": ("predicateobject", "po"),
    "predicates": ("predicate", "p"),
    "inversepredicates": ("inversepredicate", "inv", "i"),
    "objects": ("object", "o"),
    "graphs": ("graph", "g"),
    "conditions": ("condition", "c"),
    "function": ("fn", "f"),
    "parameters": ("pms",),
    "parameter": ("p",),
    "value": ("v",),
    "authors": ("author",),
}
_UNSUPPORTED = {
    "Functions": ("function", "fn", "f", "parameters", "pms"),
    "Targets": ("targets", "target", "t", "authentications"),
    "Databases": ("query", "queryFormulation", "table", "credentials"),
    "Web sources": ("security", "operationType", "contentType"),
    "Change detection rules": ("changeDetection",),
    "Quoted triples": ("quoted", "quotedNonAsserted"),
}
_CALL = re.compile(r"[\w-]+:\w+\(\s*(?:[\w:-]+\s*=.*)?\)(?:~\w+)?")
_REFERENCE = re.compile(r"(?<!\\)\$\(((?:\\.|[^\\()]|\([^\\()]*\))+)\)")


class _Loader(yaml.SafeLoader):
    """Keeps every scalar as text, so that `no` and `010` stay, and refuses a repeated key."""

    yaml_implicit_resolvers = {"<": yaml.SafeLoader.yaml_implicit_resolvers["<"]}  # noqa: RUF012

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Hashable, Any]:
        seen = set()
        for key, _ in node.value:
            if isinstance(key, yaml.ScalarNode):
                if key.value in seen:
                    line = key.start_mark.line + 1
                    raise InputError(f'line {line}: "{key.value}" is there twice. Rename one.')
                seen.add(key.value)
        return super().construct_mapping(node, deep)


def load(text: str) -> Any:
    try:
        return yaml.load(text, _Loader)
    except yaml.YAMLError as error:
        problem = str(error).replace('in "<unicode string>", ', "at ")
        raise InputError(f"This is not valid YAML: {problem}") from error
    except RecursionError as error:
        raise InputError("The YAML is nested too deeply to be a mapping.") from error


def named(node: Any, what: str) -> dict[str, Any]:
    if node and not isinstance(node, dict):
        raise InputError(f'Write {what} as lines of "name: value".')
    return node or {}


def fields(node: Any, what: str, *allowed: str) -> dict[str, Any]:
    """A YAML mapping's values under the full spelling of each key."""
    spellings = {s: key for key in allowed for s in (key, *_SPELLINGS.get(key, ()))}
    found = {}
    for spelling, value in named(node, what).items():
        if spelling not in spellings:
            for feature, keys in _UNSUPPORTED.items():
                if spelling in keys:
                    raise InputError(f'{feature} are not supported ("{spelling}" in {what}).')
            hint = suggestion(str(spelling), allowed)
            raise InputError(f'"{spelling}" is not a key of {what}. {hint}')
        if spellings[spelling] in found:
            raise InputError(f'"{spellings[spelling]}" is in {what} twice. Make it one list.')
        found[spellings[spelling]] = value
    return found


def items(node: Any) -> list[Any]:
    """A list, whether the author wrote none, one or several."""
    return node if isinstance(node, list) else [] if node is None else [node]


def scalar(node: Any, what: str) -> str:
    if isinstance(node, dict):
        fields(node, what, *node.keys() - set(_UNSUPPORTED["Functions"]))
    if not isinstance(node, str):
        raise InputError(f"Write {what} as one piece of text.")
    return node


@dataclass(frozen=True)
class Templates:
    """Reads `ex:item/$(id)` with a document's prefixes and external values."""

    prefixes: dict[str, str]
    external: dict[str, str]

    def text(self, written: str) -> Value:
        return self._value(written, self.prefixes)

    def iri(self, written: str) -> Value:
        prefixes = DEFAULT_PREFIXES | self.prefixes
        start = re.match(r"([A-Za-z][\w.-]*):(?!//)", written)
        if start and start[1] not in prefixes and start[1] not in _SCHEMES:
            raise InputError(f'The prefix of "{written}" is unknown. Add it under "prefixes".')
        return self._value(written, prefixes)

    def _value(self, written: str, prefixes: dict[str, str]) -> Value:
        if _CALL.fullmatch(written):
            raise InputError(f'Functions are not supported ("{written}").')
        prefix, colon, rest = written.partition(":")
        if colon and prefix in prefixes and not rest.startswith("//"):
            written = prefixes[prefix] + rest
        parts: list[str | Reference] = []
        for position, piece in enumerate(_REFERENCE.split(written)):
            plain = re.sub(r"\\([\\():$_~])", r"\1", piece)
            if position % 2 == 0:
                if re.search(r"(?<!\\)\$\(", piece):
                    raise InputError(f'"{written}" has a "$(" with no name and ")" after it.')
                parts.append(plain)
            elif piece.startswith("_") and piece[1:] in self.external:
                parts.append(self.external[piece[1:]])
            else:
                parts.append(Reference(plain))
        match Template.of(*parts):
            case Template((Reference() as reference,)):
                return reference
            case template:
                return template
