import numpy as np
import shapely
from numpy.testing import assert_allclose

from placeweave.morphology.indicators import Layer, raster_mean
from placeweave.morphology.lattice import Windows

NAN = np.nan
THREE = Windows(100, 100, np.arange(3), np.zeros(3, int))


def test_points():
    layer = Layer(shapely.points([10, 20, 30, 110, 120], 50), THREE)
    values = np.array([1, 2, 6, 5, NAN])
    assert_allclose(layer.count(), [3, 2, 0])
    assert_allclose(layer.sum(values), [9, NAN, 0])
    assert_allclose(layer.mean(values), [3, 5, NAN])
    assert_allclose(layer.shannon(np.array([0, 0, 1, 1, -1])), [np.log(3) - np.log(4) / 3, 0, NAN])


def test_polygons_count_by_area_and_must_cover_half_of_a_window():
    layer = Layer(shapely.box([0, 75, 175], 0, [75, 175, 225], 100), THREE)
    assert_allclose(layer.mean(np.array([10, 30, 50.0])), [15, 35, NAN])
    assert_allclose(layer.sum(np.array([10, 40, 50.0])), [20, 55, NAN])
    assert_allclose(layer.count(), [1.25, 1.25, 0.5])
    assert_allclose(layer.mean(np.array([NAN, 30, NAN])), [NAN, 30, NAN])
    assert_allclose(layer.sum(np.array([10, 40, NAN])), [20, NAN, NAN])


def test_the_commoner_kind_decides_how_a_mixed_layer_is_measured():
    tracts = shapely.box([0, 75, 175], 0, [75, 175, 225], 100)
    layer = Layer(np.array([shapely.Point(10, 10), *tracts]), THREE)
    assert_allclose(layer.sum(np.array([7, 10, 40, 50.0])), [27, 55, NAN])
    assert_allclose(layer.mean(np.array([7, 10, 30, 50.0])), [15, 35, NAN])
    assert_allclose(layer.count(), [2.25, 1.25, 0.5])
    layer = Layer(np.array([tracts[1], *shapely.points([10, 20], 50)]), THREE)
    assert_allclose(layer.mean(np.array([9, 1, 3.0])), [2, 9, NAN])


def test_a_raster_needs_half_of_its_pixels():
    centres = np.column_stack([np.arange(12) * 25 + 12.5, np.full(12, 50)])
    values = np.array([1, 2, 3, 6, 4, 8, NAN, NAN, 9, NAN, NAN, NAN])
    assert_allclose(raster_mean(THREE, centres, values), [3, 6, NAN])
