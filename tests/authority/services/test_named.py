"""Each named service, against a replay of its publisher's samples."""

import json

import pyoxigraph as ox
import pytest

from placeweave.authority.links import iri_of
from placeweave.authority.matching import match
from placeweave.authority.records import Query
from placeweave.authority.services import open_service
from placeweave.errors import InputError
from tests.mock_service import Reply

MANIFESTS = "reconciliation/0.2/examples/manifest/valid"
NO_CLUSTERS = {"searchRetrieveResponse": {"numberOfRecords": {"content": 0}}}


def one(service, **fields):
    return match([Query(**fields)], service)[0]


def items(*ids):
    rows = [{"item": {"type": "literal", "value": id}} for id in ids]
    return {"head": {"vars": ["item"]}, "results": {"bindings": rows}}


def test_other_text_names_no_service():
    assert open_service("authority.csv") is None


def test_viaf_tells_namesakes_apart_by_their_dates(mock, sample):
    mock.answer = lambda _: sample("viaf/sru-search-2025.json")
    viaf = open_service("VIAF")
    poet = one(viaf, name="Stephen Vincent Benét", birth="1898", death="1943", kind="person")
    general = one(viaf, name="Stephen Vincent Benét", birth="1827", death="1895", kind="person")
    assert (poet.status, poet.best.record.id) == ("accepted", "100260717")
    assert (general.status, general.best.record.id) == ("accepted", "100260729")
    assert {"lc:n50007691", "gnd:124803946", "wikidata:Q1348138"} < {*poet.best.record.identifiers}
    assert iri_of(poet.best.record) == "http://viaf.org/viaf/100260717"
    assert viaf.get("https://viaf.org/viaf/54942070/").birth == ""
    (asked,) = mock.asked
    assert asked.fields["query"] == 'local.personalNames all "stephen vincent benét"'
    assert asked.headers["accept"] == "application/json"
    assert asked.headers["user-agent"].startswith("placeweave/")


def test_viaf_has_nobody(mock):
    mock.answer = lambda _: NO_CLUSTERS
    viaf = open_service("viaf")
    assert one(viaf, name="Nemo Outis").status == "absent"
    assert viaf.get("12") is None
    assert viaf.get("Q123") is None
    assert len(mock.asked) == 2


def test_viaf_diagnostics_are_no_absence(mock):
    diagnosed = {"numberOfRecords": {"content": 0}, "diagnostics": {"diagnostic": {}}}
    mock.answer = lambda _: {"searchRetrieveResponse": diagnosed}
    assert one(open_service("viaf"), name="Nemo Outis").status == "error"


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("Map Congress (3rd : 1931 : Paris)", "map congress"),
        ('Ames" or local.names any B*\\', "ames or local names any b"),
        ("Mu\u0308ller AND Söhne", "müller and söhne"),
    ],
)
def test_a_name_is_searched_as_text(mock, name, words):
    mock.answer = lambda _: NO_CLUSTERS
    one(open_service("viaf"), name=name)
    assert mock.asked[0].fields["query"] == f'local.names all "{words}"'


def test_lc_passes_over_an_undated_namesake(mock, sample):
    mock.answer = lambda _: sample("loc/suggest2-leftanchored.json")
    found = one(open_service("lc"), name="Benjamin Franklin", birth="1706", death="1790")
    assert found.status == "accepted"
    assert found.best.record.id == "http://id.loc.gov/authorities/names/n79043402"


def test_lc_searches_again_with_the_year(mock, sample):
    def answer(asked):
        exact = asked.fields["q"].endswith(" 1706")
        return sample(f"loc/suggest2-{'leftanchored' if exact else 'keyword'}.json")

    mock.answer = answer
    found = one(open_service("lc"), name="Benjamin Franklin", birth="1706", death="1790")
    assert found.best.record.name == "Franklin, Benjamin, 1706-1790"


def test_lc_fetches_the_record_that_a_row_identifies(mock, sample):
    answers = {
        "/authorities/names/n79043402.rdf": sample("loc/n79043402.mads-skos.rdf"),
        "/authorities/names/suggest2/": {"hits": []},
    }
    mock.answer = lambda asked: answers.get(asked.path, Reply(status=404))
    lc = open_service("lc")
    assert one(lc, name="B. Franklin", identifiers=("lc:n79043402",)).status == "accepted"
    assert lc.get("n 00000000") is None


def test_shanghai_library(mock, sample, monkeypatch):
    document = sample("shanghai/person-ruan-lingyu.jsonld")
    uri = json.loads(document)["@id"]
    hit = {"uri": uri, "fname": "阮玲玉", "start": "1910", "end": 1935, "place": "香山"}
    found = {"result": "0", "data": [hit]}
    mock.answer = lambda asked: found if asked.path == "/persons/data" else document
    with pytest.raises(InputError, match="PLACEWEAVE_SHANGHAI_KEY"):
        open_service("shanghai")
    monkeypatch.setenv("PLACEWEAVE_SHANGHAI_KEY", "made-up")
    library = open_service("shanghai")
    assert library.get(uri).birth == "1910.4.26"
    assert one(library, name="阮玲玉", birth="1910", death="1935").best.record.id == uri
    assert one(library, name="商务印书馆", kind="organisation").status == "error"
    library.search("蘇軾")
    assert [asked.fields["fname"] for asked in mock.asked[-2:]] == ["蘇軾", "苏轼"]
    assert {asked.fields["key"] for asked in mock.asked} == {"made-up"}


def test_wikidata(mock, sample):
    entities = {id: json.loads(sample(f"wikidata/{id}.json")) for id in ("Q130531", "Q1338141")}
    mock.answer = lambda it: items(*entities) if it.path == "/sparql" else {"entities": entities}
    name = entities["Q130531"]["labels"]["en"]["value"]
    found = one(open_service("wikidata"), name=f"{name}\\ }}", kind="person")
    assert found.candidates[0].record.id == "Q130531"
    assert f'"{name.lower()} haswbstatement:P31=Q5"' in mock.asked[0].fields["query"]
    assert mock.asked[1].fields["ids"] == "Q130531|Q1338141"


def test_wikidata_has_no_such_item(mock):
    mock.answer = lambda it: (
        items() if it.path == "/sparql" else {"error": {"code": "no-such-entity"}}
    )
    wikidata = open_service("wikidata")
    assert one(wikidata, name="Nemo Outis").status == "absent"
    assert wikidata.get("Q999999999999") is None


def test_gnd_takes_dates_from_data_extension(mock, sample):
    results = "reconciliation/0.2/examples/reconciliation-result-batch/valid/example-full.json"

    def answer(asked):
        if "queries" in asked.fields:
            return {"q0": json.loads(sample(results))["q2"]}
        if "extend" in asked.fields:
            return {"rows": {"123064325": {"dateOfBirth": [{"str": "1948"}]}}}
        return sample(f"{MANIFESTS}/lobid-gnd.json")

    mock.answer = answer
    record = one(open_service("gnd"), name="Ernst Schwanhold", kind="person").best.record
    assert (record.birth, iri_of(record)) == ("1948", "https://d-nb.info/gnd/123064325")


def test_gnd_record(mock, sample):
    manifest, twain = (
        sample(f"{MANIFESTS}/lobid-gnd.json"),
        sample("gnd/118624822-entityfacts.json"),
    )
    mock.answer = lambda asked: twain if asked.path == "/gnd/118624822.json" else manifest
    record = open_service("gnd").get("https://d-nb.info/gnd/118624822")
    assert (record.id, record.name) == ("118624822", "Mark Twain")


def test_getty_describes_its_candidates_by_sparql(mock, sample):
    store = ox.Store()
    for name in ("ulan-500026846", "tgn-place"):
        answer = sample(f"getty/{name}.sparql.json")
        store.extend(
            ox.Quad(*row) for row in ox.parse_query_results(answer, ox.QueryResultsFormat.JSON)
        )

    def answer(asked):
        if asked.path == "/sparql":
            triples = store.query(asked.fields["query"]).serialize(format=ox.RdfFormat.N_TRIPLES)
            return Reply(triples, headers={"content-type": "application/n-triples"})
        if "queries" in asked.fields:
            return {"q0": {"result": [{"id": "ulan/500026846", "name": "Turner", "score": 9}]}}
        return sample(f"{MANIFESTS}/getty.json")

    mock.answer = answer
    getty = open_service("getty")
    found = one(getty, name="J. M. W. Turner", birth="1775", death="1851")
    assert (found.status, found.best.record.id) == (
        "accepted",
        "http://vocab.getty.edu/ulan/500026846",
    )
    assert "1775" in found.best.explanation
    assert getty.get("1028772").point == (-1.116667, 53.833333)
