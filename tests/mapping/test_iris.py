from urllib.parse import unquote

import polars as pl
from hypothesis import given, settings
from hypothesis import strategies as st

from placeweave.mapping import iris
from placeweave.mapping.rules import Reference, Template
from placeweave.vocabulary import is_iri

pieces = st.sampled_from(
    [*"/:?#@[]%. <é中\x7f\ue000\ufffe\U0001f600a1", "//", "http://", "urn:", "%20", "[::1]", ":80"]
)
near_iris = st.lists(pieces, max_size=6).map("".join)
starts = st.sampled_from(["", "http://", "http://h/", "urn:"])


@settings(max_examples=200)
@given(st.lists(st.tuples(starts, near_iris).map("".join), min_size=10))
def test_the_column_check_agrees_with_oxigraph(texts):
    expected = [text if is_iri(text) else None for text in texts]
    assert iris.resolved(pl.Series([*texts, None]), None).to_list() == [*expected, None]


@given(st.lists(st.text() | near_iris, min_size=1), st.booleans())
def test_encoding_loses_nothing_and_is_safe(texts, ascii_only):
    for text, safe in zip(
        texts, iris.encoded(pl.Series(texts), ascii_only=ascii_only), strict=True
    ):
        assert unquote(safe) == text
        assert is_iri(f"http://example.org/{safe}")
        assert not set(safe) & set("/?#:&")
        assert safe.isascii() or not ascii_only


@settings(max_examples=300)
@given(starts, near_iris, near_iris, near_iris)
def test_a_template_that_goes_unchecked_is_valid_for_any_value(start, before, after, value):
    if iris.always_valid(Template.of(start, before, Reference("a"), after)):
        filled = iris.encoded(pl.Series([value]), ascii_only=False)[0]
        assert is_iri(start + before + filled + after)


def test_only_relative_values_get_the_base():
    texts = pl.Series(["0042", "a b", "urn:x:1", None])
    assert iris.resolved(texts, "http://h/").to_list() == ["http://h/0042", None, "urn:x:1", None]
