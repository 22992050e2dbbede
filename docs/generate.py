"""Writes the reference pages from the code. Run `make docs` after changing what they describe."""

import ast
import inspect
import json
from collections.abc import Iterable, Iterator
from itertools import pairwise
from pathlib import Path
from typing import get_args

import typer
from pydantic import BaseModel

import placeweave
from placeweave.cli import app
from placeweave.ontology import Ontology
from placeweave.project.faults import tables_in
from placeweave.project.file import ProjectSettings
from placeweave.project.kinds import KINDS
from placeweave.project.tables import TableSettings
from placeweave.resources import built_in
from placeweave.vocabulary import PW, compact

NOTE = "<!-- Written by docs/generate.py. -->"


def table(header: Iterable[str], rows: Iterable[Iterable[str]]) -> str:
    def line(cells: Iterable[str]) -> str:
        return "| " + " | ".join(" ".join(c.split()).replace("|", "\\|") for c in cells) + " |"

    header = list(header)
    return "\n".join([line(header), "|---" * len(header) + "|", *map(line, rows)])


def _docstrings(model: type[BaseModel]) -> dict[str, str]:
    """The text below each setting. Pydantic could read it, but would at every start-up."""
    found = {}
    for owner in reversed(model.__mro__[: model.__mro__.index(BaseModel)]):
        (definition,) = ast.parse(inspect.getsource(owner)).body
        for pair in pairwise(definition.body):
            match pair:
                case ast.AnnAssign(target=ast.Name(name)), ast.Expr(ast.Constant(text)):
                    found[name] = inspect.cleandoc(text)
    return found


def project_file() -> Iterator[str]:
    yield "# Project file"
    yield "Every setting of `placeweave.toml`. [Building](building.md) shows them in use."
    places = {ProjectSettings: "The top level", TableSettings: "Any table or layer"}
    for model in (models := list(places)):
        yield f"## {places[model]}"
        is_table = issubclass(model, TableSettings) and model is not TableSettings
        yield inspect.cleandoc(model.__doc__ or "")
        if is_table:
            yield "It also takes the settings of [any table or layer](#any-table-or-layer)."
        rows, docstrings = [], _docstrings(model)
        for name, field in model.model_fields.items():
            if is_table and name in TableSettings.model_fields:
                continue
            key = name.replace("_", "-")
            meaning = docstrings.get(name, "") + _upper_limit(field)
            for inner in tables_in(field.annotation):
                if inner not in places:
                    parent = places[model].strip("`") + "." if places[model][0] == "`" else ""
                    places[inner] = f"`{parent}{key}`"
                    models.append(inner)
                meaning += f" See *{places[inner]}*."
            rows.append([f"`{key}`", _default(field), meaning])
        yield table(["Setting", "Default", "Meaning"], rows)

    yield "## Kinds of source"
    yield table(
        ["Kind", "Rows", "Fields for `columns`"],
        ([f"`{name}`", kind.meaning, ", ".join(kind.fields)] for name, kind in KINDS.items()),
    )
    fields = {(n, f.meaning, f.many) for kind in KINDS.values() for n, f in kind.fields.items()}
    yield table(
        ["Field", "Holds", "Several values"],
        ([f"`{name}`", meaning, "yes" * many] for name, meaning, many in sorted(fields)),
    )


def _upper_limit(field) -> str:
    # The bounds of an optional number lie inside its union.
    inner = [it for part in get_args(field.annotation) for it in getattr(part, "__metadata__", ())]
    for rule in [*field.metadata, *(rule for it in inner for rule in getattr(it, "metadata", ()))]:
        if hasattr(rule, "le"):
            return f" At most {rule.le:,}."
        if hasattr(rule, "lt"):
            return f" Under {rule.lt:,}."
    return ""


def _default(field) -> str:
    if field.is_required():
        return "needed"
    value = field.get_default(call_default_factory=True)
    if value in (None, (), {}, "") or isinstance(value, BaseModel):
        return ""
    text = json.dumps(value, ensure_ascii=False)
    return f"`{text}`" if len(text) < 50 else "built in"


def commands() -> Iterator[str]:
    yield "# Commands"
    yield (
        "`-C DIR`, before the command, picks the project folder. Results go to standard output\n"
        "and messages to standard error. The exit status is 0 when done, 1 when the data failed\n"
        "a check or a look-up failed, and 2 for bad input or usage."
    )
    yield from _commands(typer.main.get_command(app).commands, "")


def _commands(group: dict, parent: str) -> Iterator[str]:
    for name, command in group.items():
        inner = getattr(command, "commands", None)
        if not inner or command.invoke_without_command:
            yield f"## {parent}{name}"
            yield inspect.cleandoc(command.help or "")
            if rows := [_parameter(parameter) for parameter in command.params]:
                yield table(["Argument or option", "Meaning"], rows)
        yield from _commands(inner or {}, f"{parent}{name} ")


def _parameter(parameter) -> list[str]:
    is_argument = parameter.param_type_name == "argument"
    names = [parameter.metavar or parameter.name.upper()] if is_argument else parameter.opts
    is_shown = parameter.default not in (None, False, (), []) and not parameter.required
    default = f" Default: `{parameter.default}`." if is_shown else ""
    return [", ".join(f"`{name}`" for name in names), (parameter.help or "") + default]


def ontology() -> Iterator[str]:
    yield "# Ontology"
    yield (
        f"`pw:` is `{PW.iri}`. That address is not registered: a Placeweave site serves\n"
        "the ontology at `/ontology`. The schema is our own design from the papers' prose."
    )
    known = Ontology.load(built_in("ontology").glob("*.ttl"))
    own = [term for term in known.terms.values() if term.iri.startswith(PW.iri)]

    def names(iris: Iterable[str]) -> str:
        return ", ".join(f"`{compact(iri)}`" for iri in sorted(iris))

    def described(term) -> list[str]:
        layer = known.terms[term.layer].label().removesuffix(" layer") if term.layer else ""
        return [names([term.iri]), term.labels["zh"], term.definitions["en"], layer]

    header = ["Term", "中文", "Definition", "Layer"]
    yield "## Classes"
    yield table(
        [*header, "Below"],
        ([*described(t), names(known.most_specific(t.ancestors))] for t in own if t.is_class),
    )
    yield "## Properties"
    yield table(
        [*header, "Of", "Values"],
        ([*described(t), names(t.domain), names(t.range)] for t in own if t.is_property),
    )
    yield "## Individuals"
    yield table(header[:3], (described(t)[:3] for t in own if not (t.is_class or t.is_property)))


def python() -> Iterator[str]:
    yield "# Python"
    yield (
        "These names can be imported from `placeweave`, and are kept stable. Each raises a\n"
        "`PlaceweaveError` for anything that a user can put right. To see progress, call\n"
        "`logging.basicConfig(level=logging.INFO)`."
    )
    for name in placeweave.__all__:
        yield from _member(name, getattr(placeweave, name), "##")


def _member(name: str, member: object, level: str) -> Iterator[str]:
    yield f"{level} `{name}{_signature(member) if inspect.isroutine(member) else ''}`"
    is_ours = inspect.getmodule(member) and inspect.getmodule(member).__name__.startswith(
        "placeweave"
    )
    yield (
        inspect.cleandoc(member.__doc__ or "") if is_ours else f"pyoxigraph's `{member.__name__}`."
    )
    if inspect.ismodule(member):
        for inner in member.__all__:
            if inspect.isroutine(function := getattr(member, inner)):
                yield from _member(f"{name}.{inner}", function, "###")
    elif inspect.isclass(member) and not issubclass(member, Exception | str):
        methods = inspect.getmembers(member, inspect.isroutine)
        yield "\n".join(
            f"- `{inner}{_signature(method)}` {method.__doc__.splitlines()[0]}"
            for inner, method in methods
            if not inner.startswith("_")
            and method.__doc__
            and str(method.__module__).startswith("placeweave")
        )


def _signature(function) -> str:
    parameters = inspect.signature(function).parameters.values()
    plain = [p.replace(annotation=p.empty) for p in parameters if p.name != "self"]
    return str(inspect.Signature(plain))


def pages() -> dict[Path, str]:
    makers = {
        "project-file": project_file,
        "commands": commands,
        "ontology": ontology,
        "python": python,
    }
    return {
        Path(__file__).with_name(f"{name}.md"): "\n\n".join(filter(None, [NOTE, *make()])) + "\n"
        for name, make in makers.items()
    }


if __name__ == "__main__":
    for path, text in pages().items():
        path.write_text(text, "utf-8")
