"""`map` beside Morph-KGC, on the same YARRRML and the same synthetic CSV files."""

import shutil
import sys
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import polars as pl

from benchmarks.harness import PLACEWEAVE, Figure, Size, Timing, command, peer_python, work_folder

SCALES = {"small": 0.01, "large": 1.0}
PEER = "morph-kgc==2.10.0"
PEER_SETTINGS = """\
[CONFIGURATION]
output_file = peer.nt
number_of_processes = 2
logging_level = ERROR
[city]
mappings = mapping.yml
"""
FROM_PYTHON = (
    "from pathlib import Path; from placeweave import mapping;"
    "mapping.write(mapping.read('mapping.yml'), Path('ours.nt'))"
)


def write_city(folder: Path, scale: float) -> None:
    """About 6.2M distinct triples at scale 1. A few of the `near` rows repeat."""
    random = np.random.default_rng(0)
    cells, pois, pairs, flows = (int(n * scale) for n in (22_664, 180_000, 2_014_000, 620_000))

    def some(limit: int, count: int) -> np.ndarray:
        return random.integers(limit, size=count)

    corners = 113.2 + random.random((cells, 8)).round(6)
    rings = (", ".join(f"{c[i % 8]} {c[i % 8 + 1] - 90}" for i in range(0, 10, 2)) for c in corners)
    tables = {
        "cells": {
            "id": range(cells),
            "population": some(900, cells),
            "wkt": [f"POLYGON(({ring}))" for ring in rings],
        },
        "categories": {"code": range(140), "name": [f"Category {n}" for n in range(140)]},
        "pois": {
            "id": range(pois),
            "name": [f"示例商店{n}" for n in range(pois)],
            "address": [f'{n} "Example" Road' for n in some(999, pois)],
            "brand": [f"Brand & Sons {n}" for n in some(2000, pois)],
            "cell": some(cells, pois),
            "rating": some(50, pois) / 10,
            "category": some(140, pois),
            "x": (113.2 + random.random(pois)).round(6),
            "y": (23.1 + random.random(pois)).round(6),
        },
        "near": {"from": some(cells, pairs), "to": some(cells, pairs)},
        "flows": {
            "id": range(flows),
            "from": some(cells, flows),
            "to": some(cells, flows),
            "count": some(300, flows),
        },
    }
    for name, columns in tables.items():
        pl.DataFrame(columns).write_csv(folder / f"{name}.csv")
    shutil.copy(Path(__file__).with_suffix(".yml"), folder)
    (folder / "peer.ini").write_text(PEER_SETTINGS)


def _fingerprint(path: Path) -> tuple[int, int]:
    """The number of lines, and a hash of them that ignores their order."""
    with path.open("rb") as file:
        hashes = np.fromiter((hash(line.rstrip(b" .\n")) for line in file), np.int64)
    return len(hashes), int(hashes.sum())


def _median(arguments: list[object], output: Path) -> Timing:
    """The middle of three runs, each of which writes a new file."""
    timings = []
    for _ in range(3):
        output.unlink(missing_ok=True)
        timings.append(command(arguments, cwd=output.parent))
    return sorted(timings, key=lambda timing: timing.seconds)[1]


def run(size: Size) -> Iterator[Figure]:
    folder = work_folder(f"mapping-{size}")
    write_city(folder, SCALES[size])
    commands = {
        "command line": [*PLACEWEAVE, "map", "mapping.yml", "-o", "ours.nt"],
        "Python": [sys.executable, "-c", FROM_PYTHON],
    }
    timings = {name: _median(it, folder / "ours.nt") for name, it in commands.items()}
    peer = _median([peer_python(PEER), "-m", "morph_kgc", "peer.ini"], folder / "peer.nt")
    ours, theirs = (_fingerprint(folder / name) for name in ("ours.nt", "peer.nt"))
    if ours != theirs:
        raise RuntimeError(f"The two mappers wrote different triples: compare them in {folder}.")
    for name in ("ours.nt", "peer.nt"):
        (folder / name).unlink()
    for interface, timing in timings.items():
        work = f"map, {ours[0]:,} triples"
        yield Figure(
            work, interface, timing.seconds, "s", timing.megabytes, "Morph-KGC", peer.seconds
        )
