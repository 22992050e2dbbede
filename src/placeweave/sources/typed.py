"""Columns of numbers, dates, lists and structures to the text that a CSV file would hold."""

from collections.abc import Iterator

import polars as pl

from placeweave.sources.headers import distinct
from placeweave.sources.table import LIST_SEPARATOR, Table, numbered


def _float_text(numbers: pl.Expr) -> pl.Expr:
    """The shortest text that reads back as each number, with 7 for 7.0."""
    return numbers.fill_nan(None).cast(pl.String).str.strip_suffix(".0")


def text_table(frame: pl.DataFrame, name: str, *, height: int, unit: str = "row") -> Table:
    """Binary columns are left out, and a structure's fields become `column.field`."""
    columns = [flat for column in frame for flat in _flatten(column)]
    names = distinct([column.name.strip() for column in columns])
    lists = {n for n, column in zip(names, columns, strict=True) if column.dtype == pl.List}
    texts = (
        pl.select(_text(pl.lit(column), column.dtype).alias(n)).to_series()
        for n, column in zip(names, columns, strict=True)
    )
    return Table(numbered(texts, height), name, unit=unit, lists=frozenset(lists))


def _flatten(column: pl.Series) -> Iterator[pl.Series]:
    match column.dtype:
        case pl.Struct():
            for field in column.struct.unnest():
                yield from _flatten(field.alias(f"{column.name}.{field.name}"))
        case pl.Array():
            yield from _flatten(column.arr.to_list())
        case pl.List(inner=pl.Struct() as inner):
            for name in inner.to_schema():
                items = column.list.eval(pl.element().struct.field(name))
                yield from _flatten(items.alias(f"{column.name}.{name}"))
        case pl.List(inner=pl.List() | pl.Array()):
            yield from _flatten(column.list.eval(pl.element().explode()))
        case pl.Binary() | pl.List(inner=pl.Binary()):
            return
        case _:
            yield column


def _text(cells: pl.Expr, dtype: pl.DataType) -> pl.Expr:
    match dtype:
        case pl.List(inner=pl.DataType() as inner):
            return cells.list.eval(_text(pl.element(), inner)).list.join(LIST_SEPARATOR)
        case pl.Datetime():
            return cells.dt.to_string("%Y-%m-%dT%H:%M:%S%.f").str.strip_suffix("T00:00:00")
        case pl.Duration():
            return cells.dt.to_string("iso")
    return _float_text(cells) if dtype.is_float() else cells.cast(pl.String)
