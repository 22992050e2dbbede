"""Knowing a sheet's row again, after the sheet has been sorted, widened or corrected."""

from collections import defaultdict
from functools import cached_property

from placeweave.authority.links import Link
from placeweave.files import digest
from placeweave.sources import header_key
from placeweave.workflows.link.names import Sheet

_ROWS = "urn:placeweave:row:"
_REMARKS = (None, "context", "unused")


class Rows:
    """The identities of a sheet's rows. `origin` names the table that was first linked."""

    def __init__(self, sheet: Sheet, origin: str) -> None:
        own = [column for column in sheet.table.columns if column not in sheet.outputs]
        ids = [c for c in sheet.columns.having("id") if sheet.table.frame[c].is_unique().all()]
        self._origin = _mark(origin + header_key("".join(sheet.columns.having("name"))))
        self._headers = {column: header_key(column) for column in own}
        self._telling = [c for c in own if sheet.columns.roles.get(c) not in _REMARKS]
        self._names = [query.name for query in sheet.queries]
        self.cells: list[dict[str, str]] = [
            {column: cell for column, cell in zip(own, row, strict=True) if cell}
            for row in sheet.table.frame.select(own).iter_rows()
        ]
        """For each row, its filled cells by column."""
        self.iris = [self._iri(at, next(iter(ids), "")) for at in range(len(self.cells))]

    def named(self, name: str) -> dict[str, int]:
        """The position of each distinct row with this name, by its IRI."""
        return self._by_name.get(_as_saved(name), {})

    def fingerprint(self, iri: str, name: str) -> str:
        """The sheet, how many of its rows have the name, and the row's cells.

        They are hashed, so that a file of decisions does not give the sheet away.
        """
        namesakes = self.named(name)
        marks = self._marks(namesakes[iri]).values()
        return ".".join([self._origin, str(len(namesakes)), *sorted(marks)])

    def is_origin_of(self, link: Link) -> bool:
        return link.cells.partition(".")[0] == self._origin

    def heir(self, link: Link) -> str | None:
        """The IRI of the row that a decision's row has plainly become, if there is one."""
        if not (then := set(link.cells.split(".")[2:])):
            return None
        rows = {iri: self._marks(at) for iri, at in self.named(link.subject_label).items()}
        now = {iri: set(marks.values()) for iri, marks in rows.items()}
        # Columns have been added or removed.
        if len(same := [iri for iri, marks in now.items() if marks <= then or then <= marks]) == 1:
            return same[0]
        # Among namesakes, then or now, an edited row cannot be told from another one.
        if len(rows) != 1 or link.cells.split(".")[1] != "1":
            return None
        ((iri, marks),) = rows.items()
        signs = (
            self.is_origin_of(link),
            len(then & now[iri]) * 2 > len(then),
            all(marks[column] in then for column in self._telling),
        )
        return iri if sum(signs) >= 2 else None

    @cached_property
    def _by_name(self) -> dict[str, dict[str, int]]:
        found: dict[str, dict[str, int]] = defaultdict(dict)
        for at, name in enumerate(self._names):
            found[_as_saved(name)][self.iris[at]] = at
        return found

    def _iri(self, at: int, id_column: str) -> str:
        columns = [id_column] if id_column in self.cells[at] else self.cells[at]
        cells = sorted(self._stated(at, column) for column in columns)
        # With the name, since a row may be linked once by its architect and once by its sculptor.
        return _ROWS + digest(self._names[at].lstrip("'"), cells)[:16]

    def _marks(self, at: int) -> dict[str, str]:
        """Empty cells count too: without them, emptying one would pass for removing a column."""
        return {column: _mark(self._stated(at, column)) for column in self._headers}

    def _stated(self, at: int, column: str) -> str:
        # Without the apostrophe that a CSV file gets before a cell that looks like a formula.
        return self._headers[column] + "=" + self.cells[at].get(column, "").lstrip("'")


def _mark(text: str) -> str:
    return digest(text)[:8]


def _as_saved(name: str) -> str:
    """A name as the file of decisions gives it back."""
    return " ".join(name.lstrip("'").split())
