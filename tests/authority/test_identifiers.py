import pytest

from placeweave.authority.identifiers import identifier, iri, recognise
from placeweave.errors import InputError


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("https://viaf.org/en/viaf/102333412/", "viaf:102333412"),
        ("https://www.wikidata.org/wiki/Q130531", "wikidata:Q130531"),
        ("http://id.loc.gov/rwo/agents/n79043402", "lc:n79043402"),
        ("https://d-nb.info/gnd/4074335-4", "gnd:4074335-4"),
        ("https://example.org/viaf/102333412", None),
    ],
)
def test_iris(text, expected):
    assert recognise(text) == expected
    assert expected is None or recognise(iri(expected)) == expected


def test_a_bare_value_takes_its_scheme():
    assert identifier("lc", "n  79043402") == "lc:n79043402"


@pytest.mark.parametrize("text", ["Q123", "http://www.wikidata.org/entity/Q123", "1.02E+08"])
def test_another_scheme_is_refused(text):
    with pytest.raises(InputError, match="not an id of VIAF"):
        identifier("viaf", text)
