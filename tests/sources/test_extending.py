import zipfile
from datetime import datetime

import openpyxl
import pytest
from openpyxl.chart import BarChart, Reference
from openpyxl.styles import Font

from placeweave.sources.extending import Worksheet


@pytest.fixture
def workbook(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["notes"])
    sheet = book.create_sheet("A & B")
    sheet.append(["name", "seen", "total"])
    sheet.append(["Ann", datetime(1931, 5, 1), "=1+2"])
    sheet["C1"].font = sheet["H2"].font = Font(bold=True)
    chart = BarChart()
    chart.add_data(Reference(sheet, 3, 2))
    sheet.add_chart(chart)
    book.save(tmp_path / "in.xlsx")
    return tmp_path / "in.xlsx"


def test_an_empty_styled_cell_does_not_widen_the_sheet(workbook):
    assert Worksheet(workbook, "A & B").width() == 3


def test_cells_are_added_and_the_rest_is_kept(workbook, tmp_path):
    out = tmp_path / "out.xlsx"
    cells = {1: {4: "id", 5: "p"}, 2: {4: "=<x>", 5: 0.25}}
    Worksheet(workbook, "A & B").save(out, cells, header_row=1)

    sheet = openpyxl.load_workbook(out)["A & B"]
    assert [(cell.value, cell.data_type) for cell in sheet[2][:5]] == [
        ("Ann", "s"),
        (datetime(1931, 5, 1), "d"),
        ("=1+2", "f"),
        ("=<x>", "s"),
        (0.25, "n"),
    ]
    assert sheet["E1"].font.bold
    with zipfile.ZipFile(workbook) as old, zipfile.ZipFile(out) as new:
        changed = [name for name in old.namelist() if old.read(name) != new.read(name)]
    assert changed == ["xl/worksheets/sheet2.xml"]


def test_cells_are_replaced_in_place(workbook):
    Worksheet(workbook, "A & B").save(workbook, {2: {1: "Bo", 2: None}}, header_row=1)
    row = openpyxl.load_workbook(workbook)["A & B"][2]
    assert [cell.value for cell in row[:3]] == ["Bo", None, "=1+2"]
