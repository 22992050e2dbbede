import pytest
from hypothesis import given
from hypothesis import strategies as st

from placeweave.authority import years


@pytest.mark.parametrize(
    ("text", "span"),
    [
        ("1850", (1850, 1850)),
        ("1,850", (1850, 1850)),
        ("1850.0", (1850, 1850)),
        ("1850-03-02", (1850, 1850)),
        ("18500302", (1850, 1850)),
        ("3/4/1850", (1850, 1850)),
        ("02.03.1850", (1850, 1850)),
        ("1910.4.26", (1910, 1910)),
        ("c. 1850", (1847, 1853)),
        ("551 BC", (-550, -550)),
        ("-551", (-551, -551)),
        ("0", None),
        ("9999", None),
        ("soon", None),
    ],
)
def test_span(text, span):
    assert years.span(text) == span


@pytest.mark.parametrize(
    ("text", "birth", "death"),
    [
        ("1706-1790", 1706, 1790),
        ("Danish, 1912 – 1989", 1912, 1989),
        ("American, born Germany 1918", 1918, None),
        ("1904-", 1904, None),
        ("-1848", None, 1848),
        ("1850-92", 1850, 1892),
        ("1910.4.26-1935.3.8", 1910, 1935),
        ("1881年—1936年", 1881, 1936),
        ("427-347 B.C.", -426, -346),
        ("active 1820-1840", None, None),
        ("pages 10-12", None, None),
    ],
)
def test_life(text, birth, death):
    assert [span and span[0] for span in years.life(text)[:2]] == [birth, death]


@pytest.mark.parametrize(
    ("context", "period"),
    [
        ("唐 不空译 清 受登集", "清"),
        ("南宋临安沙门受登传", "南宋"),
        ("明州沙门受登传", ""),
        ("a monk of the tang dynasty", "tang"),
    ],
)
def test_the_period_of_a_name_in_free_text(context, period):
    assert years.period_in(context, "受登") == period


@given(st.integers(-900, 2000).filter(bool), st.integers(0, 150))
def test_years_are_read_back(first, length):
    assert years.span(years.span_text((first, first + length))) == (first, first + length)


@given(st.text("0123456789-/.? bcBC年前²٣fl"))
def test_any_text_gives_years_in_order_or_none(text):
    assert all(span[0] <= span[1] for span in (years.span(text), *years.life(text)) if span)
