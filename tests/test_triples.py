import polars as pl
import pyoxigraph as ox
from hypothesis import given
from hypothesis import strategies as st

from placeweave import triples


@given(st.text() | st.text('\\"\n\r\tun0@^<> \x00\x7f'), st.sampled_from([None, "en", "zh-Hans"]))
def test_a_literal_is_spelled_as_oxigraph_spells_it_and_reads_back(text, language):
    terms = pl.DataFrame({"o": [text]}).select(o=triples.literal(pl.col("o"), language=language))
    assert terms.item() == str(ox.Literal(text, language=language))
    assert terms.select(triples.value(pl.col("o"))).item() == text
