"""Tables, layers and archives."""

import io
import json
import sqlite3
import struct
import zipfile
from contextlib import closing
from functools import partial

import openpyxl
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pyogrio
import pytest

from placeweave.errors import InputError
from placeweave.sources import read_table
from placeweave.sources.writing import write_table
from tests.limits.samples import DEEP, endless, nested, project

EXPANSION = "over 500 times its size"
CELLS = "over 50 for each of its bytes"
COLLECTIONS = "over 100 geometry collections"


def zipped(parts):
    with zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in parts.items():
            archive.writestr(name, content)
    return file.getvalue()


def xlsx(rows, extent="A1:B2", shared=""):
    openpyxl.Workbook().save(file := io.BytesIO())
    with zipfile.ZipFile(file) as archive:
        parts = {name: archive.read(name) for name in archive.namelist()}
    sheet = f'<worksheet><dimension ref="{extent}"/><sheetData>{rows}</sheetData></worksheet>'
    texts = f"<sst><si><t>{shared}</t></si></sst>"
    return zipped(parts | {"xl/worksheets/sheet1.xml": sheet, "xl/sharedStrings.xml": texts})


def stray_cell(extent):
    return xlsx(
        "".join(f'<row><c r="{at}"><v>1</v></c></row>' for at in ("A1", "XFD99999")), extent
    )


def shared_text(uses):
    return xlsx('<row><c t="s"><v>0</v></c></row>' * uses, shared="x" * 30_000)


def record(kind, content=b""):
    head = bytes([kind]) if kind < 128 else bytes([kind & 127 | 128, kind >> 7])
    return head + bytes([len(content)]) + content


def wide(text):
    return struct.pack("<I", len(text)) + text.encode("utf-16-le")


def xlsb(*cells):
    """From each cell's row, column and text, or None for one that is only formatted."""
    sheet = record(129) + record(148, struct.pack("<4I", 0, 1, 0, 1)) + record(145)
    for at, column, text in cells:
        sheet += record(0, struct.pack("<I13x", at))
        sheet += record(
            6 if text else 1, struct.pack("<I4x", column) + (wide(text) if text else b"")
        )
    listed = record(156, bytes(8) + wide("r") + wide("Shops"))
    target = '<Relationship Id="r" Target="worksheets/sheet1.bin"/>'
    return zipped(
        {
            "xl/workbook.bin": record(131) + record(143) + listed + record(144) + record(132),
            "xl/_rels/workbook.bin.rels": f"<Relationships>{target}</Relationships>",
            "xl/worksheets/sheet1.bin": sheet + record(146) + record(130),
        }
    )


def ods(*rows):
    table = f'<table:table table:name="a">{"".join(rows)}</table:table>'
    return zipped(
        {
            "mimetype": "application/vnd.oasis.opendocument.spreadsheet",
            "META-INF/manifest.xml": "<manifest:manifest/>",
            "content.xml": f"<office:spreadsheet>{table}</office:spreadsheet>",
        }
    )


def row(times, *cells):
    start = f'<table:table-row table:number-rows-repeated="{times}">'
    return f"{start}{''.join(cells)}</table:table-row>"


def cell(times, text=None):
    start = f'<table:table-cell table:number-columns-repeated="{times}"'
    if text is None:
        return f"{start}/>"
    return f'{start} office:value-type="string"><text:p>{text}</text:p></table:table-cell>'


def empty_parquet():
    table = pa.table({"name": pa.nulls(10**7)})
    with pq.ParquetWriter(file := io.BytesIO(), table.schema) as writer:
        for _ in range(10):
            writer.write_table(table, row_group_size=len(table))
    return file.getvalue()


def listing_parquet():
    table = pa.table({"name": pa.ListArray.from_arrays([0, 10**7], pa.nulls(10**7, pa.int8()))})
    pq.write_table(pa.concat_tables([table] * 3), file := io.BytesIO())
    return file.getvalue()


def nested_wkb():
    wkb = struct.pack("<BII", 1, 7, 1) * DEEP + struct.pack("<BIdd", 1, 1, 8, 50)
    about = {"primary_column": "shape", "columns": {"shape": {"encoding": "WKB"}}}
    frame = pl.DataFrame({"name": ["a"], "shape": [wkb]})
    frame.write_parquet(file := io.BytesIO(), metadata={"geo": json.dumps(about)})
    return file.getvalue()


def nested_geojson():
    point = '{"type": "Point", "coordinates": [8, 50]}'
    shape = nested('{"type": "GeometryCollection", "geometries": [', point, "]}", 400)
    return f'{{"type": "Feature", "properties": {{"name": "a"}}, "geometry": {shape}}}'


CASES = {
    "endless.csv.gz": (endless, EXPANSION),
    "padded.zip": (lambda: zipped({"a.csv": bytes(130 << 20)}), EXPANSION),
    "wide.csv": (lambda: "a," * 1_000_000, "over 16,384 columns"),
    "short-rows.csv": (lambda: "a," * 16_000 + "\n" + "1\n" * 100_000, CELLS),
    "wide.json": (lambda: json.dumps([dict.fromkeys(range(20_000), 1)]), "over 16,384 columns"),
    "sparse.json": (lambda: json.dumps([{n % 16_000: 1} for n in range(100_000)]), CELLS),
    "deep.json": (lambda: nested("[", "", "]"), "over 32 levels"),
    "nested.geojson": (nested_geojson, COLLECTIONS),
    "empty.parquet": (empty_parquet, CELLS),
    "listing.parquet": (listing_parquet, CELLS),
    "nested.parquet": (nested_wkb, COLLECTIONS),
    "stray.xlsx": (lambda: stray_cell("A1:XFD99999"), "over 100,000,000 cells"),
    "understated.xlsx": (lambda: stray_cell("A1:B2"), "over 100,000,000 cells"),
    "stray.xlsb": (lambda: xlsb((0, 0, "a"), (99_998, 16_383, "b")), "over 100,000,000 cells"),
    "shared.xlsx": (lambda: shared_text(100_000), EXPANSION),
    "cells.ods": (lambda: ods(row(300_000, cell(90, "x"))), EXPANSION),
    "texts.ods": (lambda: ods(row(100_000, cell(1, "x" * 30_000))), EXPANSION),
    "spaces.ods": (lambda: ods(row(1, cell(1, '<text:s text:c="2000000000"/>'))), EXPANSION),
    "stray.ods": (
        lambda: ods(row(1, cell(1, "x")), row(10**6, cell(1)), row(1, cell(16_000), cell(1, "x"))),
        "over 100,000,000 cells",
    ),
}


@pytest.mark.parametrize("name", CASES)
def test_a_file_past_a_limit_is_refused(capped, name):
    make, words = CASES[name]
    messages = capped("build", project(name, make()))
    assert name in messages
    assert words in messages


def test_a_file_over_four_gigabytes_is_not_read(capped, tmp_path):
    with (tmp_path / "a.csv").open("wb") as file:
        file.truncate(5 << 30)
    assert "over 4 GB" in capped("link a.csv --authority a.csv -o b.csv")


@pytest.mark.parametrize("line", ["build", "init new a.csv"])
def test_nested_well_known_text_is_refused(capped, line):
    shapes = ["POINT (8 50)"] * 20 + [nested("GEOMETRYCOLLECTION (", "POINT (8 50)", ")")]
    table = "name,wkt\n" + "".join(f"Shop {n},{shape}\n" for n, shape in enumerate(shapes))
    assert COLLECTIONS in capped(line, project("a.csv", table, 'wkt = "wkt"'))


@pytest.fixture
def with_view(tmp_path):
    def make(query):
        shops = pa.table({"name": [f"Shop {n}" for n in range(200)]})
        pyogrio.write_arrow(shops, path := tmp_path / "a.gpkg", layer="shops")
        with closing(sqlite3.connect(path)) as database, database:
            database.execute(f"CREATE VIEW chosen AS {query}")
            database.execute(
                "INSERT INTO gpkg_contents (table_name, data_type) VALUES ('chosen', 'attributes')"
            )
        return path

    return make


@pytest.mark.parametrize(
    ("query", "words"),
    [
        ("WITH n(name) AS (SELECT 1 UNION ALL SELECT 1 FROM n) SELECT * FROM n", "100 steps"),
        ("SELECT a.name, b.name AS b, c.name AS c FROM shops a, shops b, shops c", CELLS),
    ],
    ids=["endless", "multiplying"],
)
def test_a_view_past_a_limit_is_refused(child, tmp_path, with_view, query, words):
    with pytest.raises(InputError, match=words):
        child.call(tmp_path, partial(read_table, layer="chosen"), with_view(query))


@pytest.mark.parametrize("condition", ["fid < 4", "fid < 4 AND ST_MinX(NULL) IS NULL"])
def test_an_ordinary_view_is_read(with_view, condition):
    path = with_view(f"SELECT name FROM shops WHERE {condition}")
    assert read_table(path, layer="chosen").frame["name"].to_list() == [
        "Shop 0",
        "Shop 1",
        "Shop 2",
    ]


def test_a_join_that_multiplies_is_refused(capped):
    join = 'join = [{ file = "b.csv", on = "town", several = "all" }]'
    rows = "".join(f"{n},Aston\n" for n in range(70_000))
    files = project("a.csv", f"name,town\n{rows}", join) | {"b.csv": f"street,town\n{rows}"}
    assert "makes 4,900,000,000 rows" in capped("build", files)


@pytest.mark.parametrize("cells", [["x"] * 1_048_576, ["x" * 32_768]], ids=["rows", "characters"])
def test_what_a_worksheet_cannot_hold_is_not_written(child, tmp_path, cells):
    with pytest.raises(InputError, match=r"Write a \.csv file instead"):
        child.call(tmp_path, write_table, pl.DataFrame({"a": cells}), tmp_path / "a.xlsx")


def test_a_long_list_is_read_in_one_pass(child, tmp_path):
    (tmp_path / "a.json").write_text(json.dumps([{"tags": ["x" * 30] * 300_000}, {"tags": "y"}]))
    table = child.call(tmp_path, read_table, "a.json")
    assert table.frame["tags"].to_list() == ["|".join(["x" * 30] * 300_000), "y"]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("shared.xlsx", shared_text(4)),
        # LibreOffice repeats empty cells and rows to the edges of a formatted sheet.
        ("padded.ods", ods(row(4, cell(2, "x"), cell(16_000)), row(10**6, cell(99) * 99))),
        ("formatted.xlsb", xlsb(*[(n, 0, "x") for n in range(4)], (99_998, 16_383, None))),
    ],
    ids=["xlsx", "ods", "xlsb"],
)
def test_ordinary_repeats_are_read(child, tmp_path, name, content):
    (tmp_path / name).write_bytes(content)
    assert child.call(tmp_path, read_table, name).grid.height == 4
