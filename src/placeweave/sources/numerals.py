"""Numbers as people write them: 1234.5, 1,234.5, 1.234,5, 1 234,5, 1'234.5 and $1,200."""

from collections.abc import Iterable

import polars as pl

_PATTERNS = {
    mark: (
        rf"^[+-]?(?:(?:[0-9]+|[1-9][0-9]{{0,2}}(?:[{group} '][0-9]{{3}})+{lakhs})"
        rf"(?:[{mark}][0-9]*)?|[{mark}][0-9]+)(?:[eE][+-]?[0-9]+)?$"
    )
    for mark, group, lakhs in [(".", ",", "|[1-9][0-9]?(?:,[0-9]{2})+,[0-9]{3}"), (",", ".", "")]
}
_LARGEST_EXACT_FLOAT = 2.0**53


def are_plain(cells: pl.Series) -> bool:
    """Whether every cell is a number as programs write it."""
    return cells.cast(pl.Float64, strict=False).null_count() == cells.null_count()


def tidy(cells: pl.Series) -> pl.Series:
    """With ASCII digits and spaces, a leading minus, and no currency sign or stray comma."""
    return (
        cells.str.normalize("NFKC")
        .str.replace_many({"−": "-", "–": "-", "’": "'"})
        .str.replace_all(r"\s*\p{Sc}\s*|^, +|,$", "")
        .str.replace(r"^\(([0-9.,]+)\)$|^([0-9.,]+)-$", "-${1}${2}")
    )


def decimal_mark(columns: Iterable[pl.Series]) -> str | None:
    """The mark that most cells can only be read with, or None if they do not tell."""
    lead = 0
    for cells in columns:
        point, comma = (cells.str.contains(pattern).sum() for pattern in _PATTERNS.values())
        lead += int(point) - int(comma)
    return None if lead == 0 else "." if lead > 0 else ","


def ambiguous(cells: pl.Series) -> pl.Series:
    """Which cells, like 1,234, have another value under each decimal mark."""
    return cells.str.contains(r"^[+-]?[1-9][0-9]{0,2}[.,][0-9]{3}$")


def to_plain(cells: pl.Series, mark: str) -> pl.Series:
    """The numbers as programs write them, and null for a cell that is not one."""
    plain = cells.str.replace_all(rf"[^0-9eE+\-{mark}]", "").str.replace(",", ".", literal=True)
    return plain.set(~cells.str.contains(_PATTERNS[mark]).fill_null(False), None)


def to_integers(plain: pl.Series) -> pl.Series:
    """Exact integers, and null for a number that has a fraction or does not fit."""
    exact = plain.cast(pl.Int64, strict=False)
    if exact.null_count() == plain.null_count():
        return exact
    exact = plain.str.replace(r"\.0*$", "").cast(pl.Int64, strict=False)
    floats = plain.cast(pl.Float64, strict=False)
    whole = plain.str.contains("[eE]") & (floats % 1 == 0) & (floats.abs() <= _LARGEST_EXACT_FLOAT)
    return exact.fill_null(floats.set(~whole.fill_null(False), None).cast(pl.Int64))
