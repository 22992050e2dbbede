"""Results on standard output: a table for people, or one JSON object for scripts."""

import json
import sys
from collections.abc import Iterable, Mapping, Sequence
from typing import Annotated, Any

import typer

from placeweave.text import printable

JsonFlag = Annotated[bool, typer.Option("--json", help="Print one JSON object, not a table.")]


def print_json(result: Mapping[str, Any]) -> None:
    print(json.dumps(result, ensure_ascii=False, default=str))


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Aligned columns. Cells are never cut short, so IRIs can be copied from them."""
    from rich.cells import cell_len

    lines = [list(header), *([_text(cell) for cell in row] for row in rows)]
    widths = [max(map(cell_len, column)) for column in zip(*lines, strict=True)]
    lines.insert(1, ["-" * width for width in widths])
    for line in lines:
        cells = (c + " " * (width - cell_len(c)) for c, width in zip(line, widths, strict=True))
        sys.stdout.write("  ".join(cells).rstrip() + "\n")


def print_rows(name: str, rows: Sequence[Mapping[str, object]], *, as_json: bool) -> None:
    """Rows as a table, or as the JSON object `{name: rows}`."""
    if as_json:
        print_json({name: rows})
    elif rows:
        print_table(list(rows[0]), (list(row.values()) for row in rows))


def _text(cell: object) -> str:
    if cell is None:
        return ""
    if isinstance(cell, bool):
        return "yes" if cell else "no"
    if isinstance(cell, float):
        return f"{cell:.4g}" if abs(cell) < 1000 else f"{cell:.0f}"
    return printable(str(cell))
