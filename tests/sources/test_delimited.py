import csv
import io
import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from placeweave.errors import InputError
from placeweave.sources import ROW, read_table

CLEAN = [("0042", "Old Mill", "1,5"), ("9007199254740993", "Nan", "NA")]


def cells(table):
    return table.frame.drop(ROW).rows()


@pytest.mark.parametrize(
    "text",
    [
        'id,name,code\n0042,Old Mill,"1,5"\n9007199254740993,Nan,NA\n',
        "id;name;code\r\n0042;Old Mill;1,5\r\n9007199254740993;Nan;NA",
        "id\tname\tcode\r0042\tOld Mill\t1,5\r9007199254740993\tNan\tNA\r",
        "id|name|code\n0042|Old Mill|1,5\n9007199254740993|Nan|NA\n",
        "sep=~\nid~name~code\n0042~Old Mill~1,5\n9007199254740993~Nan~NA\n",
        ' id , name , code\n0042 , Old Mill, "1,5"\n9007199254740993, "Nan", NA\n',
        "Sites, 2024\n\nid;name;code\n0042;Old Mill;1,5\n;;\n\n9007199254740993;Nan;NA\n\n",
        'Sites, 2024\nid,name,code\n0042,Old Mill,"1,5"\n9007199254740993,Nan,NA\n',
        'By,me,\nOn,Monday,\n,,\nid,name,code\n0042,Old Mill,"1,5"\n9007199254740993,Nan,NA\n',
        ',id,name,code,\n,0042,Old Mill,"1,5",,,\n,9007199254740993,Nan,NA\n',
        "id;name;code\n0042;Old Mill;1,5\nid;name;code\n9007199254740993;Nan;NA\n",
    ],
)
def test_every_way_of_saving_gives_the_same_cells(write, text):
    table = read_table(write(text))
    assert table.columns == ["id", "name", "code"]
    assert cells(table) == CLEAN


@given(
    rows=st.lists(
        st.lists(st.text('ab1 ,;|\t"\\\n苏é', max_size=6), min_size=3, max_size=3), max_size=8
    ),
    separator=st.sampled_from(",;\t|"),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
)
def test_what_the_csv_module_writes_reads_back(tmp_path_factory, rows, separator, quoting):
    text = io.StringIO()
    csv.writer(text, delimiter=separator, quoting=quoting).writerows([["x", "y", "z"], *rows])
    path = tmp_path_factory.mktemp("csv") / "table.csv"
    path.write_bytes(text.getvalue().encode())
    expected = [
        (*(cell.strip() or None for cell in row), number)
        for number, row in enumerate(rows, 2)
        if any(map(str.strip, row))
    ]
    assert read_table(path, expect=["x", "y"]).frame.rows() == expected


@given(rows=st.lists(st.tuples(*[st.text('a "', max_size=3).map("b".__add__)] * 2), max_size=6))
def test_quotes_inside_unquoted_cells_are_text(tmp_path_factory, rows):
    path = tmp_path_factory.mktemp("csv") / "table.csv"
    path.write_text("x,y\n" + "".join(f"{x},{y}\n" for x, y in rows))
    assert cells(read_table(path)) == [(x.strip(), y.strip()) for x, y in rows]


def test_rows_are_numbered_as_a_spreadsheet_shows_them(write):
    table = read_table(write('Title\n\nid,note\n1,"two\r\nlines"\n\n2,"The ""Old"" Mill"\n'))
    assert table.frame.rows() == [("1", "two\nlines", 4), ("2", 'The "Old" Mill', 6)]
    assert table.where(6, "note") == 'sites.csv, row 6, column "note"'


def test_a_single_column_keeps_its_commas(write):
    table = read_table(write("Name\nSato, Taro\nLi, Bo\n"), expect=["name"])
    assert cells(table) == [("Sato, Taro",), ("Li, Bo",)]


def test_pipes_inside_cells_are_not_the_separator(write):
    table = read_table(write("id,variants\n1,a|b|c\n2,d|e|f\n"))
    assert cells(table) == [("1", "a|b|c"), ("2", "d|e|f")]


def test_unnamed_and_repeated_columns_get_names(write):
    table = read_table(write(",name,name,^a.*$\n0,a,b,c\n1,d,e,f\n"))
    assert table.columns == ["column 1", "name", "name (2)", "(^a.*$)"]
    assert cells(table) == [("0", "a", "b", "c"), ("1", "d", "e", "f")]


def test_a_cell_that_equals_an_expected_name_is_not_the_header(write):
    assert len(read_table(write("site,open\nMill,Y\nHall,N\n"), expect=["x", "y"])) == 2


def test_only_plain_footers_are_left_out(write):
    rows = "name;visits\nMill;1,5\nHall;2\n"
    assert len(read_table(write(rows + "Total;3,5\n\nSource: the city\n"))) == 2
    assert len(read_table(write(rows + "Total;3,5\nPartly rebuilt\nSource: the city\n"))) == 2
    assert len(read_table(write(rows + "Subtotal;3,5\nGate;1\nTotal;4,5\n"))) == 3
    assert len(read_table(write(rows + "Gate\nTotal: 3 buildings\n* Rebuilt\n"))) == 3
    assert len(read_table(write(rows + "Note: unvisited\nGate\n"))) == 4
    assert len(read_table(write(rows + "Total;9\n"))) == 3
    assert len(read_table(write(rows + "\nSource Books\n"))) == 3


def test_the_header_row_can_be_set(write):
    table = read_table(write("a,b\nname,year\nMill,1800\n"), header_row=2)
    assert table.frame.rows(named=True) == [{"name": "Mill", "year": "1800", ROW: 3}]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "is empty"),
        ("\n \n", "is empty"),
        ("id,name\n1,Mill\n2,Sato, Taro\n3,Hall\n", "row 3 has 3 cells"),
        ('id,name\n1,Mill\n2,"Hall\n3,Gate\n', "row 3: a cell starts with a double quote"),
        ("<!DOCTYPE html><p>Sign in", "web page"),
        pytest.param("a," * 20_000 + "\n", "over 16,384 columns", id="wide"),
    ],
)
def test_a_broken_file_is_refused_with_its_cause(write, text, message):
    with pytest.raises(InputError, match=message):
        read_table(write(text))


def test_a_plain_file_needs_no_heavy_library(write):
    script = (
        "import sys; from placeweave.sources import read_table; read_table(sys.argv[1]);"
        "print(*{'pandas', 'pyogrio', 'pyproj', 'shapely'} & set(sys.modules))"
    )
    assert not subprocess.check_output([sys.executable, "-c", script, write("a\n1\n")]).strip()


def test_a_separator_is_one_character(tmp_path):
    with pytest.raises(InputError, match="one character"):
        read_table(tmp_path / "sites.csv", separator=";;")


@pytest.mark.parametrize("encoding", ["utf-8", None])
def test_text_that_breaks_off_inside_a_character_is_never_garbled(tmp_path, encoding):
    (path := tmp_path / "sites.csv").write_bytes(("id,name\n" + "1,沙面\n" * 50).encode()[:-2])
    with pytest.raises(InputError, match="is not utf-8 text"):
        read_table(path, encoding=encoding)
