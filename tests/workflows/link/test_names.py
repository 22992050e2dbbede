import csv
from datetime import datetime

import openpyxl
import pytest

AUTHORITY = """id,name,birth,viaf
ex:1,"Lutyens, Edwin",1869,
ex:2,"Hofmann, Hans",1880,
ex:3,"Hofmann, Hans",1530,
=ex4,=Ezra Ames,,
"""
ADDED = ["match_id", "match_name", "probability", "status", "evidence"]


@pytest.fixture
def link(cli, tmp_path):
    (tmp_path / "authority.csv").write_text(AUTHORITY)

    def run(sheet, *options, out="out.csv"):
        if isinstance(sheet, str):
            (tmp_path / "in.csv").write_text(sheet, "utf-8")
            sheet = tmp_path / "in.csv"
        authority = tmp_path / "authority.csv"
        return cli("link", sheet, "--authority", authority, "-o", tmp_path / out, *options)

    return run


def rows(path):
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.reader(file))


def test_rows_and_columns_come_back_with_the_results(link, tmp_path):
    sheet = " Ref ,Name,x,x\n007, Edwin Lutyens ,-5,\n8,Hans Hofmann,,b\n9,,,\n10,Bo Ek,,\n"
    outcome = link(sheet)
    written = rows(tmp_path / "out.csv")
    assert 'name: "Name"' in outcome.err
    assert [row[:4] for row in written] == rows(tmp_path / "in.csv")
    assert written[0][4:] == ADDED
    assert [(row[4], row[7]) for row in written[1:]] == [
        ("ex:1", "accepted"),
        ("ex:2", "review"),
        ("", "absent"),
        ("", "absent"),
    ]


@pytest.mark.parametrize(
    ("sheet", "options"),
    [
        ("姓名,生年\nHans Hofmann,1880\n", []),
        ("Last name,First name,Date of birth\nHofmann,Hans,21.03.1880\n", []),
        ("Artist;Life dates\nHans Hofmann;1880–1966\n", []),
        ("Painters\n\nname,born\nHans Hofmann,1880\n", []),
        ("who,born\nHans Hofmann,1880\n", []),
        ("name,wer,wann\nBo Ek,Hans Hofmann,1880\n", ["--name", "wer", "--column", "wann=birth"]),
        ('name,about\nHans Hofmann,"painter, born 1880"\n', ["--context", "about"]),
    ],
)
def test_columns_are_guessed_or_given(link, tmp_path, sheet, options):
    link(sheet, *options)
    row = dict(zip(*rows(tmp_path / "out.csv"), strict=True))
    assert (row["match_id"], row["status"]) == ("ex:2", "accepted")


@pytest.mark.parametrize(
    "header", ["name,kept", "name,status", "name,evidence", "name,probability"]
)
def test_linking_again_replaces_the_results_and_nothing_else(link, tmp_path, header):
    link(f"{header}\nEdwin Lutyens,listed\n")
    first = rows(tmp_path / "out.csv")
    assert link(tmp_path / "out.csv").status == 0
    assert rows(tmp_path / "out.csv") == first
    assert first[1][:3] == ["Edwin Lutyens", "listed", "ex:1"]
    assert len(set(first[0])) == 7


def test_no_cell_becomes_a_formula(link, tmp_path):
    link("name,note\nEzra Ames,=1+1\n")
    assert rows(tmp_path / "out.csv")[1][1:4] == ["'=1+1", "'=ex4", "'=Ezra Ames"]
    link("name,note\nEzra Ames,=1+1\n", out="out.xlsx")
    cells = openpyxl.load_workbook(tmp_path / "out.xlsx").active[2][1:4]
    assert [(c.value, c.data_type) for c in cells] == [
        ("=1+1", "s"),
        ("=ex4", "s"),
        ("=Ezra Ames", "s"),
    ]


def test_a_workbook_is_extended_where_its_table_is(link, tmp_path):
    book = openpyxl.Workbook()
    book.active["A1"] = "Read me"
    sheet = book.create_sheet("People")
    sheet["B1"] = "Our architects"
    for row in ([], [None, "Name", "Seen"], [], [None, "Edwin Lutyens", datetime(1931, 5, 1)]):
        sheet.append(row)
    book.save(tmp_path / "in.xlsx")

    link(tmp_path / "in.xlsx", out="out.xlsx")
    link(tmp_path / "out.xlsx", out="out.xlsx")
    linked = openpyxl.load_workbook(tmp_path / "out.xlsx")
    values = list(linked["People"].values)
    assert linked.sheetnames == ["Sheet", "People"]
    assert values[0][1] == "Our architects"
    assert values[2] == (None, "Name", "Seen", *ADDED)
    assert values[4][:4] == (None, "Edwin Lutyens", datetime(1931, 5, 1), "ex:1")
    assert 0.95 <= values[4][5] <= 1


def test_an_unreadable_date_is_reported_and_its_row_still_linked(link, tmp_path):
    outcome = link("name,born\nEdwin Lutyens,18?x\n")
    assert 'row 2, column "born": "18?x" gives no year' in outcome.err
    assert rows(tmp_path / "out.csv")[1][2] == "ex:1"


@pytest.mark.parametrize(
    ("sheet", "options", "out", "message"),
    [
        (
            "name,VIAF ID\nBo Ek,Q123\n",
            [],
            "out.csv",
            'column "VIAF ID": "Q123" is not an id of VIAF',
        ),
        ("name,lat,lon\nBund,121.49,31.24\n", [], "out.csv", "swapped"),
        ("a,b\nBo Ek,Al Ek\n", [], "out.csv", "--name"),
        ("name\nBo Ek\n", ["--context", "nmae"], "out.csv", 'no column "nmae"'),
        ("name,x\nBo Ek,1\n", ["--column", "x=brith"], "out.csv", 'Did you mean "birth"'),
        ("name\nBo Ek\n", [], "out.doc", "end the name"),
        ("name\nBo Ek\n", [], "authority.csv", "is also an input"),
        ("Title\n\nname,x\nBo Ek,1\n", [], "in.csv", "rows above its header"),
    ],
)
def test_refusals_write_nothing(link, tmp_path, sheet, options, out, message):
    outcome = link(sheet, *options, out=out)
    assert outcome.status == 2
    assert message in outcome.err
    files = {path.name: path.read_text() for path in tmp_path.iterdir()}
    assert files == {"authority.csv": AUTHORITY, "in.csv": sheet}


def test_columns_without_a_role_are_named(link):
    assert 'Not used: "shelf".' in link("name,born,shelf\nEdwin Lutyens,1869,B4\n").err
    assert "Not used" not in link("name,born\nEdwin Lutyens,1869\n").err


def test_a_title_holds_the_names_unless_it_is_a_form_of_address(link):
    assert 'name: "title"' in link("title,ward\nOld Hall,East\nTide Mill,East\n").err
    assert "not clear" in link("title,who\nMr,Edwin Lutyens\nMr,Hans Hofmann\n").err
