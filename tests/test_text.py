import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from placeweave.text import fold, has_han

LETTERS = st.text(
    st.characters(categories=["Lu", "Ll"])
    | st.characters(min_codepoint=0x4E00, max_codepoint=0x9FFF)
)


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("Müller", unicodedata.normalize("NFD", "MÜLLER")),
        ("Satō, Tarō", "Sato, Taro"),
        ("Ｗａｎｇ", "wang"),
        ("Łódź Straße", "Lodz Strasse"),
        ("O’Keeffe", "O'Keeffe"),
        ("İstanbul", "istanbul"),
        ("蘇軾", "苏轼"),
        ("黒沢", "黑澤"),
        ("淸眞", "清真"),
        ("錢鍾書", "钱锺书"),
        ("soft\u00adhyphen", "softhyphen"),
    ],
)
def test_spellings_fold_alike(one, other):
    assert fold(one) == fold(other)


@pytest.mark.parametrize(
    ("one", "other"), [("王維", "王縉"), ("か", "が"), ("芸", "艺"), ("कल", "काल")]
)
def test_different_words_stay_apart(one, other):
    assert fold(one) != fold(other)


@given(LETTERS, LETTERS)
def test_a_part_folds_to_a_part(start, end):
    assert fold(start + end) == fold(start) + fold(end)


@given(LETTERS)
def test_folding_twice_changes_nothing(text):
    assert fold(fold(text)) == fold(text)


def test_has_han():
    assert has_han("Su 轼")
    assert not has_han("Satō かな")
