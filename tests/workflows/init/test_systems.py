import numpy as np
import pyproj

from placeweave.project import Project
from placeweave.spatial.datums import gcj02_to_bd09, wgs84_to_gcj02
from placeweave.workflows.init import init

STEPS = np.arange(10)[:, None] * [0.003, 0.002]
LONDON, GUANGZHOU = np.add(STEPS, [-0.12, 51.5]), np.add(STEPS, [113.25, 23.12])


def sites(points, header="x,y"):
    return f"name,{header}\n" + "".join(f"Site {n},{x},{y}\n" for n, (x, y) in enumerate(points))


def british(points):
    return np.column_stack(
        pyproj.Transformer.from_crs(4326, 27700, always_xy=True).transform(*points.T)
    )


def test_a_projection_is_found_from_the_other_files(start):
    settings = start({"known.csv": sites(LONDON), "grid.csv": sites(british(LONDON))})
    assert settings.sources["grid"].crs == "EPSG:27700"


def test_between_two_projections_that_fit_it_does_not_guess(start, tmp_path):
    # UTM and China's Gauss-Kruger zones differ only in scale, by a kilometre here.
    utm = pyproj.Transformer.from_crs(4326, 32649, always_xy=True)
    points = np.column_stack(utm.transform(*(GUANGZHOU + np.array([0.04, 0])).T))
    files = {"known.csv": sites(GUANGZHOU), "grid.csv": sites(points)}
    assert start(files).sources["grid"].crs is None
    assert "EPSG:32649" in (tmp_path / "city/placeweave.toml").read_text()


def test_alone_it_is_asked_for(start, tmp_path):
    assert start({"grid.csv": sites(british(LONDON))}).sources["grid"].x is None
    assert "are not degrees" in (tmp_path / "city/placeweave.toml").read_text()


def test_a_given_projection_leaves_degrees_alone(start):
    files = {"known.csv": sites(GUANGZHOU), "grid.csv": sites(british(LONDON))}
    sources = start(files, crs="EPSG:27700").sources
    assert (sources["known"].crs, sources["grid"].crs) == (None, "EPSG:27700")


def test_chinese_datums_are_told_apart_by_namesakes(start):
    shifted = wgs84_to_gcj02(GUANGZHOU)
    files = {"a": GUANGZHOU, "b": shifted, "c": gcj02_to_bd09(shifted), "d": GUANGZHOU}
    sources = start({f"{name}.csv": sites(points) for name, points in files.items()}).sources
    assert [source.crs for source in sources.values()] == [None, "GCJ-02", "BD-09", None]


def test_a_header_can_name_the_datum(start):
    assert start({"a.csv": sites(GUANGZHOU, "百度经度,百度纬度")}).sources["a"].crs == "BD-09"


def test_the_datums_of_the_shanghai_files_are_found(shared, tmp_path):
    datums = {
        "openstreetmap.geojson": None,
        "shlib_protected_sites.json": "BD-09",
        "table_li_shi_jian_zhu.geojson": "GCJ-02",
    }
    init(tmp_path, [shared / "data/shanghai" / file for file in datums])
    assert {s.file: s.crs for s in Project.open(tmp_path).settings.sources.values()} == datums
