import datetime
import re
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from placeweave.dates import DateError, dynasties, parse

WORDINGS = [
    ("1890", "1890", 1890, 1890),
    ("1890.0", "1890", 1890, 1890),
    ("120", "0120", 120, 120),
    ("c. 1890", "1890~", 1890, 1890),
    ("Circa 1930", "1930~", 1930, 1930),
    ("1945 (?)", "1945?", 1945, 1945),
    ("[1890?]", "1890?", 1890, 1890),
    ("ca. 1975 (?)", "1975%", 1975, 1975),
    ("1920s", "192X", 1920, 1929),
    ("the 1800s", "18XX", 1800, 1899),
    ("c. 1920s", "1920~/1929~", 1920, 1929),
    ("1920s-30s", "1920/1939", 1920, 1939),
    ("19th century", "18XX", 1800, 1899),
    ("Nineteenth-century", "18XX", 1800, 1899),
    ("1st century AD", "0001/0099", 1, 99),
    ("3rd c. BCE", "-0299/-0200", -299, -200),
    ("18th-19th centuries", "1700/1899", 1700, 1899),
    ("early 19th century", "1800~/1833~", 1800, 1833),
    ("mid-1920s", "1924~/1926~", 1924, 1926),
    ("mid to late 19th century", "1834~/1899~", 1834, 1899),
    ("late 19th to early 20th century", "1867~/1933~", 1867, 1933),
    ("second half of the 18th century", "1750~/1799~", 1750, 1799),
    ("214 BC", "-0213", -213, -213),
    ("1 BC", "0000", 0, 0),
    ("ca. 1461 B.C", "-1460~", -1460, -1460),
    ("221-206 BC", "-0220/-0205", -220, -205),
    ("27 BC – AD 14", "-0026/0014", -26, 14),
    ("12,000 BC", "Y-11999", -11999, -11999),
    ("1905-07", "1905/1907", 1905, 1907),
    ("1905–07", "1905/1907", 1905, 1907),
    ("1898–02", "1898/1902", 1898, 1902),
    ("1905–7", "1905/1907", 1905, 1907),
    ("1871-4", "1871/1874", 1871, 1874),
    ("1898/9", "1898/1899", 1898, 1899),
    ("1878-4", "1878-04", 1878, 1878),
    ("189-", "189X", 1890, 1899),
    ("[189-?]", "1890?/1899?", 1890, 1899),
    ("[18--]", "18XX", 1800, 1899),
    ("19??", "19XX", 1900, 1999),
    ("19uu", "19XX", 1900, 1999),
    ("AD 189?", "0189?", 189, 189),
    ("1900 (or earlier)", "[..1900]", None, 1900),
    ("1900 or later", "[1900..]", 1900, None),
    ("1890 (not before)", "[1890..]", 1890, None),
    ("from 1850", "1850/", 1850, None),
    ("١٠٩٢", "1092", 1092, 1092),
    ("１８９０", "1890", 1890, 1890),
    ("1923-24", "1923/1924", 1923, 1924),
    ("1923-05", "1923-05", 1923, 1923),
    ("1896-1932", "1896/1932", 1896, 1932),
    ("c.1898-1902?", "1898~/1902?", 1898, 1902),
    ("from 1905 to 1907", "1905/1907", 1905, 1907),
    ("between 1905 and 1907", "1905/1907", 1905, 1907),
    ("1905..1908", "1905/1908", 1905, 1908),
    ("1905 .. ~1908", "1905/1908~", 1905, 1908),
    ("1905..", "1905/", 1905, None),
    ("..1908", "/1908", None, 1908),
    ("1890s..1900", "1890/1900", 1890, 1900),
    ("2008-08-08..2008-08-24", "2008-08-08/2008-08-24", 2008, 2008),
    ("before 1905..1908", "[..1908]", None, 1908),
    ("after 1905..1908", "[1905..]", 1905, None),
    ("before 1900", "[..1900]", None, 1900),
    ("after 1949", "[1949..]", 1949, None),
    ("1949-present", "1949/..", 1949, None),
    ("1949-", "1949/", 1949, None),
    ("1905 or 1936", "[1905,1936]", 1905, 1936),
    ("1867; 1990; 2015", "{1867,1990,2015}", 1867, 2015),
    ("1935 (boulder); 1973 (plaque)", "{1935,1973}", 1935, 1973),
    ("1929; rededicated ca. 1991", "1929/1991", 1929, 1991),
    ("May 31, 1873", "1873-05-31", 1873, 1873),
    ("4th of July 1891", "1891-07-04", 1891, 1891),
    ("Oct. 12/13, 1976", "1976-10-12/1976-10-13", 1976, 1976),
    ("May-June 1920", "1920-05/1920-06", 1920, 1920),
    ("September, 1913", "1913-09", 1913, 1913),
    ("Spring 1972", "1972-21", 1972, 1972),
    ("3-Oct-90", "XX90-10-03", None, None),
    ("Nov-41", "XX41-11", None, None),
    ("1910.4.26", "1910-04-26", 1910, 1910),
    ("19100426", "1910-04-26", 1910, 1910),
    ("10/13/1970 12:00:00 AM", "1970-10-13", 1970, 1970),
    ("2001-12-18T23:30:00-05:00", "2001-12-18", 2001, 2001),
    ("1418688000000", "2014-12-16", 2014, 2014),
    ("-172800000", "1969-12-30", 1969, 1969),
    ("unknown", "XXXX", None, None),
    ("不详", "XXXX", None, None),
    ("１９２３年５月", "1923-05", 1923, 1923),
    ("一九二三年五月四日", "1923-05-04", 1923, 1923),
    ("约1920年", "1920~", 1920, 1920),
    ("1931年前后", "1931~", 1931, 1931),
    ("1936年前", "[..1936]", None, 1936),
    ("1912年-1936年", "1912/1936", 1912, 1936),
    ("1920年代", "192X", 1920, 1929),
    ("20世纪30年代", "193X", 1930, 1939),
    ("约1930年代后期", "1937~/1939~", 1937, 1939),
    ("19世纪末20世纪初", "1867~/1933~", 1867, 1933),
    ("公元前214年", "-0213", -213, -213),
    ("1928（始建）", "1928", 1928, 1928),
    ("建于1920年", "1920", 1920, 1920),
    ("1924年，(一说1919年)", "[1924,1919]", 1919, 1924),
    ("民国十二年", "1923", 1923, 1923),
    ("民國元年", "1912", 1912, 1912),
    ("民国廿三年五月", "1934-05", 1934, 1934),
    ("民国100年", "2011", 2011, 2011),
    ("清光绪十四年", "1888", 1888, 1888),
    ("清光緒十四年（1888）", "1888", 1888, 1888),
    ("光绪十四至二十年", "1888/1894", 1888, 1894),
    ("光绪戊子年", "1888", 1888, 1888),
    ("康熙壬寅", "[1662,1722]", 1662, 1722),
    ("光绪十四年三月初五", "1888", 1888, 1888),
    ("光绪十四年十二月", "[1888,1889]", 1888, 1889),
    ("至元三年", "[1266,1337]", 1266, 1337),
    ("宋元丰二年", "1079", 1079, 1079),
    ("Guangxu 14", "1888", 1888, 1888),
    ("昭和5年", "1930", 1930, 1930),
    ("清乾隆年间", "1736/1795", 1736, 1795),
    ("Ming dynasty", "1368/1644", 1368, 1644),
    ("宋", "0960/1279", 960, 1279),
    ("元", "1271/1368", 1271, 1368),
    ("明至清", "1368/1912", 1368, 1912),
    ("明清", "1368/1912", 1368, 1912),
    ("晚清", "1824~/1912~", 1824, 1912),
    ("清末民初", "1824~/1924~", 1824, 1924),
]


@pytest.mark.parametrize(("wording", "edtf", "earliest", "latest"), WORDINGS)
def test_wordings(wording, edtf, earliest, latest):
    date = parse(f" {wording} ")
    assert (date.wording, date.edtf, date.earliest, date.latest) == (
        wording,
        edtf,
        earliest,
        latest,
    )


@pytest.mark.parametrize(("_", "edtf", "earliest", "latest"), WORDINGS)
def test_edtf_reads_back_as_itself(_, edtf, earliest, latest):
    date = parse(edtf, hyphen="month")
    assert (date.edtf, date.earliest, date.latest) == (edtf, earliest, latest)


@pytest.mark.parametrize(
    ("wording", "cause"),
    [
        ("18?5", "not a date"),
        ("", "not a date"),
        ("1908..1905", "ends before it starts"),
        ("Oct 22", "not a date"),
        ("Boulder 1935", "not a date"),
        ("1900-02-29", "does not exist"),
        ("31/31/1900", "does not exist"),
        ("4/5/1910", 'date-order to "day-first" or "month-first"'),
        ("1932-1896", "ends before"),
        ("民末清初", "ends before"),
        ("光绪四十年", "1875 to 1908"),
        ("光绪十四年(1898)", "disagree"),
        ("189?", "a decade or an early year"),
        ("757 (AH)", "another calendar"),
        ("24335", "spreadsheet"),
        ("9999", "after 2200"),
        ("1418688000", "seconds"),
        ("0 BC", "year 0"),
        ("1900, " * 30, "over 120 characters"),
    ],
)
def test_refusals_name_the_cause(wording, cause):
    with pytest.raises(DateError, match=re.escape(cause)):
        parse(wording)


def test_settings():
    assert parse("4/5/1910", order="day-first").edtf == "1910-05-04"
    assert parse("3-Oct-90", century=1800).edtf == "1890-10-03"
    assert [parse(text, century=1966).earliest for text in ("7/28/04", "7/28/75")] == [2004, 1975]
    assert parse("1905-07", hyphen="month").edtf == "1905-07"


def test_a_projects_periods_come_before_the_built_in_ones():
    periods = {"Gilded Age": (1870, 1900), "清": (1636, 1912), "Modern": (1949, None)}
    assert parse("the gilded age", periods=periods).period == "Gilded Age"
    assert parse("清代", periods=periods).earliest == 1636
    assert parse("Gilded Age to Modern", periods=periods).edtf == "1870/"
    assert parse("清光绪十四年").period == "Qing"


def test_every_dynasty_reads_by_both_names():
    for period in dynasties():
        for name in (period.name, period.chinese):
            date = parse(name)
            assert (date.earliest, date.latest) == (period.earliest, period.latest)


@given(
    st.dates(datetime.date(1000, 1, 1), datetime.date(2100, 1, 1)),
    st.sampled_from(["%Y-%m-%d", "%Y.%m.%d", "%Y%m%d", "%B %d, %Y", "%d-%b-%Y", "%Y年%m月%d日"]),
)
def test_days_agree_with_strftime(day, layout):
    assert parse(day.strftime(layout)).edtf == day.isoformat()


PIECES = (
    "c. 1890 1905 07 12 3 - – / , ; ( ) ? s BC or to early before May 年 月 代 清 光绪 十 末 X ~"
)


@given(st.lists(st.lists(st.sampled_from([*PIECES.split(), " "]), max_size=7), min_size=40))
def test_any_text_is_refused_or_gives_edtf_with_the_same_bounds(wordings):
    for pieces in wordings:
        try:
            date = parse("".join(pieces))
        except DateError:
            continue
        again = parse(date.edtf, hyphen="month")
        assert (again.edtf, again.earliest, again.latest) == (date.edtf, date.earliest, date.latest)


def test_the_manual_is_right():
    manual = (Path(__file__).parents[2] / "docs/dates.md").read_text("utf-8")
    rows = re.findall(r"^\| `(.+)` \| `(.+)` \| ?([-\d]*) \| ?([-\d]*) \|$", manual, re.MULTILINE)
    assert len(rows) > 20
    for wording, edtf, *bounds in rows:
        date = parse(wording)
        assert date.edtf == edtf
        assert [date.earliest, date.latest] == [int(bound) if bound else None for bound in bounds]
