"""Stored queries: `.rq` files whose `#+` lines, in YAML, describe them and their parameters."""

import math
import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

import pyoxigraph as ox
import yaml
from pydantic import BaseModel, ConfigDict, ValidationError

from placeweave.errors import InputError, suggestion
from placeweave.store import spellings, tokens
from placeweave.store.binding import Term, bind
from placeweave.store.messages import QueryError
from placeweave.unpacking import read_text
from placeweave.vocabulary import GEO, PREFIXES, PW, expand

Kind = Literal["string", "name", "iri", "integer", "number", "boolean", "wkt"]

_HEADER = "#+"
_DECLARATIONS = " ".join(f"PREFIX {prefix}: <{iri}>" for prefix, iri in PREFIXES.items())
_RESERVED = "format"
_EXPECTED: dict[Kind, str] = {
    "string": "text",
    "name": f"a name of up to {spellings.MAX_CHARACTERS} characters",
    "iri": "an IRI",
    "integer": "a whole number",
    "number": "a number",
    "boolean": "true or false",
    "wkt": "a geometry in WKT, such as POINT(113.26 23.13)",
}


class Parameter(BaseModel):
    """A variable that the caller sets. Its default and example are text, as a caller gives it."""

    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True)

    type: Kind = "string"
    description: str = ""
    default: str | None = None
    example: str | None = None
    optional: bool = False

    @property
    def required(self) -> bool:
        return self.default is None and not self.optional


class _Header(BaseModel):
    # grlc has further keys, and files written for it should load.
    model_config = ConfigDict(defer_build=True)

    summary: str = ""
    description: str = ""
    tags: tuple[str, ...] = ()
    parameters: dict[str, Parameter] = {}


@dataclass(frozen=True)
class StoredQuery:
    name: str
    summary: str
    description: str
    tags: tuple[str, ...]
    parameters: Mapping[str, Parameter]
    text: str

    @classmethod
    def read(cls, path: Path) -> "StoredQuery":
        return cls.parse(read_text(path), path)

    @classmethod
    def parse(cls, text: str, path: Path) -> "StoredQuery":
        text = re.sub(r"\r\n?", "\n", text)
        header = _header(path, text)
        if header.parameters:
            _check_parameters(path, text, header.parameters)
        summary = header.summary or path.stem
        return cls(path.stem, summary, header.description, header.tags, header.parameters, text)

    @property
    def gives_graph(self) -> bool:
        return tokens.gives_graph(self.text)

    def values(self, arguments: Mapping[str, object], *, base: str) -> dict[str, Term]:
        """The terms to bind for a caller's arguments, with defaults for the others."""
        for name in arguments:
            if name not in self.parameters:
                advice = suggestion(name, self.parameters) or "It has none."
                raise QueryError(f'{self.name} has no parameter "{name}". {advice}')
        values = {}
        for name, parameter in self.parameters.items():
            given = arguments.get(name)
            argument = parameter.default if given is None else given
            if argument is not None:
                values[name] = self.term(name, argument, base=base)
            elif parameter.required:
                such_as = f", such as {name}={parameter.example}" if parameter.example else ""
                raise QueryError(f'{self.name} needs the parameter "{name}"{such_as}.')
        return values

    def bound(self, arguments: Mapping[str, str], *, base: str) -> str:
        """The text to run. If no parameter is declared, any variable may be given a value."""
        if self.parameters:
            return bind(self.text, self.values(arguments, base=base))
        values = {name: _untyped(argument, base) for name, argument in arguments.items()}
        return bind(self.text, values) if values else self.text

    def example(self, base: str) -> str:
        """Text that runs as it stands on any engine, with defaults and examples bound."""
        values = {
            name: self.shown(name, argument, base=base)
            for name, parameter in self.parameters.items()
            if (argument := parameter.example or parameter.default) is not None
        }
        lines = bind(self.text, values).split("\n")
        body = "\n".join(line for line in lines if not line.startswith(_HEADER)).strip()
        return f"# {' '.join(self.summary.split())}\n{tokens.with_prefixes(body)}\n"

    def shown(self, name: str, text: str, *, base: str) -> Term:
        """A default or an example, for people to read: a name is not spelled out."""
        is_name = self.parameters[name].type == "name"
        return ox.Literal(text.lower()) if is_name else self.term(name, text, base=base)

    def term(self, name: str, argument: object, *, base: str) -> Term:
        """The argument as a term of the parameter's type."""
        kind, default = self.parameters[name].type, self.parameters[name].default or ""
        if str(argument).isalpha():
            base = PREFIXES.get(default.partition(":")[0], base)
        if isinstance(argument, Term):
            if kind != "name":
                return argument
            argument = argument.value
        try:
            return _typed(kind, str(argument), base)
        except (ValueError, KeyError):
            raise QueryError(
                f'{self.name}, parameter "{name}": "{argument}" is not {_EXPECTED[kind]}.'
            ) from None


def stored_queries(files: Iterable[Path]) -> dict[str, StoredQuery]:
    """The queries by name. A later file takes the place of an earlier one of the same name."""
    paths = {path.stem: path for path in files}
    return {name: StoredQuery.read(paths[name]) for name in sorted(paths)}


def _header(path: Path, text: str) -> _Header:
    if _HEADER not in text:
        return _Header.model_construct(parameters={})
    # Other lines stay as empty ones, so that YAML's line numbers are the file's.
    lines = (line[len(_HEADER) :] if line.startswith(_HEADER) else "" for line in text.split("\n"))
    try:
        # Every scalar stays text: `no` and `0042` must not turn into False and 34.
        fields: Any = yaml.load("\n".join(lines), yaml.BaseLoader)
        return _Header.model_validate(fields or {})
    except yaml.YAMLError as error:
        raise InputError(f"{path}: the #+ lines are not valid YAML: {error}") from None
    except RecursionError:
        raise InputError(f"{path}: the #+ lines are nested too deeply.") from None
    except ValidationError as error:
        problem = error.errors()[0]
        where = ".".join(map(str, problem["loc"]))
        raise InputError(f"{path}, #+ {where}: {problem['msg']}.") from None


def _check_parameters(path: Path, text: str, parameters: Mapping[str, Parameter]) -> None:
    try:
        variables = tokens.variables(tokens.parse(text))
    except QueryError as error:
        raise InputError(f"{path}: {error}") from None
    for name, parameter in parameters.items():
        if name == _RESERVED:
            raise InputError(f'{path}: "{name}" picks the answer\'s format. Rename the parameter.')
        if name not in variables:
            raise InputError(f"{path}: the parameter {name} is declared, but ?{name} is not used.")
        for given in filter(None, (parameter.default, parameter.example)):
            try:
                _typed(parameter.type, given, PW.iri)
            except (ValueError, KeyError):
                expected = _EXPECTED[parameter.type]
                raise InputError(f'{path}, {name}: "{given}" is not {expected}.') from None


def _untyped(text: str, base: str) -> Term:
    """An IRI, number or quoted literal as Turtle writes it; anything else is plain text."""
    with suppress(SyntaxError, ValueError):
        (quad,) = ox.parse(
            f"{_DECLARATIONS} <> <> {text} .", ox.RdfFormat.TURTLE, base_iri=base or "urn:x"
        )
        if isinstance(quad.object, Term):
            return quad.object
    return ox.Literal(text)


def _typed(kind: Kind, text: str, base: str) -> Term:
    match kind:
        case "string":
            return ox.Literal(text)
        case "name":
            return ox.Literal(spellings.pattern(text))
        case "iri":
            iri = expand(text.strip().removeprefix("<").removesuffix(">"))
            return ox.NamedNode(iri if ":" in iri.partition("/")[0] else base + iri)
        case "integer":
            return ox.Literal(int(text))
        case "number":
            if not math.isfinite(number := float(text)):
                raise ValueError(text)
            return ox.Literal(number)
        case "boolean":
            return ox.Literal({"true": True, "false": False}[text.lower()])
        case "wkt":
            from placeweave.store.geo import literals

            literals.read(text, GEO.wktLiteral)
            return ox.Literal(text, datatype=ox.NamedNode(GEO.wktLiteral))
