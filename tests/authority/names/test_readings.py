import re
from functools import cache

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pypinyin.style.wadegiles import to_wade_glides

from placeweave.authority.names import readings, sounds
from placeweave.authority.names.headings import read


def spoken(text):
    return {" ".join(reading) for reading in readings.of_name(read(text).names[0])}


@pytest.mark.parametrize(
    ("text", "reading"),
    [
        ("Ssu-ma Ch'ien", "si ma qian"),
        ("Tsai, Yuan-pei", "cai yuan pei"),
        ("Kuo Mo-jo", "guo mo ruo"),
        ("Ouyang Xiu", "ou yang xiu"),
        ("Zhongshu Qian", "qian zhong shu"),
        ("單雄信", "shan xiong xin"),
        ("呂布", "lu bu"),
    ],
)
def test_readings(text, reading):
    assert reading in spoken(text)


def test_a_western_name_has_none():
    assert not spoken("Anna Miller")


def test_wade_giles_agrees_with_pypinyin():
    # pypinyin 0.55 garbles these, and writes "mei" for "mai".
    syllables = tuple(
        s for s in readings.SYLLABLES if s not in ("tie", "huo", "shuo") and s[-2:] != "ai"
    )
    theirs = [re.sub("['`]", "", to_wade_glides(s)).replace("v", "u") for s in syllables]
    assert readings.in_wade_giles(syllables) == theirs


# Model-labelled.
TRANSCRIPTIONS = {
    "莎士比亚": "shakespeare",
    "托尔斯泰": "tolstoy",
    "贝多芬": "beethoven",
    "爱因斯坦": "einstein",
    "毕加索": "picasso",
    "狄更斯": "dickens",
    "伏尔泰": "voltaire",
    "邬达克": "hudec",
    "牛顿": "newton",
    "卡夫卡": "kafka",
}


@pytest.mark.parametrize(("characters", "word"), TRANSCRIPTIONS.items())
def test_a_transcription_is_likest_its_own_name(characters, word):
    assert max(TRANSCRIPTIONS.values(), key=lambda w: sounds.likeness(characters, w)) == word


@given(
    st.text("海明威莎士比亚尔托斯泰林肯翁一", max_size=5), st.text("aeiouhlmnrstgcx", max_size=12)
)
def test_likeness_is_the_best_of_all_alignments(characters, word):
    spoken, letters = sounds._spoken(characters)[0], list(zip(*sounds._letters(word), strict=True))

    @cache
    def best(i, j):
        options = [spoken[i - 1][1] + best(i - 1, j)] if i else []
        options += [letters[j - 1][1] + best(i, j - 1)] if j else []
        if i and j and letters[j - 1][0] in (scores := sounds._scores(spoken[i - 1][0])):
            options.append(scores[letters[j - 1][0]] + best(i - 1, j - 1))
        return max(options, default=0)

    assert sounds.likeness(characters, word) == pytest.approx(
        best(len(spoken), len(letters)), abs=1e-6
    )
