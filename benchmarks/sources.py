"""Reading a large CSV file of points, beside pandas and GeoPandas."""

import sys
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import polars as pl

from benchmarks.harness import Figure, Size, typical, work_folder

_ROWS = {"small": 50_000, "large": 2_000_000}

_PROGRAMS = {
    "Read a CSV file as text": (
        "from placeweave import sources; sources.read_table(PATH)",
        "pandas",
        "import pandas; pandas.read_csv(PATH, dtype=str, keep_default_na=False)",
    ),
    "Read a CSV file of points": (
        "from placeweave import sources; from placeweave.project.tables import TableSettings;"
        "sources.load(TableSettings(file=PATH, x='lon', y='lat'))",
        "GeoPandas",
        "import geopandas;"
        "geopandas.read_file(PATH, X_POSSIBLE_NAMES='lon', Y_POSSIBLE_NAMES='lat', use_arrow=True)",
    ),
}


def run(size: Size) -> Iterator[Figure]:
    rows = _ROWS[size]
    path = _points(rows)
    for work, (program, peer, peer_program) in _PROGRAMS.items():
        ours, theirs = (
            typical([sys.executable, "-c", text.replace("PATH", repr(str(path)))])
            for text in (program, peer_program)
        )
        title = f"{work}, {rows:,} rows"
        yield Figure(title, "Python", ours.seconds, "s", ours.megabytes, peer, theirs.seconds)


def _points(rows: int) -> Path:
    path = work_folder("sources") / f"points-{rows}.csv"
    random = np.random.default_rng(0)
    longitudes, latitudes = (random.random((rows, 2)) + np.array([113, 23])).round(6).T
    pl.DataFrame({"id": np.arange(rows), "lon": longitudes, "lat": latitudes}).with_columns(
        name=pl.format("商店 {}", "id"), category=pl.format("category {}", pl.col("id") % 20)
    ).write_csv(path)
    return path
