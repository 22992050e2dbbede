import pytest

from placeweave.errors import InputError

SITES = "id,type,sub,year\na,1,2,1805\nb,1,3,NULL\nc,2,,1950\n"


def test_null_markers_are_only_those_named(load):
    assert load(SITES).frame["year"][1] == "NULL"
    assert load(SITES, nulls="NULL").frame["year"][1] is None


def test_invisible_differences_are_evened_out(load):
    assert load("name\nA.\xa0Mu\u0308ller\0\n").frame["name"][0] == "A. M\u00fcller"


def test_templates_see_cells_before_they_are_replaced(load):
    table = load(
        SITES,
        derive={"code": "{Type}-{sub}"},
        replace=[
            {"column": "type", "values": {"1": "Worship"}},
            {"column": "code", "values": {"1-2": "Church", "": "Other"}},
        ],
    )
    rows = [("Worship", "Church"), ("Worship", "1-3"), ("2", "Other")]
    assert table.frame.select("type", "code").rows() == rows


def test_a_column_of_a_template_can_be_optional(load):
    table = load("first,last\nAnna,Miller\n,Christo\nLi,\n", derive={"name": "{first?} {last}"})
    assert table.frame["name"].to_list() == ["Anna Miller", "Christo", None]


def test_replacements_apply_in_order(load):
    rules = [
        {"column": ["a", "b"], "pattern": r"(\w+) and (\w+)", "by": "${1} & ${2}"},
        {"column": "b", "values": {"Mead & White": ""}},
    ]
    table = load("a,b\nMead and White,Mead and White\n", replace=rules)
    assert table.frame.row(0)[:2] == ("Mead & White", None)


@pytest.mark.parametrize(
    ("condition", "matched"),
    [
        ({"values": [1805, 1950]}, "ac"),
        ({"pattern": "^19"}, "c"),
        ({"min": 1800, "max": 1805}, "a"),
        ({"present": False}, "b"),
    ],
)
def test_keep_and_drop_are_opposites_and_counted(load, condition, matched):
    rule = {"column": "year", **condition}
    kept, dropped = load(SITES, nulls="NULL", keep=rule), load(SITES, nulls="NULL", drop=rule)
    assert set(kept.frame["id"]) == set(matched)
    assert set(dropped.frame["id"]) == set("abc") - set(matched)
    assert dropped.left_out == {'drop on "year"': len(matched)}


def test_dropped_rows_need_no_valid_position(load):
    table = load("x,y\n1,2\nnone,3\n", x="x", y="y", drop={"column": "x", "values": "none"})
    assert [point.wkt for point in table.geometries] == ["POINT (1 2)"]


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"keep": {"column": "id", "pattern": "(a"}}, "not a regular expression.*unclosed group"),
        ({"derive": {"code": "{typ}"}}, 'no column "typ". Did you mean "type"'),
        ({"derive": {"id": "{type}"}}, 'already has a column "id"'),
    ],
)
def test_wrong_settings_are_explained(load, settings, message):
    with pytest.raises(InputError, match=message):
        load(SITES, **settings)
