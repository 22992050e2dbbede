import pytest

from placeweave.errors import InputError
from placeweave.project import Project
from tests.projects import HEAD

POI = HEAD + '[sources.a]\nkind = "poi"\nfile = "a.csv"\n'


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('title = "Town"', "base: this setting is needed"),
        ('title = "Town"\nbase = "https://example.org/town"', 'base: end it in "/"'),
        ('title = "Town"\nbase = "town/"', "is not a whole IRI"),
        ("title = Town", r"not valid TOML.*line 1"),
        (f"format = 2\n{HEAD}", "newer Placeweave"),
        (HEAD + 'license = "x"', 'no such setting. Did you mean "licence"'),
        (HEAD + 'language = "en glish"', "not a language tag"),
        (HEAD + "[area]\nbounds = [10, 50, 9, 51]", r"\[west, south, east, north\]"),
        (HEAD + '[regions]\nzones = "wards"', 'no source of kind "zone" is "wards"'),
        (POI.replace("poi", "historic-buildings"), 'Did you mean "historic-building"'),
        (POI.replace("sources.a", 'sources."../a"'), "letters, digits"),
        (POI + 'columns.nmae = "N"', 'no field "nmae". Did you mean "name"'),
        (POI + 'columns.name = { colum = "N" }', r'sources.a.columns.name.colum.*"column"'),
        (POI + 'columns.id = { column = "N", split = ";" }', "takes one value"),
        (POI + 'columns.brand = { column = "N", split = "(" }', "not a regular expression"),
        (POI + "above = 5", '"above" does not apply to the kind "poi"'),
        (POI.replace("poi", "indicator"), 'needs "measures"'),
    ],
)
def test_a_fault_in_the_project_file_is_named(tmp_path, text, message):
    (tmp_path / "placeweave.toml").write_text(text)
    with pytest.raises(InputError, match=message):
        _ = Project.open(tmp_path).settings


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_the_file_is_read_as_editors_save_it(tmp_path, encoding):
    (tmp_path / "placeweave.toml").write_text(
        HEAD.replace("Town", "广州"), encoding, newline="\r\n"
    )
    assert Project.open(tmp_path).settings.title == "广州"


def test_a_folder_without_a_project_says_how_to_start_one(tmp_path):
    with pytest.raises(InputError, match="placeweave init"):
        Project.open(tmp_path)
