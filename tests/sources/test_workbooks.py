from datetime import date, datetime
from functools import partial

import openpyxl
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from placeweave.errors import InputError
from placeweave.sources import ROW, read_table
from placeweave.sources.worksheets import Layout
from tests.workbooks import save_workbook


@pytest.fixture
def workbook(tmp_path):
    return partial(save_workbook, tmp_path / "sites.xlsx")


def test_cells_read_as_they_show(workbook):
    shown = {
        7: "7",
        "0042": "0042",
        "9007199254740993": "9007199254740993",
        36061000100: "36061000100",
        0.1 + 0.2: "0.3",
        121.47429912345678: "121.474299123457",
        1.5e-12: "1.5e-12",
        "1.500000": "1.500000",
        "NA": "NA",
        date(1965, 10, 14): "1965-10-14",
        date(1824, 2, 11): "1824-02-11",
        "1824-02-11 00:00:00": "1824-02-11",
        datetime(2012, 1, 11, 9, 38): "2012-01-11T09:38:00",
    }
    table = read_table(workbook(Sites=[["value"], *([cell] for cell in shown)]))
    assert table.frame["value"].to_list() == list(shown.values())


def test_rows_keep_their_numbers_below_titles_and_gaps(workbook):
    rows = [[], [], [None, "Landmarks"], [], [None, " Name ", "Built"], [None, "Mill", 1805], []]
    table = read_table(workbook(Sites=[*rows, [None, "Hall", "c. 1890"]]))
    assert table.frame.rows() == [("Mill", "1805", 6), ("Hall", "c. 1890", 8)]
    assert table.positions == {"Name": 2, "Built": 3}
    assert table.where(8, "Built") == 'sites.xlsx, sheet "Sites", row 8, column "Built"'


def test_a_merged_cell_holds_for_each_of_its_filled_rows(workbook):
    rows = [
        [None, "id", "Position"],
        [None, None, "lon", "lat"],
        [None, 7, 1, 2],
        [None, None, 3, 4],
    ]
    book = openpyxl.load_workbook(path := workbook(Sites=[*rows, [], [None, None, 5, 6]]))
    for cells in ("B1:B2", "C1:D1", "B3:B5", "F1:F9"):
        book.active.merge_cells(cells)
    book.save(path)
    table = read_table(path)
    assert table.columns == ["id", "lon", "lat"]
    assert table.frame.rows() == [("7", "1", "2", 3), ("7", "3", "4", 4), (None, "5", "6", 6)]


def test_hidden_rows_and_columns_are_read_and_known(workbook, caplog):
    book = openpyxl.load_workbook(path := workbook(Sites=[["name", "owner"], ["a", 1], ["b", 2]]))
    book.active.row_dimensions[3].hidden = book.active.column_dimensions["B"].hidden = True
    book.save(path)
    table = read_table(path)
    assert (len(table), table.hidden) == (2, {"owner"})
    assert "1 row has been read, although hidden (3)" in caplog.text


def test_the_sheet_is_chosen_by_name_number_or_columns(workbook, caplog):
    path = workbook(
        Blank=[],
        About=[["Compiled in 2024"]],
        Sites=[["site", "year"], ["Mill", 1]],
        People=[["name", "born"], ["Li Bo", 701]],
    )
    assert read_table(path).columns == ["site", "year"]
    assert 'not "About", "People"' in caplog.text
    for options in [{"sheet": "people"}, {"sheet": 4}, {"expect": ["Name"]}]:
        assert read_table(path, **options).columns == ["name", "born"]
    with pytest.raises(InputError, match='Did you mean "People"'):
        read_table(path, sheet="Peple")


def test_a_stray_cell_in_the_far_corner_is_refused(workbook):
    path = workbook(Sites=[["name"], ["Mill"]])
    book = openpyxl.load_workbook(path)
    book["Sites"]["XFD1048576"] = "stray"
    book.save(path)
    with pytest.raises(InputError, match="XFD1048576"):
        read_table(path)


def test_a_real_workbook_with_six_rows_of_notes(shared):
    table = read_table(shared / "data/new-york/indicators/sales_2023_manhattan.xlsx")
    assert (len(table), table.frame[ROW][0]) == (17009, 9)
    assert table.frame["SALE DATE"].str.contains(r"^2023-\d\d-\d\d$").all()
    assert table.integers("sale price").max() > 100_000_000


@given(st.lists(st.tuples(st.integers(1, 3), st.booleans()), min_size=1, max_size=8))
def test_merged_cells_are_filled_down_and_no_others(runs):
    column, expected, merged = [], [], []
    for number, (length, is_merged) in enumerate(runs):
        if is_merged:
            merged.append((len(column) + 1, len(column) + length))
        column += [str(number), *[None] * (length - 1)]
        expected += [str(number), *[str(number) if is_merged else None] * (length - 1)]
    layout = Layout({1: merged[::-1]} if merged else {}, [], [])
    cells = pl.DataFrame({"a": column}).with_columns(b=pl.lit("x"))
    assert layout.filled_down(cells)["a"].to_list() == expected
