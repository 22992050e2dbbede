import pytest
from hypothesis import given
from hypothesis import strategies as st

from placeweave.authority.names.headings import is_corporate, read, search_text


@pytest.mark.parametrize(
    ("heading", "words", "years"),
    [
        ("Franklin, Benjamin, 1706-1790", "benjamin franklin", "1706-1790"),
        ("Kabalevsky, Dmitry, 1904-", "dmitry kabalevsky", "1904-"),
        ("Cole, Thomas, approximately 1801-1848", "thomas cole", "approximately 1801-1848"),
        ("Cole, Thomas, -1848", "thomas cole", "-1848"),
        ("Cole, Thomas, active 1820", "thomas cole", "active 1820"),
        ("Thomas Cole 1801–1848", "thomas cole", "1801–1848"),
        ("Plato, 427 B.C.-347 B.C.", "plato", "427 B.C.-347 B.C."),
        ("Guild, William H., Jr.", "william h guild", ""),
        ("Diamond, Hugh Welch, Dr.", "hugh welch diamond", ""),
        ("Lord, James", "james lord", ""),
        ("Prince Demah", "prince demah", ""),
        ("St. Gaudens, Louis", "louis saint gaudens", ""),
        ("Saint-Gaudens, Augustus", "augustus saint gaudens", ""),
        ("Bishop Clark, Mary", "mary bishop clark", ""),
        ("Dr. Diamond, Hugh", "hugh diamond", ""),
        ("St. Thomas Aquinas", "thomas aquinas", ""),
        ("Master of 1515", "master of 1515", ""),
        ("蘇軾（1037－1101）", "苏轼", "1037－1101"),
        ("釋慧遠法師", "慧远", ""),
        ("潛[澗-日+月]", "潜涧", ""),
    ],
)
def test_headings(heading, words, years):
    parts = read(heading)
    assert (" ".join(parts.names[0].words), parts.years) == (words, years)


def test_a_remark_in_brackets_is_no_name():
    parts = read("Smith, John (Jazz musician)")
    assert (len(parts.names), parts.qualifiers) == (1, ("Jazz musician",))


def test_text_for_a_service():
    assert search_text("Eliot, T. S. (Thomas Stearns), 1888-1965") == "Eliot, T. S."


def test_bodies_are_known_by_their_words():
    names = ["McKim, Mead & White", "商務印書館", "Hall, Anne", "Hall, Anne (Museum curator)"]
    assert list(map(is_corporate, names)) == [True, True, False, False]


PIECES = [*'(),.-"[] 1王釋&', "jr", "Dr", "the", "1850", "van", "Ann", "法師", "known as "]


@given(st.text() | st.lists(st.sampled_from(PIECES)).map("".join), st.booleans())
def test_any_text_gives_names_of_whole_words(text, person):
    assert all(name.words and all(name.words) for name in read(text, person=person).names)


WORD = st.text("bcfgkmpqwxz", min_size=4, max_size=8)


@given(WORD, WORD, st.integers(1000, 1900))
def test_an_inverted_heading_has_the_words_of_the_plain_name(given_name, family, year):
    inverted = read(f"{family}, {given_name}, {year}-{year + 50}")
    assert inverted.names[0].words == read(f"{given_name} {family}").names[0].words
