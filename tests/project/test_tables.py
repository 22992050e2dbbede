import pytest
from pydantic import ValidationError

from placeweave.project.tables import TableSettings


def test_files_include_sidecars_and_joined_tables(tmp_path):
    for name in ["lots.shp", "lots.DBF", "lots.prj", "lots.qml", "other.dbf"]:
        (tmp_path / name).touch()
    settings = TableSettings(file="sales.csv", join={"file": "lots.shp", "on": "lot"})
    files = [file.name for file in settings.files(tmp_path.joinpath)]
    assert files == ["sales.csv", "lots.shp", "lots.DBF", "lots.prj"]


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"x": "lon"}, "both x and y"),
        ({"x": "lon", "y": "lat", "wkt": "shape"}, "either x and y, or wkt"),
        ({"replace": {"column": "a"}}, "either values, or pattern"),
        ({"keep": {"column": "a"}}, "give values, pattern"),
        ({"join": {"file": "b.csv", "on": []}}, "at least 1"),
    ],
)
def test_incomplete_settings_are_refused(settings, message):
    with pytest.raises(ValidationError, match=message):
        TableSettings(file="a.csv", **settings)
