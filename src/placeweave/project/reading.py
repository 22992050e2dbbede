"""Reads the project file, and says in plain words what is wrong with it."""

import tomllib
from collections.abc import Iterator
from pathlib import Path
from typing import Any, get_args

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from placeweave.errors import InputError, listing, suggestion
from placeweave.project.file import FORMAT, ProjectSettings
from placeweave.unpacking import read_text


def read_settings(path: Path) -> ProjectSettings:
    try:
        content = tomllib.loads(read_text(path))
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise InputError(f"{path} is not valid TOML: {error}.") from error
    if isinstance(version := content.get("format"), int) and version > FORMAT:
        raise InputError(f"{path} was written for a newer Placeweave. Upgrade to open it.")
    try:
        return ProjectSettings.model_validate(content)
    except ValidationError as error:
        problems = (f"{path}{_problem(details)}" for details in error.errors())
        raise InputError(listing(dict.fromkeys(problems))) from None


def _problem(details: ErrorDetails) -> str:
    names = [part for part in details["loc"] if isinstance(part, str) and "[" not in part]
    where = f", {'.'.join(names)}" if names else ""
    if details["type"] == "missing":
        return f"{where}: this setting is needed."
    if details["type"] == "extra_forbidden":
        return (
            f"{where}: there is no such setting. {suggestion(names[-1], _settings_at(names[:-1]))}"
        )
    message = details["msg"].removeprefix("Value error, ").replace("Input should", "it should")
    return f"{where}: {message.strip()}{'' if message.strip()[-1] in '.?' else '.'}"


def _settings_at(names: list[str]) -> list[str]:
    """The settings of the table that a path leads to. Users' own keys on the way are skipped."""
    table: type[BaseModel] = ProjectSettings
    for name in names:
        if field := table.model_fields.get(name.replace("-", "_")):
            table = next(tables_in(field.annotation), table)
    return [name.replace("_", "-") for name in table.model_fields]


def tables_in(annotation: Any) -> Iterator[type[BaseModel]]:
    """The tables of settings that a setting's type mentions."""
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        yield annotation
    for argument in get_args(annotation):
        yield from tables_in(argument)
