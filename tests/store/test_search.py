import json
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from placeweave.errors import InputError
from placeweave.store.search import Search
from placeweave.text import fold
from placeweave.vocabulary import RDF, RDFS, SKOS
from placeweave.workflows.snapshot import snapshot
from tests.querying import add_release

NAMES = [
    "Stuart House",
    "Artisans' Hall",
    "Museum of Art",
    "Art",
    "Antonín Dvořák",
    "St. Patrick’s Cathedral",
    "孫中山故居",
    "Mill (old)",
    "Mill",
    "MILL",
]


@pytest.fixture(scope="module")
def search(tmp_path_factory):
    folder = tmp_path_factory.mktemp("search")
    lines = [f"<urn:n:{n}> <{RDFS.label}> {json.dumps(name)} ." for n, name in enumerate(NAMES)]
    lines += [f'<urn:n:6> <{SKOS.altLabel}> "逸仙" .', f"<urn:n:9> <{RDF.type}> <urn:Kind> ."]
    (folder / "names.nt").write_text("\n".join(lines))
    return Search.of(snapshot([folder / "names.nt"], folder / "releases"))


def labels(search, text, **options):
    return [hit.label for hit in search.find(text, **options).hits]


@pytest.mark.parametrize(
    ("text", "label"),
    [
        ("DVORAK, antonin", "Antonín Dvořák"),
        ("st patricks", "St. Patrick’s Cathedral"),
        ("中山", "孫中山故居"),
        ("孙", "孫中山故居"),
        ("逸仙", "孫中山故居"),
        ("(old", "Mill (old)"),
    ],
)
def test_any_part_of_any_name_is_found_however_it_is_spelled(search, text, label):
    assert labels(search, text) == [label]


def test_other_vocabularies_name_things_too(tmp_path):
    (tmp_path / "person.ttl").write_text(
        """<urn:a> <http://example.org/terms#preferredNameForThePerson> "Writer, A." ;
        <http://example.org/terms#variantNameForThePerson> "Pen" ;
        <http://example.org/terms#fileName> "scan" ."""
    )
    search = Search.of(snapshot([tmp_path / "person.ttl"], tmp_path / "releases"))
    assert labels(search, "pen") == ["Writer, A."]
    assert labels(search, "scan") == []


def test_closer_matches_come_first(search):
    assert labels(search, "art") == ["Art", "Museum of Art", "Artisans' Hall", "Stuart House"]
    assert labels(search, "art", limit=2, offset=1) == ["Museum of Art", "Artisans' Hall"]


@given(st.text("artilsoAÍ 孙山.*(", max_size=5))
def test_matches_are_those_of_a_plain_loop(search, text):
    words = re.findall(r"\w+", fold(text))
    expected = [n for n in NAMES if words and all(w in fold(n).replace("'", "") for w in words)]
    assert sorted(labels(search, text)) == sorted(expected)


def test_an_iri_or_a_whole_name_resolves(search):
    assert search.resolve("<urn:n:0>") == "urn:n:0"
    assert search.resolve("art") == "urn:n:3"
    assert search.resolve("mill", kind="urn:Kind") == "urn:n:9"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("mill", "(?s)Several.*urn:n:9.*urn:n:8"),
        ("dvorak", "(?s)nearest.*urn:n:4"),
        ("x", "No entity"),
    ],
)
def test_a_name_is_never_guessed_at(search, text, message):
    with pytest.raises(InputError, match=message):
        search.resolve(text)


def test_heritage_comes_before_a_better_linked_namesake(tmp_path):
    trig = """:hall a pw:HistoricBuilding ; rdfs:label "Iron Hall" .
        :ward a pw:Zone ; rdfs:label "Iron Ward" . :hall pw:inZone :ward ."""
    assert labels(Search.of(add_release(tmp_path, trig)), "iron") == ["Iron Hall", "Iron Ward"]
