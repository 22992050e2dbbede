import numpy as np
import pytest
import shapely
from hypothesis import given
from hypothesis import strategies as st

from placeweave.errors import InputError
from placeweave.morphology.lattice import Windows
from placeweave.morphology.overlay import Overlay
from tests.morphology.towns import boxes

ORIGIN = np.array([583_000, 4_507_000])

# Multiples of 25 often fall exactly on a window's edge.
ordinates = st.integers(-16, 36).map(lambda n: n * 25.0) | st.integers(-40_000, 90_000).map(
    lambda n: n / 100
)
points = st.tuples(ordinates, ordinates).map(lambda point: ORIGIN + point)
polygons = st.lists(points, min_size=3, max_size=7).map(
    lambda ring: shapely.make_valid(shapely.Polygon(ring), method="structure", keep_collapsed=False)
)
lattices = st.sampled_from([50, 70, 133.3, 300, 450]).map(
    lambda stride: Windows.over((*ORIGIN, *ORIGIN + 400), size=300, stride=stride)[::2]
)


@given(st.lists(polygons, max_size=4), lattices)
def test_areas_equal_those_of_clipping_each_window(shapes, windows):
    shapes, weights = np.array(shapes, dtype=object), np.arange(len(shapes)) + 0.5
    expected = shapely.area(shapely.intersection(boxes(windows)[:, None], shapes)) @ weights
    assert Overlay(windows).polygons(shapes)(weights) == pytest.approx(expected, abs=1e-3)


def test_a_courtyard_is_not_built():
    ring = shapely.box(10, 10, 110, 110) - shapely.box(40, 40, 80, 80)
    window = Windows(300, 50, np.array([0]), np.array([0]))
    assert Overlay(window).polygons(np.array([ring]))(1.0) == pytest.approx([8400])


@given(st.lists(points, min_size=1, max_size=20), lattices)
def test_points_are_counted_as_by_a_loop(places, windows):
    places = np.array(places)
    inside = [((places >= corner) & (places < corner + 300)).all(1) for corner in windows.corners]
    assert Overlay(windows).points(places)(1.0).tolist() == np.sum(inside, axis=1).tolist()


def test_too_many_windows_are_refused():
    with pytest.raises(InputError, match="limit is 16,000,000"):
        Windows.over((0, 0, 50_000, 50_000), size=300, stride=1)
