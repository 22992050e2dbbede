import shutil
from datetime import date, datetime

import geopandas
import polars as pl
import pytest
import shapely

from placeweave import sources
from placeweave.errors import InputError
from placeweave.project.tables import TableSettings

NAMES = ["陈家祠", "镇海楼", "光孝寺"]


@pytest.fixture
def sites():
    points = [shapely.Point(113.24, 23.13, 9), None, shapely.Point(113.25, 23.14, 9)]
    return geopandas.GeoDataFrame({"id": [7.0, 8, 9], "name": NAMES}, geometry=points, crs=4326)


def load(path, **settings):
    return sources.load(TableSettings(file=str(path), **settings))


@pytest.mark.parametrize("suffix", ["gpkg", "shp", "geojson", "parquet", "shp.zip"])
def test_a_projected_layer_comes_back_flat_in_crs84(tmp_path, sites, suffix):
    projected = sites.to_crs(32649)
    path = tmp_path / f"sites.{suffix}"
    (projected.to_parquet if suffix == "parquet" else projected.to_file)(path)
    table = load(path)
    assert table.frame.select("id", "name").rows() == list(zip("789", NAMES, strict=True))
    assert table.geometries[0].coords[0] == pytest.approx((113.24, 23.13))
    assert table.geometries[1] is None


@pytest.mark.parametrize("encoding", ["gbk", "utf-8"])
def test_a_shapefile_that_names_no_encoding(tmp_path, sites, encoding):
    sites.to_file(tmp_path / "sites.shp", encoding=encoding)
    (tmp_path / "sites.cpg").unlink()
    assert load(tmp_path / "sites.shp").frame["name"].to_list() == NAMES


def test_a_shapefile_without_its_parts(tmp_path, sites):
    path = tmp_path / "sites.shp"
    sites.to_crs(32649).to_file(path)
    (tmp_path / "sites.prj").unlink()
    with pytest.raises(InputError, match=r"feature 1 .* are not degrees. Set crs"):
        load(path)
    assert load(path, crs=32649).geometries[0].x == pytest.approx(113.24)
    shutil.move(tmp_path / "sites.dbf", tmp_path / "elsewhere")
    with pytest.raises(InputError, match=r"needs sites.dbf"):
        load(path)


def test_one_of_several_layers_has_to_be_chosen(tmp_path, sites):
    path = tmp_path / "city.gpkg"
    sites.to_file(path, layer="sites")
    sites.head(1).to_file(path, layer="gates")
    with pytest.raises(InputError, match="set layer to one of: sites, gates"):
        load(path)
    assert load(path, layer="gates").where(1) == 'city.gpkg, layer "gates", feature 1'


def test_typed_columns_become_the_text_of_a_csv_file(tmp_path):
    columns = {
        "id": [9007199254740993],
        "ratio": [float("nan")],
        "day": [date(1965, 10, 14)],
        "time": [datetime(2012, 1, 11, 9, 38)],
        "years": [[1805.0, 1890.5]],
        "names": [{"en": "Mill", "all": [{"value": "a"}, {"value": "b"}]}],
        "photo": [b"\xff"],
    }
    pl.DataFrame(columns).write_parquet(tmp_path / "sites[1].parquet")
    table = sources.read_table(tmp_path / "sites[1].parquet")
    assert table.frame.select(table.columns).row(0, named=True) == {
        "id": "9007199254740993",
        "ratio": None,
        "day": "1965-10-14",
        "time": "2012-01-11T09:38:00",
        "years": "1805|1890.5",
        "names.en": "Mill",
        "names.all.value": "a|b",
    }
    assert table.lists == {"years", "names.all.value"}


def test_a_layer_cannot_point_at_another_file(write):
    private = write("secret\n1\n", "private.csv")
    pointer = f"""<OGRVRTDataSource><OGRVRTLayer name="private">
        <SrcDataSource>{private}</SrcDataSource></OGRVRTLayer></OGRVRTDataSource>"""
    with pytest.raises(InputError, match="not in the format that its name says"):
        sources.read_table(write(pointer, "sites.gpkg"))


def test_flatgeobuf(tmp_path, sites):
    sites.dropna().to_file(tmp_path / "sites.fgb")
    assert set(load(tmp_path / "sites.fgb").frame["id"]) == {"7", "9"}
