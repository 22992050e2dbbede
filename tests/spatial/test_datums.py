import numpy as np
import polars as pl
import pyproj
import pytest
import shapely
from hypothesis import given
from hypothesis import strategies as st

from placeweave import sources
from placeweave.project.tables import TableSettings
from placeweave.spatial.datums import gcj02_to_bd09, to_crs84, wgs84_to_gcj02


@given(longitude=st.floats(74, 135), latitude=st.floats(4, 54))
def test_both_shifts_are_undone_to_a_millimetre(longitude, latitude):
    true = np.array([[longitude, latitude]])
    shifted = wgs84_to_gcj02(true)
    assert to_crs84(shifted, "GCJ-02") == pytest.approx(true, abs=1e-8)
    assert to_crs84(gcj02_to_bd09(shifted), "bd09") == pytest.approx(true, abs=1e-8)


def test_gcj02_is_wgs84_outside_china():
    paris = np.array([[2.35, 48.85]])
    assert (to_crs84(paris, "GCJ-02") == paris).all()


def test_x_comes_first_whatever_the_axis_order_of_the_system():
    # Finland's GK25 lists the northing first, and has 25° E as its central meridian.
    assert to_crs84(np.array([[25_500_000.0, 6_670_000]]), "EPSG:3879")[0, 0] == pytest.approx(25)


def centres(shared, files, name, **settings):
    """The centre of each feature whose name is unique in the files."""
    frames = []
    for file in sorted((shared / "data/shanghai").glob(files)):
        table = sources.load(TableSettings(file=str(file), **settings))
        x, y = shapely.bounds(shapely.centroid(table.geometries)).T[:2]
        frames.append(pl.DataFrame({"name": table.frame[name], "x": x, "y": y}))
    return pl.concat(frames).drop_nans().drop_nulls().unique("name", keep="none")


@pytest.mark.parametrize(
    ("files", "name", "position", "crs", "at_least", "shift"),
    [
        ("shlib_*.json", "nameS", {"x": "long", "y": "lat"}, "BD-09", 170, 1000),
        ("table_li_shi_jian_zhu.geojson", "title", {}, "GCJ-02", 30, 400),
    ],
)
def test_shanghai_records_land_on_their_namesakes(
    shared, files, name, position, crs, at_least, shift
):
    osm = centres(shared, "openstreetmap.geojson", "name")

    def distances(crs):
        pairs = centres(shared, files, name, crs=crs, **position).join(osm, "name").drop("name")
        return pyproj.Geod(ellps="WGS84").inv(*pairs.to_numpy().T)[2]

    corrected = distances(crs)
    assert len(corrected) >= at_least
    assert np.median(corrected) < 60
    assert np.median(distances("WGS84")) > shift
