"""Bringing the user's files into a project's data folder, without overwriting any."""

import filecmp
import os
import shutil
from collections.abc import Iterable, Iterator
from itertools import count
from pathlib import Path

from placeweave.files import replacing, with_sidecars


def expand(paths: Iterable[Path]) -> Iterator[Path]:
    """The files named, and those inside the folders named, except hidden and Office lock files."""
    for path in paths:
        if path.is_dir():
            yield from expand(
                sorted(p for p in path.iterdir() if not p.name.startswith((".", "~$")))
            )
        else:
            yield path


def adopt(path: Path, data: Path, project: Path) -> str:
    """The file's name as seen from the data folder. One from outside the project is copied in."""
    if path.parent.resolve().is_relative_to(
        project.resolve()
    ) or path.parent.resolve().is_relative_to(data.resolve()):
        return Path(os.path.relpath(path.parent.resolve() / path.name, data.resolve())).as_posix()
    parts = with_sidecars(path)
    folders = (data if number == 1 else data / str(number) for number in count(1))
    folder = next(f for f in folders if all(_is_free(f / part.name, part) for part in parts))
    for part in parts:
        if not (folder / part.name).exists():
            with replacing(folder / part.name) as draft:
                shutil.copyfile(part, draft)
    return (folder / path.name).relative_to(data).as_posix()


def _is_free(target: Path, source: Path) -> bool:
    return not os.path.lexists(target) or (
        target.is_file() and filecmp.cmp(target, source, shallow=False)
    )
