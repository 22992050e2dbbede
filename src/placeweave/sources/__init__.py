"""The one reader of users' tables and layers. Every cell remembers its file, row and column."""

from placeweave.sources.formats import is_table, list_tables, read_table
from placeweave.sources.geometry import locate
from placeweave.sources.loading import load, load_cells
from placeweave.sources.table import LIST_SEPARATOR, ROW, Table, header_key
from placeweave.unpacking import read_text

__all__ = [
    "LIST_SEPARATOR",
    "ROW",
    "Table",
    "header_key",
    "is_table",
    "list_tables",
    "load",
    "load_cells",
    "locate",
    "read_table",
    "read_text",
]
