from math import log

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from placeweave.authority.index import Index
from placeweave.authority.names.rarity import PRIOR_RECORDS
from placeweave.authority.postings import Postings, entries
from placeweave.authority.records import Query, Record

TEXTS = st.lists(st.text(min_size=1), max_size=2).map(tuple)


@given(st.text(min_size=1), st.text(min_size=1), TEXTS, st.text(), st.booleans())
def test_a_record_comes_back_as_it_went_in(id, name, variants, birth, undifferentiated):
    record = Record(
        id=id, name=name, variants=variants, birth=birth, undifferentiated=undifferentiated
    )
    other = Record(id=id + "2", name="Ames, Ezra", kind="place", point=(0.0, 1.5))
    index = Index.of([record, other])
    assert [index.get(each) for each in (id, id + "2", id + "3")] == [record, other, None]


KEYS = st.sampled_from("abcdef")


@given(
    st.sets(st.tuples(KEYS, st.integers(0, 9))),
    st.lists(st.dictionaries(KEYS, st.floats(0.1, 1)), min_size=1, max_size=4),
)
def test_hits_equal_those_of_a_plain_loop(filed, searches):
    keys = pl.Series([key for key, _ in filed], dtype=pl.String)
    postings = Postings(np.sort(entries(keys, np.array([r for _, r in filed], int))), 10)
    expected = {}
    for number, search in enumerate(searches):
        for key, record in filed:
            if key in search:
                gain = search[key] * log((10 + PRIOR_RECORDS) / keys.to_list().count(key))
                expected[number, record] = expected.get((number, record), 0) + gain
    hits = postings.hits(searches)
    found = dict(zip(zip(hits.search, hits.record, strict=True), hits.score, strict=True))
    assert found == pytest.approx(expected)


@pytest.mark.parametrize("name", ["John Smith", "J. Smith", "Smith, John A."])
def test_years_find_one_of_many_namesakes(name):
    index = Index.of(Record(id=str(y), name=f"Smith, John, {y}-") for y in range(1500, 2000))
    (found,) = index.candidates([Query(name=name, birth="1987")])
    assert found[0].id == "1987"


def test_the_very_name_comes_before_many_that_contain_it():
    names = [*(f"王安{chr(0x4E00 + n)}" for n in range(200)), "王安"]
    (found,) = Index.of(Record(id=name, name=name) for name in names).candidates(
        [Query(name="王安")]
    )
    assert found[0].name == "王安"


@pytest.mark.parametrize("typed", ["rembr", "Rembrandt van R", "rijn rembrandt", "伦勃"])
def test_search_takes_the_start_of_a_name(typed):
    painter = Record(id="1", name="Rembrandt van Rijn", variants=("倫勃朗",))
    index = Index.of([Record(id="0", name="Remington, Frederic"), painter])
    assert index.search(typed)[0] == painter


def test_a_record_is_found_by_a_pasted_iri():
    record = Record(id="Q130531", name="Bosch", identifiers=("wikidata:Q130531",))
    assert Index.of([record]).get("https://www.wikidata.org/wiki/Q130531") == record
