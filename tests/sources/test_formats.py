import zipfile

import pytest

from placeweave import sources
from placeweave.errors import InputError
from placeweave.project.tables import TableSettings


def test_an_archive_gives_its_one_table_or_the_one_named(tmp_path):
    path = tmp_path / "city.zip"
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("../data/sites.csv", "name\nMill\n")
        archive.writestr("__MACOSX/data/._sites.csv", "x")
        archive.writestr("README.txt", "About")
    assert sources.read_table(path).where(2) == "city.zip, sites.csv, row 2"

    with zipfile.ZipFile(path, "a") as archive:
        archive.writestr("people.csv", "name\nLi Bo\n")
    with pytest.raises(InputError, match=r"holds 2 tables. Set layer"):
        sources.read_table(path)
    assert sources.read_table(path, layer="people.csv").frame["name"][0] == "Li Bo"


def test_a_wrong_name_is_explained(write, tmp_path):
    write("a\n1\n")
    with pytest.raises(InputError, match=r'Did you mean "sites.csv"'):
        sources.read_table(tmp_path / "site.csv")
    with pytest.raises(InputError, match="is a folder"):
        sources.read_table(tmp_path)
    with pytest.raises(InputError, match="name ends in one of"):
        sources.read_table(write("a", "notes.docx"))


@pytest.mark.parametrize("suffix", ["xlsx", "xls", "json", "parquet", "gpkg", "shp", "zip"])
def test_a_file_in_another_format_than_its_name_is_refused(write, suffix):
    with pytest.raises(InputError, match=f"sites.{suffix}"):
        sources.read_table(write("id,name\n1,Mill\n", f"sites.{suffix}"))


@pytest.mark.parametrize(
    ("file", "rows", "position"),
    [
        ("heritage/Individual_Landmark_Sites.csv", 1528, {"wkt": "the_geom"}),
        ("heritage/NYC_Parks_Monuments_20260129.csv", 3760, {"x": "X", "y": "Y", "crs": 2263}),
        ("heritage/historic_districts.geojson", 159, {}),
        ("poi/Point_Of_Interest.csv.gz", 20568, {"wkt": "geometry"}),
        ("flows/tracts_manhattan.shp", 288, {}),
        ("demographics/tracts_acs2017.parquet", 2166, {}),
    ],
)
def test_real_files_land_in_new_york(shared, file, rows, position):
    table = sources.load(TableSettings(file=file, **position), (shared / "data/new-york").joinpath)
    centres = [shape.centroid for shape in table.geometries if shape]
    assert len(table) == rows
    assert sum(-74.3 < c.x < -73.6 and 40.4 < c.y < 41 for c in centres) > 0.99 * len(centres)
