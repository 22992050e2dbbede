import pyoxigraph as ox
import pytest
from hypothesis import given
from hypothesis import strategies as st

from placeweave.store.binding import bind
from placeweave.store.spellings import MAX_CHARACTERS, pattern
from placeweave.text import fold

QUERY = "ASK { FILTER REGEX(LCASE(?name), ?typed) }"
LETTERS = st.text("aAäÄåeéÉiİıoöøØuüczžł '’-–.(*[\\^邬鄔达達钟鐘鍾йЙи", max_size=8)


def finds(typed, name):
    return bool(ox.Store().query(bind(QUERY, {"name": name, "typed": pattern(typed)})))


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("Hoijer", "Höijer"),
        ("STRASSE", "Straße"),
        ("Kjaer", "Kjær"),
        ("O'Neill", "O’Neill"),
        ("Kuznetsov", "Kuznet\ufe20s\ufe21ov"),
        ("Шехтель", "Ше\u0301хтель"),
        ("احمد", "أَحمد"),
        ("邬达克", "鄔達克"),
    ],
)
def test_either_spelling_finds_the_other(one, other):
    assert finds(one, f"The {other} house")
    assert finds(other, f"The {one} house")


@given(LETTERS, LETTERS)
def test_it_finds_what_folding_both_would(typed, name):
    assert finds(typed, name) == (fold(typed) in fold(name))


@given(st.text(max_size=20))
def test_any_text_finds_itself(text):
    assert finds(text, f"a{text}b")


def test_the_longest_name_is_within_the_engines_limit():
    assert finds("ö" * MAX_CHARACTERS, "O" * MAX_CHARACTERS)
    with pytest.raises(ValueError, match="ooo"):
        pattern("o" * (MAX_CHARACTERS + 1))
