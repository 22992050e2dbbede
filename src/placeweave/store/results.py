"""An answer, as rows, data frames or RDF."""

from collections.abc import Callable
from contextlib import suppress
from typing import TYPE_CHECKING, Any

import pyoxigraph as ox

from placeweave.store.messages import GRAPH_FORMATS, TABLE_FORMATS, Answer, FormatError
from placeweave.vocabulary import GEO, PREFIXES, XSD

if TYPE_CHECKING:
    import geopandas
    import pandas
    import polars
    import rdflib

Node = ox.NamedNode | ox.BlankNode | ox.Literal | ox.Triple

_NATIVE: dict[str, Callable[[str], object]] = {
    XSD.integer: int,
    XSD.int: int,
    XSD.long: int,
    XSD.decimal: float,
    XSD.double: float,
    XSD.float: float,
    XSD.boolean: {"true": True, "1": True, "false": False, "0": False}.__getitem__,
}
_GEOMETRIES = {GEO.wktLiteral, GEO.gmlLiteral, GEO.geoJSONLiteral}


def native(node: Node | None) -> Any:
    """A number or truth value as Python's own, and any other term as text."""
    if isinstance(node, ox.Literal) and (convert := _NATIVE.get(node.datatype.value)):
        with suppress(ValueError, KeyError):
            return convert(node.value)
    if node is None:
        return None
    return node.value if isinstance(node, ox.NamedNode | ox.Literal) else str(node)


class Result:
    """The whole answer to a query.

    Every answer reads as a table: that of ASK has the column `boolean`, and a graph has `subject`,
    `predicate` and `object`.
    """

    def __init__(self, answer: Answer) -> None:
        self._answer = answer
        self.form = answer.form
        self.columns: list[str]
        self._rows: list[tuple[Node | None, ...]]
        if self.form == "graph":
            self.columns = ["subject", "predicate", "object"]
            self._rows = [tuple(triple) for triple in self.triples()]
        elif isinstance(solutions := self._solutions(), ox.QueryBoolean):
            self.columns, self._rows = ["boolean"], [(ox.Literal(bool(solutions)),)]
        else:
            self.columns = [variable.value for variable in solutions.variables]
            self._rows = [tuple(solution) for solution in solutions]

    def __bool__(self) -> bool:
        """The answer to ASK, or whether there are any rows."""
        return bool(native(self._rows[0][0]) if self.form == "boolean" else self._rows)

    def __len__(self) -> int:
        return len(self._rows)

    def __repr__(self) -> str:
        return f"<Result: {len(self):,} rows of {', '.join(self.columns)}>"

    def terms(self) -> list[dict[str, Any]]:
        """The rows as pyoxigraph's terms, with None where a variable is unbound."""
        return [dict(zip(self.columns, row, strict=True)) for row in self._rows]

    def rows(self) -> list[dict[str, Any]]:
        """The rows as Python values."""
        return [dict(zip(self.columns, map(native, row), strict=True)) for row in self._rows]

    def triples(self) -> list[ox.Triple]:
        """The graph that CONSTRUCT or DESCRIBE gave, as pyoxigraph's triples."""
        if self.form != "graph":
            raise FormatError("Only CONSTRUCT and DESCRIBE give triples.")
        quads = ox.parse(self._answer.body, GRAPH_FORMATS[self._answer.format])
        return [quad.triple for quad in quads]

    def to_polars(self) -> "polars.DataFrame":
        """A column that mixes numbers and text becomes text."""
        import polars as pl

        return pl.DataFrame(
            pl.Series(name, _uniform([native(row[position]) for row in self._rows]))
            for position, name in enumerate(self.columns)
        )

    def to_pandas(self) -> "pandas.DataFrame":
        """The same columns as `to_polars` gives."""
        import pandas as pd

        # pandas' nullable types keep a column of integers whole when some are unbound.
        return pd.DataFrame(
            {column.name: pd.array(column.to_list()) for column in self.to_polars()}
        )

    def to_geopandas(self, geometry: str | None = None) -> "geopandas.GeoDataFrame":
        """Each column of geometry literals as shapes in CRS84. The first is active by default."""
        import geopandas

        from placeweave.store.geo.literals import shapes

        frame, spatial = self.to_pandas(), []
        for position, name in enumerate(self.columns):
            cells = [row[position] for row in self._rows]
            literals = [cell if isinstance(cell, ox.Literal) else None for cell in cells]
            datatypes = [cell.datatype.value if cell else None for cell in literals]
            if name == geometry or not _GEOMETRIES.isdisjoint(datatypes):
                texts = [cell.value if cell else None for cell in literals]
                frame[name] = geopandas.GeoSeries(shapes(texts, datatypes), crs="EPSG:4326")
                spatial.append(name)
        if not self._rows and not spatial:
            return geopandas.GeoDataFrame(frame, geometry=[], crs="EPSG:4326")
        if not spatial or (geometry and geometry not in spatial):
            raise FormatError(
                "The answer has no such geometry. A map needs a query that selects a geo:asWKT "
                "value, and places that have a position."
            )
        return geopandas.GeoDataFrame(frame, geometry=geometry or spatial[0])

    def to_rdflib(self) -> "rdflib.Graph":
        """The graph that CONSTRUCT or DESCRIBE gave."""
        import rdflib

        graph = rdflib.Graph()
        for prefix, iri in PREFIXES.items():
            graph.bind(prefix, iri)
        return graph.parse(data=self.serialize("ntriples"), format="nt")

    def serialize(self, format: str) -> bytes:
        """As json, xml, csv or tsv; a graph as turtle, ntriples, rdfxml, jsonld, nquads or trig."""
        formats = GRAPH_FORMATS if self.form == "graph" else TABLE_FORMATS
        if format not in formats:
            raise FormatError(f"This query's answer comes only as {', '.join(formats)}.")
        if self.form == "graph":
            return ox.serialize(self.triples(), format=GRAPH_FORMATS[format]) or b""
        return self._solutions().serialize(format=TABLE_FORMATS[format]) or b""

    def _solutions(self) -> ox.QuerySolutions | ox.QueryBoolean:
        return ox.parse_query_results(self._answer.body, TABLE_FORMATS[self._answer.format])


def _uniform(values: list[Any]) -> list[Any]:
    kinds = {type(value) for value in values if value is not None}
    if len(kinds) <= 1:
        return values
    convert = float if kinds == {int, float} else str
    return [None if value is None else convert(value) for value in values]
