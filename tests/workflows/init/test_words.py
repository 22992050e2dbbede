import pytest

from placeweave.workflows.init import words


@pytest.mark.parametrize(
    ("header", "role"),
    [
        ("LPC_NAME", "name"),
        ("itemLabel", "name"),
        ("建築名稱", "name"),
        ("she_ji_zhe", "architect"),
        ("Year Built", "date"),
        ("经度(GCJ02)", "longitude"),
        ("经度(GCJ02)", "GCJ-02"),
    ],
)
def test_a_header_is_known_by_its_words(header, role):
    assert words.says(header, role)


@pytest.mark.parametrize(
    ("header", "role"),
    [
        ("Street Name", "name"),
        ("plate", "latitude"),
        ("Built by", "date"),
        ("photo_url", "link"),
        ("commemorates:wikidata", "commemorates"),
        ("builder:wikipedia", "builder"),
    ],
)
def test_a_lookalike_is_not(header, role):
    assert not words.says(header, role)


def test_a_whole_name_ranks_above_a_part():
    assert words.matching(["site_name", "year", "Title", "NAME"], "name") == [
        "NAME",
        "Title",
        "site_name",
    ]
