import numpy as np
import pytest
import shapely
from numpy.testing import assert_allclose
from pydantic import ValidationError

from placeweave.errors import InputError
from placeweave.morphology.lattice import Windows
from placeweave.project.morphology import IndicatorSettings, MorphSettings
from placeweave.spatial.projection import Projection
from placeweave.workflows.morph.indicators import IndicatorReader
from tests.workflows.morph.layers import CRS, ORIGIN, save, save_raster

X, Y = ORIGIN
NAN = np.nan
FOUR = Windows(100, 100, X // 100 + np.arange(4), np.full(4, Y // 100))


@pytest.fixture
def reader(tmp_path):
    """Points in the first and third of four windows, and two tracts over the first three."""
    points = shapely.points(X + np.array([10, 20, 280, 290]), Y + np.array([10, 90, 10, 90]))
    save(
        tmp_path / "p.gpkg",
        points,
        kind=["shop", "bar", "shop", "shop"],
        jobs=[2, 4, 1, 9],
        homes=[1, 2, 0, 0],
    )
    tracts = shapely.box([X, X + 150], Y, [X + 150, X + 300], Y + 100)
    save(tmp_path / "t.gpkg", tracts, people=[300, 600], rich=[30, 300])
    return IndicatorReader(FOUR, Projection.named(CRS), tmp_path.joinpath)


def values(reader, **settings):
    return reader.read([IndicatorSettings(name="x", **settings)])[0].values


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        ({"measure": "count"}, [2, 0, 2, NAN]),
        ({"measure": "density"}, [200, 0, 200, NAN]),
        ({"measure": "density", "value": "jobs"}, [600, 0, 1000, NAN]),
        ({"measure": "count", "log": True}, [np.log(3), 0, np.log(3), NAN]),
        ({"value": "jobs"}, [3, NAN, 5, NAN]),
        ({"measure": "shannon", "value": "kind"}, [np.log(2), NAN, 0, NAN]),
        ({"measure": "share", "value": "kind", "among": "bar"}, [0.5, NAN, 0, NAN]),
        ({"measure": "sum", "value": "jobs", "per": "homes", "factor": 100}, [200, NAN, NAN, NAN]),
        (
            {"measure": "count", "per": {"file": "t.gpkg", "measure": "sum", "value": "people"}},
            [0.01, 0, 0.005, NAN],
        ),
        (
            {"file": "t.gpkg", "measure": "sum", "value": "rich", "per": "people"},
            [0.1, 11 / 30, 0.5, NAN],
        ),
        (
            {
                "measure": "count",
                "keep": {"column": "kind", "values": "bar"},
                "extent": {"file": "t.gpkg"},
            },
            [1, 0, 0, NAN],
        ),
    ],
)
def test_each_kind_of_indicator(reader, settings, expected):
    assert_allclose(values(reader, **{"file": "p.gpkg"} | settings), expected, atol=1e-6)


@pytest.mark.parametrize(
    ("dtype", "gap", "profile", "settings"),
    [("float32", NAN, {}, {}), ("int16", -9, {"nodata": -9}, {}), ("uint8", 0, {}, {"nulls": 0})],
)
def test_a_rasters_gaps_are_masked(reader, tmp_path, dtype, gap, profile, settings):
    pixels = np.array([[1, 2, gap, gap, 4, 4], [3, 6, gap, 9, 7, gap]], dtype)
    save_raster(tmp_path / "r.tif", pixels, metres=50, **profile)
    found = values(reader, file="r.tif", factor=2, offset=1, **settings)
    assert_allclose(found, [7, NAN, 11, NAN], atol=1e-4)


@pytest.mark.parametrize(
    ("dtype", "gaps", "profile", "nulls"),
    [
        ("float32", (-9999, 0), {"nodata": -9999}, "0"),
        ("float32", (NAN, -9999.9), {}, "-9999.9"),
        ("uint8", (255, 0), {}, [0, 255, -1]),
    ],
)
def test_nulls_add_to_a_rasters_own(reader, tmp_path, dtype, gaps, profile, nulls):
    a, b = gaps
    pixels = np.pad(np.array([[1, 2, a, b, 4, 4], [3, 6, a, 9, 7, b]], dtype), ((3, 0), (3, 0)))
    save_raster(tmp_path / "r.tif", pixels, metres=50, corner=(X - 150, Y), **profile)
    assert_allclose(values(reader, file="r.tif", nulls=nulls), [3, NAN, 5, NAN], atol=1e-4)


def test_a_logarithm_is_named_in_the_label(reader):
    entry = IndicatorSettings(name="x", label="Jobs", file="p.gpkg", value="jobs", log=True)
    assert reader.read([entry])[0].label == "ln(1 + Jobs)"


def test_the_earliest_year_is_the_one_to_learn_from(reader):
    years = [
        IndicatorSettings(name="x", file="p.gpkg", value=column, year=year)
        for column, year in (("jobs", 2024), ("homes", 2020))
    ]
    (indicator,) = reader.read(years)
    assert (indicator.year, indicator.values[0], indicator.later[2024][0]) == (2020, 1.5, 3)


def test_indicators_that_cannot_be_read_are_named(reader, tmp_path):
    save_raster(tmp_path / "far.tif", np.ones((2, 2)), metres=50, corner=(X, Y + 9000))
    save_raster(tmp_path / "bare.tif", np.ones((2, 2)), metres=50, crs=None)
    (tmp_path / "text.tif").write_text("<VRTDataset/>")
    save(tmp_path / "ids.gpkg", [shapely.Point(X, Y)] * 2001, id=range(2001))
    for settings, message in [
        ({"file": "far.tif"}, "no value in any window"),
        ({"file": "far.tif", "nulls": 0}, "no value in any window"),
        ({"file": "far.tif", "band": 2}, "no band 2"),
        ({"file": "bare.tif"}, "no coordinate system"),
        ({"file": "text.tif"}, "cannot be read as a GeoTIFF"),
        ({"file": "p.gpkg", "value": "jobs", "factor": -1, "log": True}, "has no logarithm"),
        ({"file": "p.gpkg", "measure": "share", "value": "kind", "among": "shops"}, 'mean "shop"'),
        ({"file": "ids.gpkg", "measure": "shannon", "value": "id"}, "limit for a diversity"),
    ]:
        with pytest.raises(InputError, match=message):
            values(reader, **settings)


@pytest.mark.parametrize(
    ("indicators", "message"),
    [
        ([{"measure": "sum"}], "needs a column"),
        ([{"measure": "count", "value": "v"}], "takes no value"),
        ([{"measure": "share", "value": "v"}], "go together"),
        ([{"file": "a.tif", "measure": "sum"}], "by its mean"),
        ([{"file": "a.tif", "nulls": "NA"}], "nulls are numbers"),
        ([{"value": "v", "name": "noise"}], "control target"),
        ([{"value": "v", "year": 2020}, {"value": "w"}], "give each its year"),
    ],
)
def test_settings_that_contradict_each_other_are_refused(indicators, message):
    with pytest.raises(ValidationError, match=message):
        MorphSettings(indicators=[{"name": "x", "file": "a.csv"} | one for one in indicators])
