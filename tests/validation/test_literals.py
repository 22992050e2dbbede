"""Lexical forms and order, with Oxigraph's SPARQL as the judge."""

import polars as pl
import pyoxigraph as ox
import pytest
from hypothesis import given
from hypothesis import strategies as st

from placeweave.validation import literals
from placeweave.vocabulary import XSD


def typed(text, name):
    return str(ox.Literal(text, datatype=ox.NamedNode(XSD[name])))


@pytest.mark.parametrize(
    ("name", "good", "bad"),
    [
        ("integer", ["-0", "+007", "9" * 50], ["3.7", "1_0", " 1", "", "١"]),
        ("byte", ["-128", "127"], ["128", "9" * 50]),
        ("nonNegativeInteger", ["0", "9" * 50], ["-1", "-" + "9" * 50]),
        ("decimal", ["1.", ".5"], ["1e3", "NaN"]),
        ("double", ["1E3", "-INF", "NaN"], ["inf", "1,5"]),
        ("boolean", ["true", "0"], ["True", "yes"]),
        ("date", ["2000-02-29", "-0213-01-31Z"], ["1900-02-29", "1923-04-31", "19230401"]),
        ("dateTime", ["-0213-01-01T24:00:00+08:00"], ["1923-04-01", "1923-04-01T25:00:00"]),
        ("gYear", ["0214", "-0213"], ["214"]),
        ("duration", ["P1Y2M", "PT0.5S", "-P1DT2H"], ["P", "PT", "P1S"]),
    ],
)
def test_lexical_forms(name, good, bad):
    terms = pl.Series([typed(text, name) for text in good + bad])
    verdicts = pl.select(literals.has_datatype(pl.lit(terms), XSD[name])).to_series()
    assert verdicts.to_list() == [True] * len(good) + [False] * len(bad)


days = st.builds(
    "{}-{:02}-{:02}".format,
    st.sampled_from(["-0213", "0001", "1900", "2000"]),
    st.integers(1, 12),
    st.sampled_from([1, 28]),
)
clocks = st.sampled_from(["00:00:00Z", "23:30:00-05:30", "05:00:00.5+00:00", "05:00:00Z"])
FAMILIES = [
    st.integers(2**53, 2**53 + 3).map(lambda n: typed(str(n), "integer")),
    st.sampled_from(
        [("1", "int"), ("1.0", "decimal"), ("-INF", "double"), ("25e-1", "double")]
    ).map(lambda pair: typed(*pair)),
    days.map(lambda day: typed(day, "date")),
    st.builds(lambda day, clock: typed(f"{day}T{clock}", "dateTime"), days, clocks),
    st.text('ab"\n名', max_size=2).map(lambda text: typed(text, "string")),
]
pairs = st.one_of(*(st.tuples(family, family) for family in FAMILIES))
mixed = st.tuples(FAMILIES[1], st.one_of(*FAMILIES[2:], st.just("<https://example.org/a>")))


@given(st.lists(st.one_of(pairs, mixed), min_size=20))
def test_order_agrees_with_sparql(rows):
    def sign(left, right):
        query = f"SELECT (IF({left} < {right}, -1, IF({left} > {right}, 1, 0)) AS ?sign) {{}}"
        (answer,) = next(iter(ox.Store().query(query)))
        return None if answer is None else int(answer.value)

    frame = pl.DataFrame(rows, ["left", "right"], orient="row")
    assert literals.compare(frame, "left", "right").to_list() == [sign(*row) for row in rows]
