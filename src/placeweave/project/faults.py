"""What is wrong with a setting, in plain words."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any, get_args

from pydantic import BaseModel
from pydantic_core import ErrorDetails

from placeweave.errors import suggestion


def explained(details: ErrorDetails, root: type[BaseModel], file: Path | None) -> str:
    names = [part for part in details["loc"] if isinstance(part, str) and "[" not in part]
    where = ", ".join(filter(None, [str(file or ""), ".".join(names)]))
    if details["type"] == "missing":
        problem = "this setting is needed."
    elif details["type"] == "extra_forbidden":
        problem = f"there is no such setting. {suggestion(names[-1], _names(root, names[:-1]))}"
    else:
        message = details["msg"].removeprefix("Value error, ").replace("Input should", "it should")
        problem = message.strip() + ("" if message.strip()[-1] in ".?" else ".")
    return f"{where}: {problem}" if where else problem


def _names(table: type[BaseModel], path: list[str]) -> list[str]:
    """The settings of the table that a path leads to. Users' own keys on the way are skipped."""
    for name in path:
        if field := table.model_fields.get(name.replace("-", "_")):
            table = next(tables_in(field.annotation), table)
    return [name.replace("_", "-") for name in table.model_fields]


def tables_in(annotation: Any) -> Iterator[type[BaseModel]]:
    """The tables of settings that a setting's type mentions."""
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        yield annotation
    for argument in get_args(annotation):
        yield from tables_in(argument)
