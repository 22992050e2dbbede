import numpy as np
import polars as pl
import pytest
import shapely

from placeweave.errors import InputError
from placeweave.project import Project
from placeweave.workflows.demo import write_project


def contents(folder):
    return {f.relative_to(folder): f.read_bytes() for f in folder.rglob("*") if f.is_file()}


def table(folder, name):
    return pl.read_csv(folder / "data" / f"{name}.csv")


def test_a_seed_fixes_the_files(tmp_path):
    first, again, other = (
        contents(write_project(tmp_path / name, seed=seed))
        for seed, name in zip((0, 0, 1), "abc", strict=True)
    )
    assert first == again != other


def test_every_source_says_what_it_is(tmp_path):
    settings = Project.open(write_project(tmp_path, scale=0.2)).settings
    for source in settings.sources.values():
        origin = "(synthetic)" if source.file.startswith("synthetic/") else "(model-labelled)"
        assert source.title.endswith(origin)
    assert table(tmp_path, "authority")["id"].str.starts_with("https://example.org/").all()


def test_scale_one_has_the_papers_cells(tmp_path):
    area = shapely.from_wkt(
        table(write_project(tmp_path, scale=1), "synthetic/area")["geometry"][0]
    )
    assert area.buffer(1, join_style="mitre").area == pytest.approx(22_664 * 100**2)
    with pytest.raises(InputError, match="would not hold the old city"):
        write_project(tmp_path / "small", scale=0.1)


def test_form_affects_temperature(tmp_path):
    shapes = shapely.from_wkt(
        table(write_project(tmp_path), "synthetic/footprints")["geometry"].to_list()
    )
    x, y = shapely.get_coordinates(shapely.centroid(shapes)).T // 100 * 100 + 50
    built = pl.DataFrame({"x": x, "y": y, "area": shapely.area(shapes)}).group_by("x", "y").sum()
    readings = table(tmp_path, "synthetic/indicators").join(built.cast(pl.Int64), on=["x", "y"])
    assert np.corrcoef(readings["area"], readings["temperature"])[0, 1] > 0.5
