"""Long lists, a page at a time."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Annotated

from fastapi import HTTPException, Query

from placeweave.web.site import Site

SIZE = 50

PageNumber = Annotated[int, Query(ge=1, le=10**8)]


@dataclass(frozen=True)
class Pager:
    site: Site
    parameters: Mapping[str, str | None]
    number: int
    total: int

    def __post_init__(self) -> None:
        if self.number > self.last:
            raise HTTPException(404, f"This list ends at page {self.last:,}.")

    @property
    def last(self) -> int:
        return max(-(-self.total // SIZE), 1)

    def href(self, number: int) -> str:
        given = {name: value for name, value in self.parameters.items() if value}
        return self.site.url(self.site.path, **given, page=str(number))


def offset(number: int) -> int:
    return (number - 1) * SIZE
