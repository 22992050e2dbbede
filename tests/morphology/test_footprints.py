import numpy as np
import pytest
import shapely
from hypothesis import given
from hypothesis import strategies as st

from placeweave.morphology.footprints import Footprints, completed_floors

blocks = st.tuples(*[st.integers(0, 6)] * 2, *[st.integers(1, 5)] * 3)


@given(st.lists(blocks, min_size=1, max_size=8))
def test_roofs_are_the_tallest_footprint_at_each_point(drawn):
    x, y, width, depth, floors = np.array(drawn).T
    expected = np.zeros((11, 11))
    for left, bottom, across, up, level in drawn:
        patch = expected[left : left + across, bottom : bottom + up]
        patch[:] = np.maximum(patch, level)
    roofs = Footprints(shapely.box(x, y, x + width, y + depth), floors.astype(float)).roofs
    assert shapely.area(roofs.shapes).sum() == pytest.approx(np.count_nonzero(expected))
    assert shapely.area(roofs.shapes) @ roofs.floors == pytest.approx(expected.sum())


def test_parts_and_duplicates_are_not_buildings():
    podium, tower, neighbour = shapely.box([0, 5, 39], 0, [40, 15, 60], [40, 10, 40])
    city = Footprints(np.array([podium, tower, neighbour, neighbour]), np.array([3.0, 20, 5, 5]))
    assert city.buildings.shapes.tolist() == [podium, neighbour]
    assert city.buildings.floors.tolist() == [20, 5]


def test_unknown_floors_come_from_nearby_footprints():
    x = np.array([*range(8), *range(100, 108)]) * 10
    floors = np.array([np.nan, *[2.4] * 7, np.nan, *[30] * 6, 0.2])
    completed = completed_floors(shapely.box(x, 0, x + 5, 5), floors)
    assert completed[[0, 8, 15]].tolist() == [2, 30, 1]


def test_arrays_give_the_same_footprints_back():
    pair = shapely.box(0, 0, 1, 1) | shapely.box(2, 2, 3, 3)
    city = Footprints(np.array([pair]), np.array([4.0]), np.array([shapely.box(5, 5, 9, 9)]))
    copy = Footprints.from_arrays(city.as_arrays())
    assert (copy.digest, copy.gaps.tolist()) == (city.digest, city.gaps.tolist())
