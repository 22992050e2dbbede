import pyoxigraph as ox
import pytest

from placeweave.errors import InputError
from placeweave.store.queries import StoredQuery, stored_queries
from placeweave.vocabulary import PW
from tests.querying import BASE

TEXT = """\
#+ summary: Sites of a kind
#+ tags: [sites]
#+ parameters:
#+   kind: {type: iri, example: pw:HistoricSite}
#+   code: {default: 0042}
#+   year: {type: integer, optional: true}
#+   near: {type: wkt, optional: true}
SELECT ?kind ?code ?year ?near (xsd:integer(?code) AS ?number) {}
"""


@pytest.fixture
def query(tmp_path):
    (tmp_path / "kinds.rq").write_text(TEXT)
    return StoredQuery.read(tmp_path / "kinds.rq")


@pytest.mark.parametrize(
    ("given", "iri"),
    [("pw:Person", PW.Person), ("tag/a:b", f"{BASE}tag/a:b"), ("<urn:x:y>", "urn:x:y")],
)
def test_arguments_become_terms_of_their_type(query, given, iri):
    assert query.values({"kind": given, "year": "-213"}, base=BASE) == {
        "kind": ox.NamedNode(iri),
        "code": ox.Literal("0042"),
        "year": ox.Literal(-213),
    }


def test_the_example_runs_on_a_bare_store(query):
    (row,) = ox.Store().query(query.example(BASE))
    assert (row["kind"].value, row["number"].value) == (PW.HistoricSite, "42")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({}, 'needs the parameter "kind", such as kind=pw:HistoricSite'),
        ({"kinds": "x"}, 'Did you mean "kind"'),
        ({"kind": "x> . ?s ?p <y"}, "is not an IRI"),
        ({"kind": "x", "year": "3.7"}, '"3.7" is not a whole number'),
        ({"kind": "x", "near": "POINT(1)"}, "is not a geometry"),
    ],
)
def test_bad_arguments_are_named(query, arguments, message):
    with pytest.raises(InputError, match=message):
        query.values(arguments, base=BASE)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_saved_on_windows_reads_the_same(query, tmp_path, encoding):
    (tmp_path / "kinds.rq").write_text(TEXT, encoding, newline="\r\n")
    assert stored_queries([tmp_path / "kinds.rq"]) == {"kinds": query}


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("type: integer", "type: year", "parameters.year.type"),
        ("year: {", "years: {", r"\?years is not used"),
        ("[sites]", "[sites", "not valid YAML"),
        ("optional: true}\n#+   near", "default: x}\n#+   near", '"x" is not a whole number'),
    ],
)
def test_a_bad_header_names_the_file(tmp_path, old, new, message):
    (tmp_path / "bad.rq").write_text(TEXT.replace(old, new))
    with pytest.raises(InputError, match=f"bad.rq.*{message}"):
        StoredQuery.read(tmp_path / "bad.rq")
