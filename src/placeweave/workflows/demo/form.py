"""Synthetic buildings, and indicators that depend on their form."""

import numpy as np
import polars as pl

from placeweave.workflows.demo.terrain import CELL, Terrain, boxes

YEARS = (2016, 2024)

# Lanes, blocks, slabs, towers and parks: buildings across and up a cell, the share of each plot's
# side that they fill, and their floors.
_ACROSS = np.array([4, 2, 1, 1, 0])
_UP = np.array([4, 2, 3, 1, 0])
_FILL = np.array([0.88, 0.8, 0.6, 0.5, 0])
_FLOORS = np.array([2.5, 6, 9, 24, 0])
_STREET = 5


def buildings(terrain: Terrain) -> pl.DataFrame:
    """Footprints, each with its `cell`, `floors` and `area`."""
    random, age, bustle = terrain.random, terrain.age, terrain.bustle
    local = [terrain.field(1.2) for _ in _FLOORS]
    leaning = [age, 0.3 + 0 * age, -0.6 * age, bustle - 0.6 * age - 0.8, -0.5 - 2 * bustle]
    forms = terrain.choose(2.5 * (np.stack(leaning, axis=1) + np.stack(local, axis=1)))
    counts = (_ACROSS * _UP)[forms] * terrain.land
    cell = np.repeat(np.arange(terrain.size), counts)
    form = forms[cell]
    row, column = np.divmod(np.arange(len(cell)) - (counts.cumsum() - counts)[cell], _ACROSS[form])

    edges = {}
    sides = zip("ws", "en", terrain.corners(cell), (column, row), (_ACROSS, _UP), strict=True)
    for low, high, corner, position, plots in sides:
        plot = (CELL - 2 * _STREET) / plots[form]
        side = plot * _FILL[form] * random.uniform(0.85, 1.1, len(cell))
        edges[low] = corner + _STREET + position * plot + (plot - side) * random.random(len(cell))
        edges[high] = edges[low] + side
    floors = (_FLOORS[form] * random.uniform(0.6, 1.4, len(cell))).round().astype(np.int64)
    return (
        pl.DataFrame(edges)
        .select(pl.all().round(1))
        .select(
            cell=cell,
            floors=floors,
            area=((pl.col("e") - pl.col("w")) * (pl.col("n") - pl.col("s"))).round(),
            geometry=boxes(*"wsen"),
        )
    )


def indicators(terrain: Terrain, footprints: pl.DataFrame) -> pl.DataFrame:
    """A reading for each cell in each year.

    Built-over ground is hot and tall buildings give shade, so form predicts temperature. Rent
    follows wealth, and form only a little. Both have a broad trend that form cannot explain.
    """
    cell, floors, area = (footprints[name].to_numpy() for name in ("cell", "floors", "area"))
    built = np.bincount(cell, area, terrain.size)
    height = np.bincount(cell, area * floors, terrain.size) / np.maximum(built, 1)
    warmth = 31 + 7 * built / CELL**2 - 0.08 * height + 1.2 * terrain.field(15)
    rent = 4 + 0.25 * terrain.wealth + 0.008 * height + 0.1 * terrain.field(2)
    points = terrain.points(np.arange(terrain.size))
    return pl.concat(
        points.with_columns(
            year=year,
            temperature=terrain.random.normal(warmth + 0.4 * step, 0.7).round(1),
            rent=np.exp(terrain.random.normal(rent + 0.2 * step, 0.08)).round(),
        )
        for step, year in enumerate(YEARS)
    )
