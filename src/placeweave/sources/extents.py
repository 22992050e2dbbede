"""Refusing a small file that would make a huge table, before the table is made."""

from contextlib import closing, suppress
from pathlib import Path

from placeweave.errors import InputError

MAX_COLUMNS = 16_384
MAX_CELLS_PER_BYTE = 50
"""How many cells a file may make of each of its bytes, once they are over `FREE_CELLS`."""
FREE_CELLS = 20_000_000
MAX_VIEW_STEPS = 100
"""How many steps SQLite may take for each byte of a GeoPackage, once they are over `FREE_STEPS`."""
FREE_STEPS = 500_000_000

_STEPS_BETWEEN_LOOKS = 100_000


def check_width(columns: int, name: str) -> None:
    if columns > MAX_COLUMNS:
        raise InputError(f"{name} has over {MAX_COLUMNS:,} columns. Is it a table?")


def check_cells(rows: int, columns: int, size: int, name: str) -> None:
    """An empty cell takes memory too, though it takes no room in the file's `size` bytes."""
    check_width(columns, name)
    if rows * columns > max(FREE_CELLS, MAX_CELLS_PER_BYTE * size):
        raise InputError(
            f"{name} makes a table of {rows:,} by {columns:,} cells, over {MAX_CELLS_PER_BYTE} "
            "for each of its bytes. Leave out the rows and columns that hold next to nothing."
        )


def check_parquet_lists(path: Path) -> None:
    """Parquet stores a run of equal items in a few bytes."""
    from pyarrow.parquet import read_metadata

    about = read_metadata(path)
    groups = map(about.row_group, range(about.num_row_groups))
    items = sum(group.column(at).num_values for group in groups for at in range(group.num_columns))
    check_cells(items, 1, path.stat().st_size, path.name)


def check_view(path: Path, layer: str) -> None:
    """A GeoPackage's layer may be a query, which GDAL would run however long it takes."""
    import sqlite3

    size = path.stat().st_size
    steps = iter(range(0, max(FREE_STEPS, MAX_VIEW_STEPS * size), _STEPS_BETWEEN_LOOKS))
    # What SQLite alone cannot open or run is left to GDAL.
    with (
        suppress(sqlite3.Error),
        closing(sqlite3.connect(f"{path.resolve().as_uri()}?mode=ro", uri=True)) as database,
    ):
        views = "SELECT 1 FROM sqlite_master WHERE type = 'view' AND name = ? COLLATE NOCASE"
        if not database.execute(views, [layer]).fetchone():
            return
        (columns,) = database.execute(
            "SELECT count(*) FROM pragma_table_info(?)", [layer]
        ).fetchone()
        database.set_progress_handler(lambda: next(steps, None) is None, _STEPS_BETWEEN_LOOKS)
        quoted = layer.replace('"', '""')
        try:
            (rows,) = database.execute(f'SELECT count(*) FROM "{quoted}"').fetchone()
        except sqlite3.OperationalError as error:
            if error.sqlite_errorcode != sqlite3.SQLITE_INTERRUPT:
                raise
            raise InputError(
                f'{path.name}: the view "{layer}" takes over {MAX_VIEW_STEPS} steps for each byte '
                "of the file. If its query is right, save its result as a layer."
            ) from error
        check_cells(rows, columns, size, path.name)
