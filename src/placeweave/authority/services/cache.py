"""A service's good answers, kept for a month so that a rerun asks only for the rest."""

import json
import sqlite3
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager
from datetime import date, timedelta
from typing import Any

from placeweave.errors import InputError
from placeweave.files import cache_folder, digest

FORMAT = 1
"""Part of the file's name, so that no version reads another's."""
KEPT = timedelta(days=30)


class Cache:
    """Safe to share among threads and processes. Only hashes of questions are stored."""

    def __init__(self, address: str) -> None:
        self._path = cache_folder("services") / f"{digest(address)[:16]}.v{FORMAT}.sqlite"
        self.oldest = date.today().isoformat()
        """The day of the oldest answer that has been used."""
        with self._open() as database:
            database.execute("CREATE TABLE IF NOT EXISTS answer (question PRIMARY KEY, day, json)")
            database.execute("DELETE FROM answer WHERE day < ?", [str(date.today() - KEPT)])

    def get(self, question: object) -> Any:
        """The answer, or None if there is none."""
        with self._open() as database:
            select = "SELECT day, json FROM answer WHERE question = ?"
            if not (row := database.execute(select, [digest(question)]).fetchone()):
                return None
        self.oldest = min(self.oldest, row[0])
        return json.loads(row[1])

    def put(self, answers: Mapping[Any, object]) -> None:
        today = date.today().isoformat()
        rows = [(digest(asked), today, json.dumps(answer)) for asked, answer in answers.items()]
        with self._open() as database:
            database.executemany("INSERT OR REPLACE INTO answer VALUES (?, ?, ?)", rows)

    @contextmanager
    def _open(self) -> Iterator[sqlite3.Connection]:
        try:
            with closing(sqlite3.connect(self._path, timeout=30)) as database, database:
                yield database
        except sqlite3.DatabaseError as error:
            raise InputError(f"The cache {self._path} is unusable: {error}. Delete it.") from None
