"""Finding the column names in a grid of cells that may start with a title and notes."""

import math
import re
from collections import Counter
from collections.abc import Collection, Sequence
from functools import lru_cache
from statistics import median_high

import polars as pl

from placeweave.errors import InputError
from placeweave.progress import log
from placeweave.sources import numerals
from placeweave.sources.table import ROW, Table, header_key, numbered
from placeweave.text import counted

SEARCHED_ROWS = 100

_TOTAL = re.compile(r"(?i)((grand )?totals?|sum|summe|合\s*[计計]|[总總]\s*[计計])[:：]?")
_FOOTNOTE = re.compile(
    r"(?i)((data )?sources?|notes?|quelle|(数据|资料)?来源|备?注|说明)\s*[:：]"
    r"|(generated|exported|printed) (on|at|by|from)\b|©|```|\(\d+ rows?\)$"
    r"|[*†‡]+ |((grand )?total|[合总]计)\s*[:：]\s*\d"
)
_SUBTOTALS = ("Subtotal", "Sub-total", "Sub total", "SUBTOTAL", "subtotal", "小计", "小計")
_LONGEST_FOOTER = 50

Row = Sequence[str | None]


def count_expected(row: Row, expect: Collection[str]) -> int:
    return len({header_key(cell) for cell in row if cell} & _keys(tuple(expect)))


@lru_cache(maxsize=16)
def _keys(names: tuple[str, ...]) -> frozenset[str]:
    return frozenset(map(header_key, names))


def find_header(rows: Sequence[Row], expect: Collection[str]) -> int:
    """The position of the row with the most expected names, else of the first that is no note."""
    filled = [sum(1 for cell in row if cell and cell.strip()) for row in rows]
    usual = median_high([count for count in filled if count > 1] or [1])

    def is_note(position: int) -> bool:
        """Whether the row is a title or remark, rather than a header with unnamed columns."""
        if filled[position] >= usual or filled[position] <= usual / 2:
            return filled[position] < usual
        full = next((i for i in range(position, len(rows)) if filled[i] >= usual), position)
        has_digits = any(cell and cell.strip()[:1].isdigit() for cell in rows[full])
        return not filled[full - 1] or (full == position + 1 and not has_digits)

    first = next((position for position in range(len(rows)) if not is_note(position)), 0)
    hits = [count_expected(row, expect) for row in rows]
    # Further down, one cell that reads "Y" or "ID" is more likely to be data than a name.
    candidates = [
        i
        for i, count in enumerate(hits)
        if count and (i <= first or count >= min(2, filled[i]) or not filled[i - 1])
    ]
    # A title may be the very word that names a column, so a fuller row wins a tie.
    return max(candidates, key=lambda i: (hits[i], min(filled[i], 2)), default=first)


def below_header(cells: pl.DataFrame, header: int, name: str) -> Table:
    """The rows below the header, under its names, without empty rows and repeats of the header."""
    grid = numbered(cells, cells.height)
    if header >= grid.height or not any(grid.drop(ROW).row(header)):
        if header == 0:
            raise InputError(f"{name} is empty.")
        raise InputError(f"{name}: row {header + 1} is empty, so it cannot be the header row.")
    if any(map(any, grid.drop(ROW).head(header).rows())):
        log.info("%s: the column names are taken from row %d.", name, header + 1)
    titles = grid.drop(ROW).row(header, named=True)
    body = grid.slice(header + 1)
    named = {column: title for column, title in titles.items() if title}
    used = [c for c in titles if c in named or body[c].null_count() < body.height]
    empty = pl.all_horizontal(pl.col(used).is_null())
    repeat = pl.all_horizontal(pl.col(c).eq_missing(title) for c, title in named.items())
    body = body.filter(~(empty | repeat) if len(named) > 1 else ~empty)
    body = _without_footer(_without_subtotals(body, name), name) if len(used) > 1 else body

    positions = {column: position for position, column in enumerate(titles, 1)}
    spelled = distinct([" ".join(named.get(c, f"column {positions[c]}").split()) for c in used])
    names = dict(zip(used, spelled, strict=True))
    return Table(
        body.select(*used, ROW).rename(names),
        name,
        grid=cells,
        header_row=header + 1,
        positions={names[column]: positions[column] for column in used},
    )


def _without_subtotals(body: pl.DataFrame, name: str) -> pl.DataFrame:
    is_subtotal = body.select(pl.coalesce(pl.exclude(ROW)).is_in(_SUBTOTALS)).to_series()
    if not is_subtotal.any():
        return body
    log.info("%s: left out %s.", name, counted(int(is_subtotal.sum()), "subtotal"))
    return body.filter(~is_subtotal)


def _without_footer(body: pl.DataFrame, name: str) -> pl.DataFrame:
    """Without the closing notes, and a row that adds up those above with any lone cells below."""
    end = body.height
    for at in range(1, body.height)[: -_LONGEST_FOOTER - 1 : -1]:
        *cells, _ = body.row(at)
        label, *rest = filter(None, cells)
        if rest and not _is_total(label, cells, body.drop(ROW).head(at)):
            break
        if rest or (end == at + 1 and _FOOTNOTE.match(label)):
            end = at
    if end < body.height:
        *cells, row = body.row(end)
        label = next(filter(None, cells))[:40]
        log.info('%s: from row %d ("%s") on is taken for a footer.', name, row, label)
    return body.head(end)


def _is_total(label: str, cells: Row, above: pl.DataFrame) -> bool:
    def adds_up(cell: str | None, column: pl.Series) -> bool:
        column = numerals.tidy(column.append(pl.Series([cell], dtype=pl.String)))
        mark = numerals.decimal_mark([column]) or "."
        numbers = numerals.to_plain(column, mark).cast(pl.Float64, strict=False)
        return bool(numbers[-1]) and math.isclose(2 * numbers[-1], numbers.sum(), rel_tol=1e-4)

    return bool(_TOTAL.fullmatch(label)) and any(map(adds_up, cells, above))


def distinct(names: Sequence[str]) -> list[str]:
    """The names, with a second "Name" renamed "Name (2)"."""
    # Polars would take * and ^...$ for patterns.
    names = [f"({name})" if re.fullmatch(r"(?s)\*|\^.*\$", name) else name for name in names]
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
