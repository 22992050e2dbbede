import pytest

from placeweave.errors import InputError

SITES = "id,name\nLP-001,Mill\nLP-002,Hall\n,Gate\n"


@pytest.fixture
def join(load, write):
    def run(second, first=SITES, *, settings=None, **options):
        write(second, "report.csv")
        return load(first, join={"file": "report.csv", "on": "id", **options}, **settings or {})

    return run


def test_joined_cells_remember_their_own_file_and_row(join):
    table = join("number,Name,by\n,x,y\nLP-002,Town Hall,White\n", on={"id": "number"})
    assert table.columns == ["id", "name", "number", "report.Name", "by"]
    assert table.frame["by"].to_list() == [None, "White", None]
    assert table.where(3, "report.Name") == 'report.csv, row 3, column "Name"'
    assert table.where(3, "name") == 'sites.csv, row 3, column "name"'


def test_rows_are_multiplied_only_on_request(join):
    second = "id,by\nLP-001,Mead\nLP-001,White\nLP-001,Mead\n"
    with pytest.raises(
        InputError, match=r'report.csv, rows 2 and 3 differ, but share the key "LP-001"'
    ):
        join(second)
    assert join(second, several="first").frame["by"].to_list() == ["Mead", None, None]
    assert join(second, several="all").frame["by"].to_list() == ["Mead", "White", None, None]


def test_repeated_rows_and_unused_keys_do_not_clash(join):
    assert len(join("id,by\nLP-001,Mead\nLP-001,Mead\nX,a\nX,b\n")) == 3


def test_keys_can_be_compared_loosely(join):
    second = "id,by\nlp 1,Mead\nLP0002,White\nLP-20,Hunt\n"
    with pytest.raises(InputError, match=r'no key, such as "LP-001", is found in report.csv'):
        join(second)
    assert join(second, match="loose").frame["by"].to_list() == ["Mead", "White", None]
    lots = join("id,by\n12-3,a\n1-23,b\n0,c\n", "id\n01/023\n0.0\n", match="loose")
    assert lots.frame["by"].to_list() == ["b", "c"]


def test_several_keys_derived_and_rewritten_bring_a_geometry(join):
    table = join(
        "borough,lot,x,y\nMN,5-1,-74,40.7\nBK,5-1,-73.9,40.6\n",
        "borough,block,unit\n3,5,1\n3,6,1\n",
        on=["borough", "lot"],
        x="x",
        y="y",
        settings={
            "derive": {"lot": "{block}-{unit}", "label": "{lot} at {x}"},
            "replace": {"column": "borough", "values": {"3": "BK"}},
        },
    )
    assert [point and point.wkt for point in table.geometries] == ["POINT (-73.9 40.6)", None]
    assert table.frame["label"][0] == "5-1 at -73.9"
