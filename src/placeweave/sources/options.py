"""What a reader is told about a file, where the file does not show it."""

import re
from dataclasses import dataclass
from typing import Literal

from placeweave.errors import InputError


@dataclass(frozen=True, kw_only=True)
class Options:
    """Each means what the setting of its name does in `TableSettings`."""

    sheet: str | int | None = None
    layer: str | None = None
    records: str | None = None
    header_row: int | None = None
    separator: str | None = None
    encoding: str | None = None
    decimal: Literal[".", ","] | None = None

    def __post_init__(self) -> None:
        if self.separator is not None and not re.fullmatch(r"[\t -!#-~]", self.separator):
            raise InputError(
                f'"{self.separator}" is no separator. Give one character, such as ";" or "\\t".'
            )
