import csv

from placeweave.dates import parse_column


def edtf(column):
    return [date.edtf for date in column.dates.values()]


def test_one_plain_date_settles_the_order():
    assert edtf(parse_column(["4/5/1910", "13/5/1910", None, " "])) == ["1910-05-04", "1910-05-13"]
    assert edtf(parse_column(["4/5/1910", "c. 5/13/1910"]))[0] == "1910-04-05"


def test_an_unsettled_or_mixed_order_names_the_setting():
    for others in ([], ["13/5/1910", "5/13/1910"]):
        column = parse_column(["4/5/1910", "5/5/1910", *others])
        assert list(column.problems) == ["4/5/1910"]
        assert "date-order" in column.problems["4/5/1910"]


def test_neighbours_settle_a_hyphen():
    assert edtf(parse_column(["1905-07", "1923-05"]))[0] == "1905-07"
    column = parse_column(["1905-07", "1923-25"])
    assert (edtf(column)[0], column.notices) == ("1905/1907", [])


def test_what_stays_open_is_noticed():
    column = parse_column(["1905-07", "3-Oct-90", "unknown"])
    assert edtf(column) == ["1905/1907", "XX90-10-03", "XXXX"]
    assert "date-century" in column.notices[0]
    assert "date-hyphen" in column.notices[1]


def test_real_dedication_dates(shared):
    path = shared / "data/new-york/heritage/NYC_Parks_Monuments_20260129.csv"
    with path.open(encoding="utf-8") as file:
        texts = [row["dedicated"] for row in csv.DictReader(file) if row["dedicated"].strip()]
    column = parse_column(texts)
    assert sum(text in column.dates for text in texts) > 0.97 * len(texts)
    assert column.dates["11/1/2005"].edtf == "2005-11-01"
