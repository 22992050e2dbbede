"""Synthetic historic buildings, which bring a scaled city's historical layer up to size."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from placeweave.workflows.demo.contemporary import named
from placeweave.workflows.demo.terrain import Terrain

_BUILDINGS_PER_PERSON = 4


def historic_buildings(terrain: Terrain, count: int, tags: Sequence[str]) -> pl.DataFrame:
    """Buildings in the old fabric. Neighbours tend to share tags and architects."""
    random = terrain.random
    cells = np.sort(terrain.draw(np.exp(1.2 * terrain.age), count))
    fashion = 2 * np.stack([terrain.field(4)[cells] for _ in tags], axis=1)
    first, second = (pl.Series(tags).gather(terrain.choose(fashion)) for _ in range(2))
    people = max(1, count // _BUILDINGS_PER_PERSON)
    architect = (np.arange(count) // _BUILDINGS_PER_PERSON + random.integers(0, 5, count)) % people
    year = random.normal(1905 - 12 * terrain.age[cells], 15).clip(1700, 1948).astype(np.int64)
    frame = terrain.points(cells, scattered=True).with_columns(
        built=year,
        period=np.where(year < 1912, "Qing", "Republican era"),
        tags=first + "; " + second,
        architect=pl.format("Synthetic person {}", pl.Series(architect + 1)),
    )
    return named("Synthetic historic building", frame)
