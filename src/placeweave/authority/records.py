"""What is asked of an authority, and what it answers."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal, Protocol, Self

from placeweave.errors import PlaceweaveError

Kind = Literal["person", "organisation", "place"]


@dataclass(frozen=True, slots=True, kw_only=True)
class Query:
    """What is known of one person, organisation or place. Texts stay as they were written."""

    name: str
    variants: tuple[str, ...] = ()
    kind: Kind | None = None
    birth: str = ""
    """A date in any wording. For an organisation or a place, its founding."""
    death: str = ""
    active: str = ""
    """A date or a range that falls within the life, such as the date of a building."""
    published: str = ""
    """The date of an edition, which may come long after its author's death."""
    periods: tuple[str, ...] = ()
    places: tuple[str, ...] = ()
    """Native place, nationality, or the places that contain a place."""
    context: str = ""
    """Free text: a biography, occupations, a byline."""
    identifiers: tuple[str, ...] = ()
    """Each as `scheme:value`, made by `authority.identifiers`."""
    point: tuple[float, float] | None = None
    """Longitude and latitude."""
    radius: float = 0.0
    """How many kilometres an area or a line reaches from its point."""

    @classmethod
    def from_row(cls, row: Mapping[str, Any]) -> Self:
        """From fields as JSON or a frame has them: lists for tuples, and empty for unknown."""
        given: dict[str, Any] = {k: tuple(v) if type(v) is list else v for k, v in row.items() if v}
        given.setdefault("name", "")
        return cls(**given)


@dataclass(frozen=True, slots=True, kw_only=True)
class Record(Query):
    """An authority's entry. `name` is its heading."""

    id: str
    undifferentiated: bool = False
    """The heading stands for several people of one name."""


class AuthorityError(PlaceweaveError):
    """An authority could not answer, which says nothing on whether it holds the name."""


class Authority(Protocol):
    """A file or a service in which names are looked up."""

    @property
    def name(self) -> str: ...

    @property
    def version(self) -> str:
        """A file's hash, or the day on which a service was asked."""

    @property
    def size(self) -> int:
        """About how many records there are. The more, the likelier is a namesake."""

    def candidates(self, queries: Sequence[Query]) -> Iterator[Sequence[Record] | AuthorityError]:
        """For each query in turn, the records worth scoring, or why there is no answer."""

    def counts(self, words: Collection[str]) -> Mapping[str, int]:
        """How many records have each folded word in a name. Empty where that is unknown."""

    def get(self, id: str) -> Record | None:
        """The record with this id, if there is one."""

    def search(self, text: str, limit: int = 10) -> Sequence[Record]:
        """Records for a name or the start of one, best first."""
