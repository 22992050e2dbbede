"""Synthetic tables of commerce, people and movement. No row describes anything real."""

from collections.abc import Sequence

import numpy as np
import polars as pl
import shapely

from placeweave.workflows.demo.terrain import CELL, Terrain, boxes

CATEGORIES = {
    "Food and drink": ("Teahouse", "Restaurant", "Café"),
    "Shopping": ("Clothes shop", "Market", "Pharmacy"),
    "Offices": ("Company", "Bank", "Public office"),
    "Housing": ("Flats", "Hotel", "Hostel"),
    "Education": ("School", "College", "Nursery"),
    "Leisure": ("Gallery", "Theatre", "Sports ground"),
}
ORIGINS = ("Foshan", "Shenzhen", "Dongguan", "Hong Kong", "Changsha", "Nanning", "Beijing", "Wuhan")

_NEIGHBOURHOOD = 7 * CELL
_CHAIN_SHARE = 0.4
_POIS_PER_CHAIN = 250
_SHOPS_PER_OLD_BRAND = 6


def pois(terrain: Terrain, count: int, old_brands: Sequence[str]) -> pl.DataFrame:
    """Points of interest whose categories cluster. Chains and old brands favour some places."""
    random = terrain.random
    cells = terrain.draw(terrain.bustle**1.3, count)
    pull = np.outer(np.log(terrain.bustle + 0.1), [0.8, 1.2, 0.5, -0.8, -0.5, 0])
    taste = 1.3 * np.stack([terrain.field(3) for _ in CATEGORIES], axis=1) + pull
    category = terrain.choose(taste[cells])
    kind = terrain.choose(np.stack([terrain.age, 0 * terrain.age, terrain.wealth], axis=1)[cells])

    # A chain keeps to one subcategory, and to one band of wealth.
    bands = max(1, count // _POIS_PER_CHAIN // 6)
    band = terrain.wealth.argsort().argsort()[cells] * bands // terrain.size
    in_chain = (category < 2) & (random.random(count) < _CHAIN_SHARE)
    frame = terrain.points(cells, scattered=True).with_columns(
        category=pl.Series(list(CATEGORIES)).gather(category),
        subcategory=pl.Series(np.ravel(list(CATEGORIES.values()))).gather(category * 3 + kind),
        brand=pl.when(pl.Series(in_chain)).then(
            pl.format("Synthetic chain {}", pl.Series((category * 3 + kind) * bands + band + 1))
        ),
    )
    old_cells = terrain.draw(
        terrain.bustle**2 * np.exp(1.5 * terrain.age), _SHOPS_PER_OLD_BRAND * len(old_brands)
    )
    old = terrain.points(old_cells, scattered=True).with_columns(
        category=pl.lit("Shopping"),
        subcategory=pl.lit("Long-established shop"),
        brand=pl.Series(np.repeat(old_brands, _SHOPS_PER_OLD_BRAND)),
    )
    name = pl.format("Synthetic {} {}", pl.col("subcategory").str.to_lowercase(), "id")
    return pl.concat([frame, old]).with_row_index("id", 1).with_columns(name=name)


def business_areas(terrain: Terrain) -> pl.DataFrame:
    radius = terrain.random.uniform(180, 320, len(terrain.centres))
    discs = shapely.buffer(shapely.points(terrain.centres), radius, quad_segs=3)
    return named(
        "Synthetic business area", pl.DataFrame({"geometry": list(shapely.to_wkt(discs, 0))})
    )


def neighbourhoods(terrain: Terrain) -> pl.DataFrame:
    """Squares that tile the area, standing in for census tracts."""
    x, y = terrain.corners(np.arange(terrain.size))
    cells = pl.DataFrame({"x": x, "y": y})
    square = ((pl.col(axis) - pl.col(axis).min()) // _NEIGHBOURHOOD for axis in "yx")
    edges = cells.group_by(*(key.alias(f"key{i}") for i, key in enumerate(square))).agg(
        w=pl.min("x"), s=pl.min("y"), e=pl.max("x") + CELL, n=pl.max("y") + CELL
    )
    return named("Synthetic neighbourhood", edges.sort("s", "w").select(geometry=boxes(*"wsen")))


def people(terrain: Terrain, share: float) -> pl.DataFrame:
    """Residents by age and by occupation, in a share of the cells."""
    cells = np.unique(terrain.draw(np.sqrt(terrain.bustle), round(share * terrain.size)))
    residents = terrain.random.poisson(260, len(cells))
    age, wealth, bustle = terrain.age[cells], terrain.wealth[cells], terrain.bustle[cells]
    dimensions = (
        {"young": bustle - 0.5 * age, "middle_aged": 0.5 + 0.3 * wealth, "old": 0.8 * age},
        {"office": 0.9 * wealth, "trade": 1.5 * bustle - 0.3, "craft": 0.7 * age - 0.4 * wealth},
    )
    frame = terrain.points(cells)
    for groups in dimensions:
        weights = np.exp(np.stack(list(groups.values()), axis=1))
        counts = terrain.random.multinomial(residents, weights / weights.sum(axis=1, keepdims=True))
        frame = frame.with_columns(**dict(zip(groups, counts.T, strict=True)))
    return frame


def check_ins(terrain: Terrain) -> pl.DataFrame:
    counts = terrain.random.poisson(120 * terrain.bustle**2)
    return terrain.points(np.flatnonzero(counts)).with_columns(count=counts[counts > 0])


def flows(terrain: Terrain, count: int, *, reach: float, size: float) -> pl.DataFrame:
    """A gravity model: of some cells within reach, people make for the busiest."""
    origins = terrain.draw(np.sqrt(terrain.bustle), count)
    options = np.stack([terrain.shifted(origins, reach) for _ in range(24)], axis=1)
    chosen = terrain.choose(4 * np.log(terrain.bustle[options] + 1e-3))
    ends = options[np.arange(count), chosen]
    return (
        terrain.points(origins)
        .hstack(terrain.points(ends).rename(lambda axis: f"to_{axis}"))
        .with_columns(count=1 + terrain.random.poisson(size * terrain.bustle[ends] ** 0.5))
        .filter(origins != ends)
    )


def visits(terrain: Terrain, count: int) -> pl.DataFrame:
    """Visitors from each other city have parts of this one that they favour."""
    cells = terrain.draw(terrain.bustle**2, count)
    favour = 1.5 * np.stack([terrain.field(6) for _ in ORIGINS], axis=1)
    origins = pl.Series(ORIGINS).gather(terrain.choose(favour[cells]))
    return terrain.points(cells).with_columns(
        origin=origins, count=1 + terrain.random.poisson(12, count)
    )


def named(name: str, frame: pl.DataFrame) -> pl.DataFrame:
    return frame.with_row_index("id", 1).with_columns(name=pl.format(f"{name} {{}}", "id"))
