"""Columns for the classes and properties of a project's own ontology."""

from collections.abc import Iterator
from dataclasses import replace

import polars as pl

from placeweave import dates
from placeweave.datatypes import FORMS
from placeweave.errors import InputError, suggestion
from placeweave.mapping.iris import resolved
from placeweave.ontology import Term
from placeweave.project.sources import Column
from placeweave.sources import ROW, Table
from placeweave.vocabulary import OWL, PREFIXES, RDF, RDFS, XSD
from placeweave.workflows.build.context import Fragment
from placeweave.workflows.build.identity import Records
from placeweave.workflows.build.references import References
from placeweave.workflows.build.source import Source

_TEXT = {RDFS.Literal, RDF.langString}
_NUMBERS = {
    XSD.integer: Table.integers,
    XSD.decimal: Table.numbers,
    XSD.double: Table.numbers,
    XSD.float: Table.numbers,
}
_TRUTHS = dict.fromkeys(("yes", "y", "1", "是"), "true") | dict.fromkeys(
    ("no", "n", "0", "否"), "false"
)


def targets(source: Source) -> Iterator[str]:
    """The classes that the source's own properties refer to."""
    for name in source.settings.properties:
        if target := _target(source, _declared(source, name)):
            yield target


def fragments(source: Source, records: Records, known: References) -> Iterator[Fragment]:
    if source.settings.type:
        of_type = _declared(source, source.settings.type).iri
        yield Fragment(records.iris.to_frame().with_columns(type=pl.lit(of_type)))
    for name, columns in source.settings.properties.items():
        term = _declared(source, name)
        for column in columns:
            values = _read(source, records, known, term, column)
            header = source.header(records.table, column)
            yield Fragment(values.with_columns(property=pl.lit(term.iri)), "own-property", header)


def with_iris(
    source: Source, table: Table, column: Column, values: pl.DataFrame, name: str
) -> pl.DataFrame:
    """`values` with each `written` cell as a whole IRI, in a column called `name`."""
    texts = values["written"]
    # Browsers show, and people copy, web addresses with their spaces decoded.
    texts = texts.str.replace_all(" ", "%20").zip_with(texts.str.contains("^https?://"), texts)
    values = values.with_columns(resolved(texts, None).alias(name))
    if (faulty := values.filter(pl.col(name).is_null())).height:
        problems = (
            f'"{cell}" is not a whole IRI, such as https://example.org/7.'
            for cell in faulty["written"]
        )
        raise table.error_at(source.header(table, column), faulty, problems)
    return values


def _read(
    source: Source, records: Records, known: References, term: Term, column: Column
) -> pl.DataFrame:
    table = records.table
    values = source.values(table, records.iris, column)
    if target := _target(source, term):
        return known.resolve(table, column, values, target).rename({"target": "resource"})
    if OWL.ObjectProperty in term.types:
        return with_iris(source, table, column, values, "resource")
    datatype = min(term.range - _TEXT, default=None)
    if datatype is None:
        return values.with_columns(text="written")
    header = source.header(table, column) or term.iri
    cells = replace(table, frame=values.select(ROW, pl.col("written").alias(header)))
    return values.with_columns(
        typed=_typed(source, cells, header, datatype), datatype=pl.lit(datatype)
    )


def _typed(source: Source, table: Table, header: str, datatype: str) -> pl.Series:
    """A column's cells as the datatype spells them."""
    if read := _NUMBERS.get(datatype):
        return read(table, header)
    name, cells = datatype.removeprefix(XSD.iri), table.frame[header]
    form = f"^(?:{FORMS.get(name, '(?s).*')})$"
    if datatype == XSD.boolean:
        cells = cells.str.to_lowercase().replace(_TRUTHS)
    elif datatype == XSD.date:
        order, century = source.settings.date_order, source.settings.date_century
        days = dates.parse_column(
            cells.filter(~cells.str.contains(form)), order=order, century=century
        )
        if (unread := cells.is_in(list(days.problems))).any():
            problems = map(days.problems.__getitem__, cells.filter(unread))
            raise table.error_at(header, table.frame.filter(unread), problems)
        cells = cells.replace({cell: date.edtf for cell, date in days.dates.items()})
    if (faulty := ~cells.str.contains(form)).any():
        raise table.refusal(header, faulty, f"is not an xsd:{name}", "Correct it, or the range.")
    return cells


def _target(source: Source, term: Term) -> str | None:
    """The one class of the ontology that is the property's range, if there is one."""
    classes = term.range & {known.iri for known in source.build.ontology.classes}
    return min(classes) if len(term.range) == len(classes) == 1 else None


def _declared(source: Source, name: str) -> Term:
    prefixes = PREFIXES | source.build.settings.prefixes
    prefix, _, local = name.partition(":")
    iri = prefixes[prefix] + local if prefix in prefixes else name
    terms = source.build.ontology.terms
    if iri not in terms:
        namespace = prefixes.get(prefix, name)
        near = (f"{prefix}:{t.removeprefix(namespace)}" for t in terms if t.startswith(namespace))
        raise InputError(
            f'The source "{source.name}" uses {name}, which no ontology file declares. Declare it '
            f"in the project's ontology folder, and its prefix under [prefixes]. "
            + suggestion(name, near)
        )
    return terms[iri]
