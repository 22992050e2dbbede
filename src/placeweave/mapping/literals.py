"""The lexical forms of common datatypes, and of language tags."""

import numpy as np
import polars as pl

from placeweave import datatypes
from placeweave.vocabulary import XSD

INTEGERS = tuple(XSD[name] for name in datatypes.INTEGERS)
_EXAMPLES = {
    **dict.fromkeys(("integer", "int", "long", "short"), "42"),
    **dict.fromkeys(("decimal", "double", "float"), "3.7"),
    "boolean": "true",
    "gYear": "0907",
    "gYearMonth": "1905-07",
    "date": "1905-07-31",
    "dateTime": "1905-07-31T14:30:00",
}
# The pattern of each datatype that is checked, and an example to show.
FORMS = {XSD[name]: (datatypes.FORMS[name], example) for name, example in _EXAMPLES.items()} | {
    XSD.nonNegativeInteger: (r"\+?[0-9]+|-0+", "42"),
    XSD.positiveInteger: (r"\+?0*[1-9][0-9]*", "42"),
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
