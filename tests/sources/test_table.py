import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from placeweave.errors import InputError
from placeweave.sources import ROW, Table, read_table


def column_of(*cells, **options):
    frame = pl.DataFrame({"n": pl.Series(cells, dtype=pl.String)}).with_row_index(ROW, 2)
    return Table(frame, "sites.csv", **options)


def test_columns_are_found_whatever_their_case_and_spacing(load):
    table = load("Year Built,name,Name\n1,2,3\n")
    assert table.column("year_built") == "Year Built"
    assert table.column("Name") == "Name"
    assert table.find("height") is None
    with pytest.raises(InputError, match=r'no column "Year Bilt". Did you mean "Year Built"'):
        table.column("Year Bilt")
    with pytest.raises(InputError, match='could be the column "name" or "Name"'):
        table.column("NAME")


@given(
    cents=st.lists(st.integers(-(10**12), 10**12), min_size=1, max_size=5),
    marks=st.sampled_from([",.", ".,", " ,", "\u202f,", "'.", "_,", "_."]),
)
def test_numbers_read_back_in_every_convention(cents, marks):
    spelling = str.maketrans(",.", marks)
    cells = [f"{n / 100:,.2f}".translate(spelling).replace("_", "") for n in cents]
    assert column_of(*cells, None).numbers("n").to_list() == [*(n / 100 for n in cents), None]


@pytest.mark.parametrize(
    ("cell", "number"),
    [
        ("$1,200.50", 1200.5),
        ("−3,5 €", -3.5),
        ("１２", 12),
        ("(1.5)", -1.5),
        ("40.74,", 40.74),
        ("1,5E3", 1500),
    ],
)
def test_numbers_as_people_type_them(cell, number):
    assert column_of(cell).numbers("n")[0] == number


@pytest.mark.parametrize("cell", ["NaN", "inf", "n/a", "1,2,3", "12 m", "1 2", "1e999"])
def test_what_is_not_a_number_is_named(cell):
    with pytest.raises(InputError, match=r'row 3, column "n": ".*" is not a number'):
        column_of("1", cell).numbers("n")


def test_a_number_with_two_readings_is_never_guessed(load):
    for text in ['n,a\n"1,234",x\n', "n;a\n1.234;x\n"]:
        with pytest.raises(InputError, match=r"row 2.* can be read in two ways"):
            load(text).numbers("n")
    assert load("n;a\n1.234;x\n", decimal=",").numbers("n")[0] == 1234
    assert load("n;a\n1.234;0,5\n").numbers("n")[0] == 1234
    assert load("n;a\n1.234;0.5\n").numbers("n")[0] == 1.234
    assert load("n,a\n1.234,x\n").numbers("n")[0] == 1.234


def test_integers_are_exact():
    table = column_of("9007199254740993", "7.0", "1.2E+3", None)
    assert table.integers("n").to_list() == [9007199254740993, 7, 1200, None]
    for cell in ["3.7", "1" * 30]:
        with pytest.raises(InputError, match=f'sites.csv, row 3, column "n": "{cell}" is not a wh'):
            column_of("1", cell).integers("n")


def test_a_long_list_of_faults_is_cut_short():
    with pytest.raises(InputError, match="and 990 more"):
        column_of(*["x"] * 1000).numbers("n")


def test_filtering_keeps_geometries_beside_their_rows(load):
    table = load("id,x,y\na,1,1\nb,2,2\nc,3,3\n", x="x", y="y")
    for mask in [pl.col("id") != "b", np.array([True, False, True])]:
        kept = table.filter(mask)
        assert [point.x for point in kept.geometries] == [1, 3]
        assert kept.frame[ROW].to_list() == [2, 4]


def test_a_sheet_can_be_had_as_it_was_typed(write):
    table = read_table(write("Title\n,Name ,Born\n, Li Bo,701\n\n,Du Fu ,\n"))
    header, cells = table.as_written()
    assert (header, cells.rows()) == (["Name ", "Born"], [(" Li Bo", "701"), ("Du Fu ", None)])
    assert (table.header_row, table.positions) == (2, {"Name": 2, "Born": 3})
