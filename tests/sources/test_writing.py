import csv

import openpyxl
import polars as pl
import pytest

from placeweave.errors import InputError
from placeweave.sources import read_table
from placeweave.sources.writing import write_table

FORMULAS = ["=1+1", "@SUM(A1)", "+cmd|x", "-2+3", "\t=A1", " =A1"]
PLAIN = ["-5", "+86 21 6445-5555", "-0213-05-01", "-1.5e-3", "-", "a=b", "007", 'say "x",\ny']


def rows(path):
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.reader(file))


def test_csv_guards_formulas_and_nothing_else(tmp_path):
    write_table(pl.DataFrame({"=title": FORMULAS + PLAIN, "n": -1}), tmp_path / "out.csv")
    expected = ["'=title", *(f"'{cell}" for cell in FORMULAS), *PLAIN]
    assert [row[0] for row in rows(tmp_path / "out.csv")] == expected


def test_a_header_may_repeat_a_name(tmp_path):
    write_table(pl.DataFrame({"a": ["1"], "b": [2]}), tmp_path / "out.csv", header=["x", "x"])
    assert rows(tmp_path / "out.csv") == [["x", "x"], ["1", "2"]]


def test_a_workbook_holds_text_as_text(tmp_path):
    write_table(pl.DataFrame({"text": FORMULAS + PLAIN, "n": 0.5}), tmp_path / "out.xlsx")
    body = list(openpyxl.load_workbook(tmp_path / "out.xlsx").active.iter_rows(min_row=2))
    assert [(text.value, text.data_type, n.value) for text, n in body] == [
        (cell, "s", 0.5) for cell in FORMULAS + PLAIN
    ]


def test_control_characters_do_not_break_a_workbook(tmp_path):
    write_table(pl.DataFrame({"text": ["a\x01b"], "n": 1}), tmp_path / "out.xlsx")
    assert read_table(tmp_path / "out.xlsx").frame["text"].to_list() == ["a\x01b"]


@pytest.mark.parametrize(
    ("name", "advice"), [("out.xlsx", ".csv file"), ("out.pdf", "end the name")]
)
def test_what_cannot_be_written_is_refused(tmp_path, name, advice):
    with pytest.raises(InputError, match=advice):
        write_table(pl.DataFrame({"text": ["x" * 40_000]}), tmp_path / name)
    assert not list(tmp_path.iterdir())
