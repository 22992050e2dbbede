"""The project folder and its file, `placeweave.toml`."""

from __future__ import annotations

import os
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Self

from placeweave.errors import InputError
from placeweave.resources import Folder, built_in

if TYPE_CHECKING:
    from placeweave.project.file import ProjectSettings

PROJECT_FILE = "placeweave.toml"


@dataclass(frozen=True)
class Project:
    folder: Path

    @classmethod
    def open(cls, folder: str | Path) -> Self:
        if not Path(folder, PROJECT_FILE).is_file():
            here = Path(folder).resolve()
            above = next((up for up in here.parents if (up / PROJECT_FILE).is_file()), None)
            raise InputError(
                f"{here} has no {PROJECT_FILE}. Name a project's folder with -C {above or 'DIR'}, "
                "or start one with: placeweave init DIR FILE..."
            )
        return cls(Path(folder))

    @cached_property
    def settings(self) -> ProjectSettings:
        from placeweave.project.reading import read_settings

        return read_settings(self.file)

    @property
    def file(self) -> Path:
        return self.folder / PROJECT_FILE

    @property
    def releases(self) -> Path:
        return self.folder / "releases"

    @property
    def runs(self) -> Path:
        return self.folder / "runs"

    @property
    def links(self) -> Path:
        return self.folder / "links"

    def path(self, name: str) -> Path:
        """A data file that the project file names."""
        return self.folder / Path(self.settings.data).expanduser() / name.replace("\\", "/")

    def authority_path(self, name: str) -> Path:
        """An authority file that the project file names: in the data folder, or else beside it."""
        places = self.path(name), self.folder / name
        return next(filter(Path.exists, places), places[0])

    def name_of(self, file: Path) -> str:
        """The name that `path` takes back to a data file."""
        return Path(os.path.relpath(file, self.path("."))).as_posix()

    def own_files(self, folder: Folder, *suffixes: str) -> list[Path]:
        """The project's additions to one of the four built-in folders."""
        return _listing(self.folder / folder, suffixes)

    def all_files(self, folder: Folder, *suffixes: str) -> list[Path]:
        """The built-in files of a folder, and then the project's own."""
        return _listing(built_in(folder), suffixes) + self.own_files(folder, *suffixes)


def _listing(folder: Path, suffixes: tuple[str, ...]) -> list[Path]:
    return sorted(file for file in folder.glob("[!.]*") if file.suffix.lower() in suffixes)
