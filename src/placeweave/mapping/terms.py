"""Columns of RDF terms from term maps and records."""

from collections import defaultdict
from dataclasses import dataclass, field
from textwrap import indent

import polars as pl

from placeweave import triples
from placeweave.errors import SHOWN_PROBLEMS, InputError, listing
from placeweave.mapping import iris
from placeweave.mapping.literals import FORMS, INTEGERS, LANGUAGE_TAG, lexical, natural_datatype
from placeweave.mapping.records import Records
from placeweave.mapping.rules import Kind, Reference, Template, TermMap, Value, constant, references
from placeweave.progress import log
from placeweave.sources import ROW
from placeweave.vocabulary import compact, is_iri


def texts(value: Value, records: Records, kind: Kind = "Literal") -> pl.Series:
    """A value's text for each record. A template encodes what it puts into an IRI."""
    if isinstance(value, Reference):
        return lexical(records.columns[value.name])
    if (fixed := constant(value)) is not None:
        return pl.Series([fixed]).new_from_index(0, len(records))
    return pl.select(pl.concat_str(_pieces(value, records, kind))).to_series()


def _pieces(value: Template, records: Records, kind: Kind) -> list[pl.Expr]:
    parts = []
    for part in value.parts:
        filled = part if isinstance(part, str) else texts(part, records)
        if isinstance(filled, pl.Series) and kind in ("IRI", "URI"):
            filled = iris.encoded(filled, ascii_only=kind == "URI")
        parts.append(pl.lit(filled))
    return parts


@dataclass
class _Faults:
    """The records that share one fault: how many, and the first few in words."""

    count: int = 0
    shown: list[str] = field(default_factory=list)

    def add(self, records: Records, value: Value, wrong: pl.Series, found: pl.Series) -> None:
        name = next(iter(references(value)), ROW)
        rows = records.columns[ROW].filter(wrong)
        self.count += len(rows)
        room = SHOWN_PROBLEMS - len(self.shown)
        for row, text in zip(rows.head(room), found.filter(wrong), strict=False):
            self.shown.append(records.where(row, name) + (f': "{text:.200}"' if text else ""))

    def __str__(self) -> str:
        return indent(listing(self.shown, self.count), "  ")


@dataclass
class Terms:
    """Makes terms, and keeps account of the values that gave none."""

    base: str | None
    strict: bool
    _skipped: dict[str, _Faults] = field(default_factory=lambda: defaultdict(_Faults))

    def of(self, term_map: TermMap, records: Records) -> pl.Series:
        """The term, or list of terms, of each record, and null where it has none."""
        if not term_map.references and len(records) > 1:
            return self._terms(term_map, next(records.slices(1))).new_from_index(0, len(records))
        return records.each(term_map.references, lambda flat: self._terms(term_map, flat))

    def note_empty(self, term_map: TermMap, records: Records, role: str) -> None:
        """Take account of the records that lack a value which the term needs."""
        for name in references(term_map.value):
            column = records.columns[name]
            if column.dtype != pl.List and (found := lexical(column)).has_nulls():
                faults = self._skipped[f"Skipped, as a value that the {role} needs is empty"]
                faults.add(records, Reference(name), found.is_null(), found)

    def report(self) -> None:
        for cause, faults in self._skipped.items():
            log.warning("%s (%s):\n%s", cause, f"{faults.count:,}", faults)

    def _terms(self, term_map: TermMap, records: Records) -> pl.Series:
        value, kind = term_map.value, term_map.kind
        is_safe = kind in ("IRI", "URI") and iris.always_valid(value)
        if (
            is_safe
            and isinstance(value, Template)
            and references(value)
            and not term_map.conditions
        ):
            return pl.select(triples.iri(*_pieces(value, records, kind))).to_series()
        text = texts(value, records, kind)
        for condition in term_map.conditions:
            same = texts(condition.left, records).eq_missing(texts(condition.right, records))
            text = pl.select(pl.when(same == condition.equal).then(text)).to_series()
        if kind == "Literal":
            return self._literals(text, term_map, records)
        if kind == "BlankNode":
            return "_:b" + text.str.encode("hex")
        if not is_safe:
            text = self._iris(text, value, term_map, records, strict=self.strict)
        return pl.select(triples.iri(pl.lit(text))).to_series()

    def _iris(
        self, text: pl.Series, value: Value, term_map: TermMap, records: Records, *, strict: bool
    ) -> pl.Series:
        base = term_map.base or self.base
        resolved = iris.resolved(text, base)
        if resolved.null_count() > text.null_count():
            wrong = resolved.is_null() & text.is_not_null()
            advice = "Put the value in a template, which encodes it"
            advice += "" if base else ", or give a base IRI"
            if strict or not references(value):
                raise _refusal("a valid IRI", advice, records, value, wrong, text)
            self._skipped[f"Skipped, as not a valid IRI. {advice}"].add(records, value, wrong, text)
        return resolved

    def _literals(self, text: pl.Series, term_map: TermMap, records: Records) -> pl.Series:
        datatype: str | pl.Series | None = None
        language = None
        if value := term_map.language:
            tags = texts(value, records)
            advice = "Write one such as en or zh-Hans"
            _require(LANGUAGE_TAG, "a language tag", advice, records, value, tags)
            language = pl.lit(tags)
        elif value := term_map.datatype:
            if not ((datatype := constant(value)) and is_iri(datatype)):
                names = texts(value, records, "IRI")
                datatype = self._iris(names, value, term_map, records, strict=True)
            if isinstance(datatype, str) and datatype in INTEGERS:
                # Spreadsheets and data frames save whole numbers as 4.0.
                text = text.str.strip_suffix(".0")
            _check_forms(text, datatype, term_map.value, records)
        elif isinstance(term_map.value, Reference):
            datatype = natural_datatype(records.columns[term_map.value.name])
        name = pl.lit(datatype) if isinstance(datatype, pl.Series) else datatype
        terms = triples.literal(pl.lit(text), datatype=name, language=language)
        return pl.select(terms).to_series()


def _check_forms(text: pl.Series, datatype: str | pl.Series, value: Value, rows: Records) -> None:
    for name in FORMS.keys() & ([datatype] if isinstance(datatype, str) else datatype.unique()):
        own = text
        if isinstance(datatype, pl.Series):
            own = pl.select(pl.when(datatype == name).then(text)).to_series()
        pattern, example = FORMS[name]
        advice = f"Write it like {example}, or change the datatype"
        _require(pattern, f"an {compact(name)}", advice, rows, value, own)


def _require(
    pattern: str, what: str, advice: str, records: Records, value: Value, found: pl.Series
) -> None:
    wrong = ~found.str.contains(f"^(?:{pattern})$")
    if wrong.any():
        raise _refusal(what, advice, records, value, wrong, found)


def _refusal(
    what: str, advice: str, records: Records, value: Value, wrong: pl.Series, found: pl.Series
) -> InputError:
    if (fixed := constant(value)) is not None:
        return InputError(f'"{fixed}" in the mapping is not {what}. {advice}.')
    faults = _Faults()
    faults.add(records, value, wrong, found)
    return InputError(f"Not {what}. {advice}:\n{faults}")
