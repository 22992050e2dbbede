"""RDF terms as a page shows them: values, labelled rows of values, and tables of like nodes."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace

import pyoxigraph as ox

from placeweave.store.results import Node, native
from placeweave.vocabulary import PW, RDF, SOSA
from placeweave.web.pages.addresses import address
from placeweave.web.pages.catalogue import Catalogue, Link
from placeweave.web.pages.description import Properties, Subjects
from placeweave.web.pages.rendering import number

_DEEPEST = 3
_MOST_VALUES = 100
_PICTURES = (".png", ".jpg", ".svg", ".webp")
_FIRST_COLUMNS = (
    PW.property,
    SOSA.observedProperty,
    PW.origin,
    PW.destination,
    PW.rank,
    PW.value,
    PW.observedValue,
)


@dataclass(frozen=True)
class Value:
    text: str = ""
    language: str | None = None
    note: str = ""
    link: Link | None = None
    nested: Sequence["Row"] = ()
    numeric: bool = False


@dataclass(frozen=True)
class Table:
    columns: list[Link]
    rows: list[list[list[Value]]]
    """Row, column, then the values in that cell."""
    nodes: list[str | None] = field(default_factory=list)
    """The address of each row's own page."""


@dataclass(frozen=True)
class Row:
    """A property with its first values, as a list or as a table, and where to see them all."""

    property: Link
    values: Sequence[Value]
    total: int = 0
    more: str | None = None
    table: Table | None = None


@dataclass(frozen=True)
class Values:
    catalogue: Catalogue
    subjects: Subjects = field(default_factory=dict)
    """The triples at hand, in which blank nodes are looked up."""
    rounded: bool = False

    def of(self, node: Node, within: tuple[Node, ...] = ()) -> Value:
        if isinstance(node, ox.NamedNode):
            return Value(link=self._link(node.value))
        if isinstance(node, ox.Literal):
            return self._literal(node)
        if isinstance(node, ox.Triple):
            return Value(str(node))
        if node in within or len(within) >= _DEEPEST or not self.subjects.get(node):
            return Value(note="An unnamed node")
        return Value(nested=self.rows(self.subjects[node], within=(*within, node)))

    def rows(
        self, properties: Properties, omit: Collection[str] = (), within: tuple[Node, ...] = ()
    ) -> list[Row]:
        self.look_up([properties])
        return [
            Row(
                self.catalogue.term(name),
                [self.of(node, within) for node in sorted(nodes, key=str)[:_MOST_VALUES]],
                total=len(nodes),
            )
            for name, nodes in sorted(properties.items(), key=lambda item: _column_order(item[0]))
            if nodes and name not in omit
        ]

    def table(self, records: Mapping[str, Properties], omit: Collection[str]) -> Table:
        """One row for each node, and one column for each property that any of them has."""
        self.look_up(records.values())
        used = {name for record in records.values() for name, nodes in record.items() if nodes}
        names = sorted(used - {RDF.type, *omit}, key=_column_order)
        return Table(
            columns=[self.catalogue.term(name) for name in names],
            rows=[
                [[self.of(node) for node in record.get(name, [])[:_DEEPEST]] for name in names]
                for record in records.values()
            ],
            nodes=[address(self.catalogue.site, iri) for iri in records],
        )

    def look_up(self, records: Iterable[Properties]) -> None:
        """One look-up for all the IRIs is far quicker than one for each."""
        iris = []
        for record in records:
            for name, nodes in record.items():
                iris += [name, *(node.value for node in nodes if isinstance(node, ox.NamedNode))]
        self.catalogue.named(iris)

    def _link(self, iri: str) -> Link:
        link = self.catalogue.name(iri)
        if iri.endswith(_PICTURES) and self.catalogue.run_file(iri):
            return replace(link, pictures=(address(self.catalogue.site, iri),))
        return link

    def _literal(self, literal: ox.Literal) -> Value:
        value = native(literal)
        if isinstance(value, bool):
            return Value("yes" if value else "no")
        if isinstance(value, int | float):
            shorten = self.rounded and isinstance(value, float)
            return Value(number(value) if shorten else literal.value, numeric=True)
        return Value(value, literal.language)


def _column_order(name: str) -> tuple[int, str]:
    first = _FIRST_COLUMNS.index(name) if name in _FIRST_COLUMNS else len(_FIRST_COLUMNS)
    return first, name
