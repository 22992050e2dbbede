"""Keeping a command's output from replacing a file that a project reads."""

import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from urllib.parse import quote

from placeweave.errors import InputError
from placeweave.files import keep_apart, with_sidecars
from placeweave.project import PROJECT_FILE, Project

_KEPT_FOLDERS = ("links", "mappings", "ontology", "runs", "shapes", "sparql")


def check_output(path: Path, *inputs: Path | None, folder: Path | None = None) -> None:
    """For the command's `inputs`, the project in `folder`, and any that the path lies in."""
    keep_apart(path, *inputs)
    if not path.exists():
        return
    for above in filter(None, (folder, *path.resolve().parents)):
        if (above / PROJECT_FILE).is_file() and _is_read(path.resolve(), Project(above.resolve())):
            raise InputError(
                f"{path} is one of the project's own files, and would be lost. "
                "Give the output another name."
            )


def _is_read(path: Path, project: Project) -> bool:
    if any(path.is_relative_to(project.folder / name) for name in _KEPT_FOLDERS):
        return True
    # Mappings and links know a file by its name alone.
    naming = [*project.folder.glob("mappings/*.*"), *project.links.glob("*.tsv")]
    spellings = "|".join(map(re.escape, (path.name, quote(path.name, safe=""))))
    mention = re.compile(rf"(?<![\w.-])(?:{spellings})(?![\w.])".encode())
    if path.is_relative_to(project.folder) and any(mention.search(f.read_bytes()) for f in naming):
        return True
    with suppress(InputError):
        return any(file.resolve() == path for file in _named(project.settings, project))
    return False


def _named(setting: object, project: Project) -> Iterator[Path]:
    """The files that a setting names, at any depth."""
    from placeweave.project.settings import Settings

    match setting:
        case Settings():
            for key, value in setting:
                if key == "file":
                    yield from with_sidecars(project.path(value))
                elif key == "authority" and value:
                    yield project.authority_path(value)
                else:
                    yield from _named(value, project)
        case dict() | tuple():
            for value in setting.values() if isinstance(setting, dict) else setting:
                yield from _named(value, project)
