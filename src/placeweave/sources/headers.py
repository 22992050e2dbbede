"""Finding the column names in a grid of cells that may start with a title and notes."""

from collections import Counter
from collections.abc import Collection, Sequence
from statistics import median_high

import polars as pl

from placeweave.errors import InputError
from placeweave.progress import log
from placeweave.sources.table import ROW, header_key

SEARCHED_ROWS = 100
MAX_COLUMNS = 16_384

Row = Sequence[str | None]


def count_expected(row: Row, expect: Collection[str]) -> int:
    return len({header_key(cell) for cell in row if cell} & set(map(header_key, expect)))


def find_header(rows: Sequence[Row], expect: Collection[str]) -> int:
    """The position of the row with the most expected names, else of the first full one."""
    hits = [count_expected(row, expect) for row in rows]
    filled = [sum(1 for cell in row if cell and cell.strip()) for row in rows]
    if not any(filled):
        return 0
    if any(hits):
        # A title may be the very word that names a column, so a fuller row wins a tie.
        return max(range(len(rows)), key=lambda i: (hits[i], min(filled[i], 2), -i))
    usual = median_high([count for count in filled if count > 1] or [1])
    first_full = next(i for i, count in enumerate(filled) if count >= usual)
    # A header may leave a few columns unnamed, but no empty row parts it from the data.
    header = first_full
    while header and filled[header - 1] > max(1, usual / 2):
        header -= 1
    return header


def below_header(grid: pl.DataFrame, header: int, name: str) -> pl.DataFrame:
    """The rows below the header, under its names, without empty rows and repeats of the header."""
    if header >= grid.height or not any(grid.drop(ROW).row(header)):
        if header == 0:
            raise InputError(f"{name} is empty.")
        raise InputError(f"{name}: row {header + 1} is empty, so it cannot be the header row.")
    if grid.head(header).select(pl.any_horizontal(pl.exclude(ROW).is_not_null()).any()).item():
        log.info("%s: the column names are taken from row %d.", name, header + 1)
    titles = grid.drop(ROW).row(header, named=True)
    body = grid.slice(header + 1)
    named = {column: title for column, title in titles.items() if title}
    used = [c for c in titles if c in named or body[c].null_count() < body.height]
    empty = pl.all_horizontal(pl.col(used).is_null())
    repeat = pl.all_horizontal(pl.col(c).eq_missing(title) for c, title in named.items())
    body = body.filter(~(empty | repeat) if len(named) > 1 else ~empty)
    positions = {column: position for position, column in enumerate(titles, 1)}
    names = distinct([" ".join(named.get(c, f"column {positions[c]}").split()) for c in used])
    return body.select(*(pl.col(c).alias(n) for c, n in zip(used, names, strict=True)), ROW)


def distinct(names: Sequence[str]) -> list[str]:
    """The names, with a second "Name" renamed "Name (2)"."""
    taken = {*names, ROW}
    seen = Counter([ROW])
    result = []
    for name in names:
        seen[name] += 1
        unique = name
        while seen[name] > 1 and (unique := f"{name} ({seen[name]})") in taken:
            seen[name] += 1
        taken.add(unique)
        result.append(unique)
    return result


def check_width(columns: int, name: str) -> None:
    if columns > MAX_COLUMNS:
        raise InputError(f"{name} has over {MAX_COLUMNS:,} columns. Is it a table?")
