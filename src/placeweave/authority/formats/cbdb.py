"""The SQLite edition of the China Biographical Database."""

import sqlite3
from collections import defaultdict
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import Any

from placeweave.authority.records import Record
from placeweave.errors import InputError

# Editions differ in their columns, so whole rows are read.
_QUERIES = {
    "BIOG_MAIN": "SELECT * FROM BIOG_MAIN",
    "ALTNAME_DATA": "SELECT * FROM ALTNAME_DATA",
    "DYNASTIES": "SELECT * FROM DYNASTIES",
    "ADDR_CODES": "SELECT * FROM ADDR_CODES",
}
_UNKNOWN = ("未詳", "未详")


def read(path: Path) -> Iterator[Record]:
    try:
        with closing(sqlite3.connect(f"{path.resolve().as_uri()}?mode=ro", uri=True)) as database:
            yield from _records(database)
    except (sqlite3.Error, KeyError) as error:
        raise InputError(
            f"{path.name} is not a copy of CBDB ({error}). Export other databases as CSV."
        ) from error


def _records(database: sqlite3.Connection) -> Iterator[Record]:
    other_names = defaultdict(list)
    for row in _rows(database, "ALTNAME_DATA"):
        other_names[row["c_personid"]].append(row["c_alt_name_chn"])
    dynasties = {row["c_dy"]: row["c_dynasty_chn"] for row in _rows(database, "DYNASTIES")}
    places = {row["c_addr_id"]: row["c_name_chn"] for row in _rows(database, "ADDR_CODES")}
    for row in _rows(database, "BIOG_MAIN"):
        id = row["c_personid"]
        if names := _known(row["c_name_chn"], *other_names.get(id, ()), row.get("c_name")):
            yield Record(
                id=str(id),
                name=names[0],
                variants=names[1:],
                kind="person",
                birth=_year(row.get("c_birthyear")),
                death=_year(row.get("c_deathyear")),
                active=_year(row.get("c_index_year")),
                periods=_known(dynasties.get(row.get("c_dy"))),
                places=_known(places.get(row.get("c_index_addr_id"))),
                identifiers=(f"cbdb:{id}",),
            )


def _rows(database: sqlite3.Connection, table: str) -> Iterator[dict[str, Any]]:
    """A table's rows. Only `BIOG_MAIN` has to be there."""
    listed = database.execute("SELECT 1 FROM sqlite_master WHERE upper(name) = ?", [table])
    if table == "BIOG_MAIN" or listed.fetchone():
        cursor = database.execute(_QUERIES[table])
        names = [column[0].lower() for column in cursor.description]
        yield from (dict(zip(names, row, strict=True)) for row in cursor)


def _known(*texts: str | None) -> tuple[str, ...]:
    return tuple(dict.fromkeys(text for text in texts if text and text not in _UNKNOWN))


def _year(year: object) -> str:
    """CBDB has 0 for unknown, and -214 for 214 BC."""
    text = str(year or "")
    return f"{text[1:]} BC" if text.startswith("-") else text
