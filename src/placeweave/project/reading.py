"""Reads the project file."""

import tomllib
from pathlib import Path

from placeweave.errors import InputError, check_format
from placeweave.project.file import FORMAT, ProjectSettings
from placeweave.unpacking import read_text

MAX_BYTES = 10_000_000


def read_settings(path: Path) -> ProjectSettings:
    if path.stat().st_size > MAX_BYTES:
        raise InputError(
            f"{path}: a project file may have {MAX_BYTES:,} bytes. Move long lists into tables."
        )
    try:
        content = tomllib.loads(read_text(path))
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise InputError(f"{path} is not valid TOML: {error}.") from error
    if isinstance(version := content.get("format"), int):
        check_format(path, version, FORMAT)
    return ProjectSettings.checked(content, path)
