"""Reads the project file."""

import re
import tomllib
from pathlib import Path

from placeweave.errors import InputError, check_format
from placeweave.project.file import FORMAT, ProjectSettings
from placeweave.unpacking import read_text

MAX_BYTES = 10_000_000
MAX_KEY_PARTS = 100
"""Reading a dotted key takes the square of its length."""

_LONG_KEY = re.compile(
    rf"""(?:\.[ \t]*+(?:[\w-]++|"[^"\n]*+"|'[^'\n]*+')[ \t]*+){{{MAX_KEY_PARTS}}}"""
)


def read_settings(path: Path) -> ProjectSettings:
    if path.stat().st_size > MAX_BYTES:
        raise InputError(
            f"{path}: a project file may have {MAX_BYTES:,} bytes. Move long lists into tables."
        )
    if _LONG_KEY.search(text := read_text(path)):
        raise InputError(f"{path}: a key may have {MAX_KEY_PARTS} parts.")
    try:
        content = tomllib.loads(text)
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise InputError(f"{path} is not valid TOML: {error}.") from error
    if isinstance(version := content.get("format"), int):
        check_format(path, version, FORMAT)
    return ProjectSettings.checked(content, path)
