"""The lexical forms of common datatypes, and of language tags."""

import numpy as np
import polars as pl

from placeweave.vocabulary import XSD

_INTEGER = r"[+-]?[0-9]+"
_DECIMAL = r"[+-]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)"
_DOUBLE = rf"{_DECIMAL}(?:[eE]{_INTEGER})?|[+-]?INF|NaN"
_YEAR = r"-?(?:[1-9][0-9]{4,}|[0-9]{4})"
_MONTH = rf"{_YEAR}-(?:0[1-9]|1[0-2])"
_DATE = rf"{_MONTH}-(?:0[1-9]|[12][0-9]|3[01])"
_TIME = r"(?:[01][0-9]|2[0-4]):[0-5][0-9]:[0-5][0-9](?:\.[0-9]+)?"
_ZONE = r"(?:Z|[+-][01][0-9]:[0-5][0-9])?"

INTEGERS = (XSD.integer, XSD.int, XSD.long, XSD.short, XSD.nonNegativeInteger, XSD.positiveInteger)

# The pattern of each datatype that is checked, and an example to show.
FORMS = {
    **dict.fromkeys(INTEGERS, (_INTEGER, "42")),
    **dict.fromkeys((XSD.double, XSD.float), (_DOUBLE, "3.7")),
    XSD.nonNegativeInteger: (r"\+?[0-9]+|-0+", "42"),
    XSD.positiveInteger: (r"\+?0*[1-9][0-9]*", "42"),
    XSD.decimal: (_DECIMAL, "3.7"),
    XSD.boolean: ("true|false|1|0", "true"),
    XSD.gYear: (_YEAR + _ZONE, "0907"),
    XSD.gYearMonth: (_MONTH + _ZONE, "1905-07"),
    XSD.date: (_DATE + _ZONE, "1905-07-31"),
    XSD.dateTime: (f"{_DATE}T{_TIME}{_ZONE}", "1905-07-31T14:30:00"),
}

# BCP 47, less the primary subtags of four letters or more, of which none is registered.
LANGUAGE_TAG = (
    r"(?i-u:[a-z]{2,3}(?:-[a-z]{3}){0,3}(?:-[a-z]{4})?(?:-(?:[a-z]{2}|[0-9]{3}))?"
    r"(?:-(?:[a-z0-9]{5,8}|[0-9][a-z0-9]{3}))*(?:-[0-9a-wyz](?:-[a-z0-9]{2,8})+)*"
    r"(?:-x(?:-[a-z0-9]{1,8})+)?|x(?:-[a-z0-9]{1,8})+)"
)


def lexical(column: pl.Series) -> pl.Series:
    """A column's values as text. Floats have no exponent, which suits xsd:decimal as well."""
    if column.dtype == pl.Struct:
        return column.struct.field("text")
    if not column.dtype.is_float():
        return column.cast(pl.String)
    texts = column.fill_nan(None).cast(pl.String).str.strip_suffix(".0")
    respelled = {
        text: np.format_float_positional(float(text), trim="-").upper()
        for text in texts.filter(texts.str.contains("e|inf")).unique()
    }
    return texts.replace(respelled) if respelled else texts


def natural_datatype(column: pl.Series) -> str | pl.Series | None:
    """The datatype that values have when their mapping names none."""
    if column.dtype == pl.Struct:
        return column.struct.field("datatype")
    if column.dtype.is_integer():
        return XSD.integer
    if column.dtype.is_float():
        return XSD.double
    return XSD.boolean if column.dtype == pl.Boolean else None
