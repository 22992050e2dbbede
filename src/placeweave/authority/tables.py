"""A table's rows as queries or as records."""

from collections.abc import Callable
from typing import Any

import polars as pl

from placeweave.authority import identifiers, years
from placeweave.authority.columns import KINDS, Columns
from placeweave.authority.index import SCHEMA
from placeweave.authority.records import Query
from placeweave.errors import InputError
from placeweave.progress import log
from placeweave.sources import LIST_SEPARATOR, Table, header_key
from placeweave.text import fold

_LIMITS = {"longitude": 180, "latitude": 90}
_NO_VALUE = r"(?i)^(n/?a|null|none|nan|unknown|n\.?d\.?|未知|不详|未详|[-–—?]+)$"


def queries(table: Table, columns: Columns) -> list[Query]:
    """One query for each row. A row without a name gives one whose name is empty."""
    warn_of_unread_dates(table, columns)
    rows = described(table, columns).drop("id", "undifferentiated").iter_rows(named=True)
    return [Query.from_row(row) for row in rows]


def described(table: Table, columns: Columns) -> pl.DataFrame:
    """The rows in the columns of `index.SCHEMA`."""
    table = table.with_columns(
        *(
            pl.when(~pl.col(column).str.contains(_NO_VALUE)).then(column)
            for column, role in columns.roles.items()
            if role not in ("id", "name", "family", "given", "middle")
        )
    )

    def text(*roles: str, between: str = " ") -> pl.Expr:
        cells = [column for role in roles for column in columns.having(role)]
        return pl.concat_str(cells, separator=between, ignore_nulls=True) if cells else pl.lit("")

    inverted = pl.concat_str(text("family"), text("given", "middle"), separator=", ")
    return table.frame.select(
        pl.first().alias("any column, to give constants a length"),
        id=text("id"),
        name=text("name") if columns.having("name") else inverted.str.strip_chars(", "),
        variants=_items(text("variants", between=LIST_SEPARATOR)),
        kind=pl.lit(columns.kind) if columns.kind else _kinds(table, columns),
        birth=text("birth") if columns.having("birth") else _from_life(table, columns, 0),
        death=text("death") if columns.having("death") else _from_life(table, columns, 1),
        active=text("active", between="/"),
        published=text("published", between="/"),
        periods=_items(text("period", between=LIST_SEPARATOR)),
        places=_items(text("place", between=LIST_SEPARATOR)),
        context=text("context", "life", between="; "),
        identifiers=_identifiers(table, columns),
        point=_points(table, columns),
        radius=_radii(table, columns),
        undifferentiated=pl.lit(None),
    ).select(pl.col(name).cast(kind) for name, kind in SCHEMA.items())


def _items(cells: pl.Expr) -> pl.Expr:
    return cells.str.extract_all(r"[^|\s](?:[^|]*[^|\s])?")


def _each(table: Table, column: str, read: Callable[[str], Any]) -> pl.Expr:
    """A column with each distinct cell read once."""
    values = {cell: read(cell) for cell in table.frame[column].drop_nulls().unique()}
    return pl.col(column).replace_strict(values, default=None, return_dtype=pl.String)


def _kinds(table: Table, columns: Columns) -> pl.Expr:
    for column in columns.having("kind"):
        return _each(table, column, lambda cell: KINDS.get(header_key(fold(cell))))
    return pl.lit(None)


def _from_life(table: Table, columns: Columns, event: int) -> pl.Expr:
    for column in columns.having("life"):
        return _each(
            table, column, lambda cell: years.span_text(years.life(cell)[event])
        ).fill_null("")
    return pl.lit("")


def _identifiers(table: Table, columns: Columns) -> pl.Expr:
    found = [
        _checked_identifiers(table, column, scheme)
        for column, scheme in columns.roles.items()
        if scheme in identifiers.SCHEMES
    ]
    for column in columns.having("id"):
        qualified = table.filter(pl.col(column).str.contains(identifiers.BEGINNING))
        found.append(_each(qualified, column, identifiers.recognise))
    return _items(pl.concat_str(*found, pl.lit(""), separator=LIST_SEPARATOR, ignore_nulls=True))


def _checked_identifiers(table: Table, column: str, scheme: str) -> pl.Expr:
    def read(cell: str) -> str | None:
        try:
            values = cell.split(LIST_SEPARATOR)
            return LIST_SEPARATOR.join(identifiers.identifier(scheme, value) for value in values)
        except InputError:
            return None

    found = table.frame.select(_each(table, column, read)).to_series()
    if (faulty := found.is_null() & table.frame[column].is_not_null()).any():
        known = identifiers.SCHEMES[scheme]
        advice = f"Write one such as {known.example}, or leave the cell empty."
        raise table.refusal(column, faulty, f"is not an id of {known.title}", advice)
    return pl.lit(found)


def _points(table: Table, columns: Columns) -> pl.Expr:
    if not all(columns.having(role) for role in _LIMITS):
        return pl.lit(None)
    degrees = []
    for role, limit in _LIMITS.items():
        column = columns.having(role)[0]
        degrees.append(_numbers(table, column, "degrees such as 31.24"))
        if (faulty := degrees[-1].abs() > limit).any():
            advice = "Give degrees, and check that the two columns are not swapped."
            raise table.refusal(column, faulty, f"is not a {role}", advice)
    x, y = map(pl.lit, degrees)
    # 0, 0 is how databases write "unknown".
    return pl.when(x.abs() + y.abs() > 0).then(pl.concat_list(x, y))


def _radii(table: Table, columns: Columns) -> pl.Expr:
    for column in columns.having("radius"):
        return pl.lit(_numbers(table, column, "kilometres such as 2.5").abs())
    return pl.lit(None)


def _numbers(table: Table, column: str, wanted: str) -> pl.Series:
    try:
        return table.numbers(column)
    except InputError as error:
        # The last line is advice for a project's sources.
        cells = str(error).rpartition("\n")[0]
        raise InputError(f"{cells}\nWrite {wanted}, or leave it empty.") from error


def warn_of_unread_dates(table: Table, columns: Columns) -> None:
    for column in (*columns.having("birth"), *columns.having("death")):
        cells = table.frame[column]
        # Whatever holds a year of four digits can be read.
        odd = cells.filter(~cells.str.contains(rf"{_NO_VALUE}|\b(1\d|20)\d\d\b")).unique()
        if unread := [cell for cell in odd if cell.strip("0-") and not years.span(cell)]:
            advice = "Those rows are matched without it."
            log.warning("%s", table.refusal(column, cells.is_in(unread), "gives no year", advice))
