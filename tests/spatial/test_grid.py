import itertools

import numpy as np
import shapely
from hypothesis import given
from hypothesis import strategies as st

from placeweave.spatial.grid import Grid, pack, unpack

GRID = Grid(100)
indexes = st.integers(-4, 4)
# Off the grid's lines, on which a shape may count for either side.
coordinates = st.integers(-400, 399).map(lambda metres: metres + 0.37)
points = st.tuples(coordinates, coordinates)
shapes = st.lists(points, min_size=1, max_size=4).map(lambda p: shapely.multipoints(p).convex_hull)


@given(st.lists(shapes | st.none(), min_size=1, max_size=5))
def test_cover_agrees_with_intersecting_every_square(geometries):
    positions, cells = GRID.cover(np.array(geometries, dtype=object))
    expected = {
        (position, x, y)
        for position, shape in enumerate(geometries)
        for x, y in itertools.product(range(-5, 5), repeat=2)
        if shapely.intersects(shape, shapely.box(x * 100, y * 100, x * 100 + 100, y * 100 + 100))
    }
    assert set(zip(positions, *unpack(cells), strict=True)) == expected


@given(st.sets(st.tuples(indexes, indexes), min_size=1), st.sampled_from([0, 100, 150, 500]))
def test_near_agrees_with_measuring_every_pair(occupied, distance):
    cells = np.sort(pack(*np.array(list(occupied)).T))
    centres = shapely.centroid(GRID.squares(cells))
    expected = {
        (first, second)
        for first, second in itertools.permutations(range(len(cells)), 2)
        if centres[first].distance(centres[second]) <= distance
    }
    assert set(zip(*GRID.near(cells, distance), strict=True)) == expected


def test_distant_parts_of_one_shape_cover_only_their_own_cells():
    river = shapely.MultiPoint([(50, 50), (60, 60), (900_050, 900_050)])
    at, cells = Grid(100).cover(np.array([None, river]))
    assert at.tolist() == [1, 1]
    assert unpack(cells)[0].tolist() == [0, 9000]
