import polars as pl
from hypothesis import given
from hypothesis import strategies as st

from placeweave.mapping.distinct import distinct

terms = st.sampled_from(["<a>", "<b>"])
quads = st.tuples(terms, terms, terms, terms | st.none())


@given(st.lists(st.lists(quads, max_size=12), max_size=6))
def test_it_keeps_what_a_dictionary_keeps(batches):
    frames = [
        pl.DataFrame(rows, dict.fromkeys("spog", pl.String), orient="row") for rows in batches
    ]
    frames = [
        frame if n % 2 or frame["g"].count() else frame.drop("g") for n, frame in enumerate(frames)
    ]
    kept = [(*row, None)[:4] for frame in distinct(frames) for row in frame.rows()]
    assert kept == list(dict.fromkeys(quad for batch in batches for quad in batch))
