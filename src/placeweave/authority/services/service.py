"""What every service does alike: from queries to searches, through the cache, to records."""

import re
import unicodedata
from abc import ABC, abstractmethod
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import asdict
from typing import Any, ClassVar, NamedTuple

from placeweave.authority import identifiers
from placeweave.authority.names import search_text
from placeweave.authority.profiles import profile
from placeweave.authority.records import AuthorityError, Kind, Query, Record
from placeweave.authority.services.cache import Cache
from placeweave.authority.services.transport import Transport
from placeweave.text import fold, has_han

MAX_SPELLINGS = 4
MAX_CHARACTERS = 200

_OPERATORS = re.compile(r"""[-+=&|<>!(){}\[\]^"~*?:\\/,.;#@$%\x00-\x1f]""")


class Search(NamedTuple):
    text: str
    kind: Kind | None = None

    @property
    def words(self) -> str:
        """The text with nothing that a search engine takes for an operator, such as `:` or `OR`."""
        return " ".join(_OPERATORS.sub(" ", self.text).lower().split())


Answers = dict[Search, list[Record] | AuthorityError]


class Service(ABC):
    """An `Authority` that is asked over HTTP. `get` and `search` raise `AuthorityError`."""

    address: ClassVar[str]
    pause: ClassVar[float] = 1.0
    """Seconds between requests."""
    schemes: ClassVar[tuple[str, ...]] = ()
    """Those of the service's own identifiers."""
    records: ClassVar[int] = 1_000_000
    """Roughly how many it holds."""
    page: ClassVar[int] = 20
    """How many records to ask for."""
    batch: ClassVar[int] = 1
    """How many searches go in a request."""
    finds_years: ClassVar[bool] = False
    """Whether a year among a search's words narrows it to the headings with that year."""

    def __init__(self, name: str, transport: Transport) -> None:
        self.name = name
        self._transport = transport
        self._cache = Cache(str(transport.url(transport.address)))

    @abstractmethod
    def _find(self, searches: Sequence[Search]) -> list[list[Record]]:
        """The records for each of at most `batch` searches."""

    @abstractmethod
    def _fetch(self, id: str) -> Record | None:
        """One record, by `scheme:value` if the service has `schemes`, and else by its id."""

    @property
    def version(self) -> str:
        return self._cache.oldest

    @property
    def size(self) -> int:
        return self.records

    @property
    def _edition(self) -> str:
        """What the service says of its data's version. Answers about another are not reused."""
        return ""

    def counts(self, words: Collection[str]) -> Mapping[str, int]:
        return {}

    def candidates(self, queries: Sequence[Query]) -> Iterator[list[Record] | AuthorityError]:
        for start in range(0, len(queries), self.batch):
            searches = [(query, _searches(query)) for query in queries[start : start + self.batch]]
            answers = self._answers(search for _, own in searches for search in own)
            for query, own in searches:
                try:
                    yield self._gathered(query, {search: answers[search] for search in own})
                except AuthorityError as error:
                    yield error

    def get(self, id: str) -> Record | None:
        """The record with this id or IRI."""
        if not (key := self._key(id.strip())):
            return None
        if row := self._cache.get(("record", self._edition, key)):
            return Record.from_row(row)
        if record := self._fetch(key):
            self._cache.put({("record", self._edition, key): asdict(record)})
        return record

    def search(self, text: str, limit: int = 10) -> list[Record]:
        return _records(self._answers(_searches(Query(name=text))))[:limit]

    def _gathered(self, query: Query, answers: Answers) -> list[Record]:
        """A query's candidates. If any search for it failed, the rest cannot speak for it."""
        found = _records(answers)
        birth = profile(query).life.birth
        # A common name has more bearers than one page of hits shows.
        if self.finds_years and answers and birth and birth[0] == birth[1]:
            first, year = next(iter(answers)), str(birth[0])
            if not any(year in f"{record.name} {record.birth}" for record in found):
                found += _records(self._answers([first._replace(text=f"{first.text} {year}")]))
        own = (known for known in query.identifiers if known.partition(":")[0] in self.schemes)
        return [*filter(None, map(self.get, own)), *found]

    def _answers(self, searches: Iterable[Search]) -> Answers:
        answers: Answers = {search: [] for search in searches}
        edition, new = self._edition, []
        for search in answers:
            if (rows := self._cache.get(("search", edition, search))) is None:
                new.append(search)
            else:
                answers[search] = [Record.from_row(row) for row in rows]
        for start in range(0, len(new), self.batch):
            asked = new[start : start + self.batch]
            try:
                found = dict(zip(asked, self._find(asked), strict=True))
            except AuthorityError as error:
                answers.update(dict.fromkeys(asked, error))
                continue
            answers.update(found)
            kept: dict[object, Any] = {}
            for search, records in found.items():
                kept["search", edition, search] = rows = [asdict(record) for record in records]
                kept |= {("record", edition, self._key(row["id"])): row for row in rows}
            self._cache.put(kept)
        return answers

    def _key(self, id: str) -> str | None:
        """One spelling for an id, its IRI and its prefixed form. None if it is not ours."""
        spellings = [id, *(f"{scheme}:{id}" for scheme in self.schemes)]
        known = identifiers.recognised(spellings)
        return next((key for key in known if key.partition(":")[0] in self.schemes), None)


def listed(value: Any) -> list[Any]:
    """JSON made from XML has a lone value where a list has one item, and none where it is empty."""
    return value if isinstance(value, list) else [] if value in (None, "") else [value]


def _searches(query: Query) -> list[Search]:
    """One for the name, one for its simplified characters, and some for its variants."""
    texts = [search_text(name) for name in (query.name, *query.variants) if name.strip()]
    texts[1:1] = [fold(text) for text in texts[:1] if has_han(text)]
    composed = (unicodedata.normalize("NFC", text[:MAX_CHARACTERS]) for text in texts)
    searches = (Search(text, query.kind) for text in dict.fromkeys(composed))
    return [search for search in searches if search.words][:MAX_SPELLINGS]


def _records(answers: Answers) -> list[Record]:
    records: dict[str, Record] = {}
    for answer in answers.values():
        if isinstance(answer, AuthorityError):
            raise answer
        records |= {record.id: record for record in answer}
    return list(records.values())
