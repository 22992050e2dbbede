"""Sources whose rows are things in their own right: sites, persons, events, shops and the like."""

from collections.abc import Iterator
from itertools import repeat

import numpy as np
import polars as pl
import shapely

from placeweave.errors import InputError
from placeweave.progress import log
from placeweave.project.sources import Column
from placeweave.sources import ROW
from placeweave.text import counted
from placeweave.vocabulary import PW
from placeweave.workflows.build import dating, keys, own_terms, references
from placeweave.workflows.build.context import Fragment
from placeweave.workflows.build.identity import identify
from placeweave.workflows.build.references import References, named_things, usual_spelling
from placeweave.workflows.build.source import Source

# A tenth of a millimetre, so that outlines which meet in the source still do.
_DECIMALS = 9


def targets(source: Source) -> list[str]:
    """The classes that a source's columns refer to."""
    fields = (source.kind.fields[name] for name in source.settings.columns)
    found = {field.target for field in fields} | {*own_terms.targets(source)}
    found |= {PW.Brand} if source.settings.chains else set()
    return sorted(filter(None, found))


class RecordSource:
    def __init__(
        self, source: Source, known: References, periods: pl.DataFrame, categories: pl.Series
    ) -> None:
        self._source, self._references, self._periods = source, known, periods
        self._known_categories = categories
        self._records = identify(source)
        self._table, self._iris = self._records.table, self._records.iris

    def fragments(self) -> Iterator[Fragment]:
        source = self._source
        assert source.kind.type
        yield source.provenance()
        rows = self._table.frame.select(ROW, iri=self._iris, id=source.cells(self._table, "id"))
        yield Fragment(rows.with_columns(type=pl.lit(source.kind.type), source=pl.lit(source.iri)))
        yield from self._names(source.kind.type, rows)
        yield from self._geometries()
        yield from self._categories()
        yield from self._chains()
        yield from dating.Dating(source, self._records, self._periods).fragments()
        for field, columns in source.settings.columns.items():
            for column in columns:
                if (frame := self._field(field, column)) is not None:
                    yield Fragment(frame, header=source.header(self._table, column))
        yield from own_terms.fragments(source, self._records, self._references)
        yield from self._references.created()

    def _values(self, column: Column) -> pl.DataFrame:
        return self._source.values(self._table, self._iris, column)

    def _field(self, name: str, column: Column) -> pl.DataFrame | None:
        """The values of a field that needs nothing but its own column."""
        field = self._source.kind.fields[name]
        if field.target:
            values = self._references.resolve(
                self._table, column, self._values(column), field.target
            )
            return values.rename({"target": name})
        if field.form == "iri":
            return own_terms.with_iris(
                self._source, self._table, column, self._values(column), name
            )
        if field.many:
            return self._values(column).with_columns(pl.col("written").alias(name))
        return None

    def _names(self, of_type: str, rows: pl.DataFrame) -> Iterator[Fragment]:
        """The first name in each language is the label. Any further one is another name."""
        source = self._source
        ids = rows.select("iri", written="id").drop_nulls()
        ways = [[ids], *([*map(self._values, source.columns(f))] for f in ("name", "other-name"))]
        if any(
            of_type in source.build.ontology.descendants(t) for t in self._references.directories
        ):
            for rank, frames in enumerate(ways):
                for texts in frames:
                    own = references.entries(texts.with_columns(source=pl.lit(source.iri)), rank)
                    self._references.include(own, of_type)
        if not ways[1]:
            return

        names = pl.concat(ways[1]).unique(
            ["iri", "language", "written"], keep="first", maintain_order=True
        )
        is_first = pl.struct("iri", "language").is_first_distinct()
        labels = names.filter(is_first).with_columns(name="written")
        others = names.filter(~is_first).with_columns(pl.col("written").alias("other-name"))
        header = source.header(self._table, source.columns("name")[0])
        yield Fragment(labels, header=header)
        yield Fragment(others, header=header)
        yield from references.concepts(source.build, labels, of_type)

    def _geometries(self) -> Iterator[Fragment]:
        source, table = self._source, self._table
        assert source.kind.type
        is_place = source.kind.type in source.build.ontology.descendants(PW.Place)
        if table.shapes is None:
            if is_place:
                log.warning(
                    "%s has no positions. Set x and y, or wkt, if it holds any.", table.name
                )
            return
        rows = pl.DataFrame({"iri": self._iris}).with_row_index("at")
        rows = rows.filter(~shapely.is_missing(table.shapes))
        shapes = table.shapes.copy()
        for _, positions in (
            rows.filter(pl.col("iri").is_duplicated()).group_by("iri").agg("at").rows()
        ):
            parts = np.array(list(set(shapes[positions])), dtype=object)
            shapes[positions[0]] = (
                parts[0] if len(parts) == 1 else shapely.union_all(shapes[positions])
            )
        rows = rows.unique("iri", keep="first", maintain_order=True)
        shapes = shapes[rows["at"].to_numpy()]

        if source.kind.type == PW.Zone and (flat := shapely.area(shapes) == 0).any():
            faulty = table.frame[rows["at"].filter(flat)]
            raise table.error_at(None, faulty, repeat("a zone has to be a polygon."))
        if is_place and (unplaced := self._iris.n_unique() - len(rows)):
            log.warning(
                "%s: no position, and so no region, for %s.",
                table.name,
                counted(unplaced, "record"),
            )
        wkt = pl.Series(shapely.to_wkt(shapes, rounding_precision=_DECIMALS), dtype=pl.String)
        located = rows.select("iri", geometry=pl.col("iri") + "/geometry", wkt=wkt)
        yield Fragment(located if is_place else located.with_columns(type=pl.lit(PW.Place)))

    def _categories(self) -> Iterator[Fragment]:
        source, table = self._source, self._table
        if not (source.columns("category") or source.columns("subcategory")):
            return
        top, sub = source.cells(table, "category"), source.cells(table, "subcategory")
        rows = (
            pl.DataFrame([self._iris, top, sub]).group_by("iri").agg(pl.all().drop_nulls().first())
        )
        # A subcategory with no category above it stands at the first level.
        names = rows.select(
            "iri",
            top=pl.coalesce("category", "subcategory"),
            sub=pl.when(pl.col("category").is_not_null()).then("subcategory"),
        ).drop_nulls("top")
        kinds = names.select("top", "sub").unique()
        category = source.build.iri("category/") + keys.of_name(kinds["top"])
        kinds = kinds.with_columns(
            category=category, subcategory=category + "/" + keys.of_name(kinds["sub"])
        )
        rows = names.join(kinds, on=["top", "sub"], nulls_equal=True)
        yield Fragment(rows.select("iri", "category", "subcategory"))
        yield Fragment(
            kinds.select(pl.col("category").alias("subcategory-of"), iri="subcategory").drop_nulls()
        )

        described = self._known_categories.str.strip_chars("<>")
        for field, name in (("category", "top"), ("subcategory", "sub")):
            language = next((c.language for c in source.columns(field)), None) or source.language
            mentions = rows.select(iri=field, written=name, language=pl.lit(language, pl.String))
            mentions = mentions.drop_nulls("iri").filter(~pl.col("iri").is_in(described.implode()))
            yield from named_things(source, usual_spelling(mentions), PW.Category)

    def _chains(self) -> Iterator[Fragment]:
        source = self._source
        if not source.settings.chains:
            return
        if not source.columns("name"):
            raise InputError(f'The source "{source.name}" sets chains, so it needs a name column.')
        column = source.columns("name")[0]
        names = self._values(column)
        names = names.with_columns(key=keys.of_name(names["written"]))
        shared = names.filter(pl.col("iri").n_unique().over("key") >= source.settings.chains)
        branded = self._iris.filter(source.cells(self._table, "brand").is_not_null())
        shops = shared.drop("key").filter(~pl.col("iri").is_in(branded.implode()))
        shops = self._references.resolve(self._table, column, shops, PW.Brand)
        yield Fragment(shops.rename({"target": "brand"}))
