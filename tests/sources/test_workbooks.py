from datetime import date, datetime
from functools import partial

import openpyxl
import pytest

from placeweave.errors import InputError
from placeweave.sources import ROW, read_table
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
