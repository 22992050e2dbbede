import io
import json
import subprocess
import sys

import pytest

from placeweave.resources import built_in
from placeweave.workflows.query import connect
from tests.querying import BASE, CRASHING, ENDLESS, TOWN, add_release

YEAR = "SELECT ?site ?year { ?site pw:earliestYear ?year }"
OWN = """#+ summary: Sites from a year on
#+ parameters:
#+   since: {type: integer, example: 1800}
SELECT ?site { ?site pw:earliestYear ?year FILTER(?year >= ?since) }"""


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    add_release(folder := tmp_path_factory.mktemp("town"), TOWN)
    (folder / "sparql").mkdir()
    (folder / "sparql" / "sites-since.rq").write_text(OWN)
    return folder


@pytest.fixture
def query(cli, folder):
    return lambda *arguments: cli("-C", folder, "query", *arguments)


def test_a_table_csv_and_json(query):
    assert query(YEAR).out.splitlines()[2].split() == [f"{BASE}mill", "1805"]
    assert query(YEAR, "--format", "csv").out.split() == ["site,year", f"{BASE}mill,1805"]
    assert json.loads(query(YEAR, "--json").out) == {
        "columns": ["site", "year"],
        "rows": [{"site": f"{BASE}mill", "year": 1805}],
    }


def test_a_name_a_file_and_standard_input_are_the_same(query, folder, monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.StringIO(OWN))
    for source in ("sites-since", folder / "sparql" / "sites-since.rq", "-"):
        assert query(source, "since=1805", "--format", "csv").out.split() == ["site", f"{BASE}mill"]


def test_undeclared_variables_take_turtle_or_plain_text(query):
    values = [f"s=<{BASE}bo>", "p=rdfs:label", 'o=Bo "the Builder"']
    assert query("ASK { ?s ?p ?o }", *values).out == "true\n"


def test_with_no_query_the_stored_ones_are_listed(query):
    row = {"name": "sites-since", "parameters": "since", "summary": "Sites from a year on"}
    assert row in json.loads(query("--json").out)["queries"]


def test_geojson(query):
    outcome = query(
        "SELECT * { ?s pw:earliestYear ?y ; geo:hasGeometry/geo:asWKT ?w }", "--format", "geojson"
    )
    (feature,) = json.loads(outcome.out)["features"]
    assert (feature["geometry"]["coordinates"], feature["properties"]["y"]) == ([10, 50], 1805)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["site-since"], 'Did you mean "sites-since"'),
        (["sites-since", "1800"], "NAME=VALUE"),
        ([CRASHING], "crashed"),
        ([ENDLESS, "--timeout", 0.3], "limit of 0.3 s"),
        ([YEAR, "--format", "turtle"], "comes only as json"),
        ([YEAR, "--release", "none"], 'no release "none"'),
    ],
    ids=lambda it: str(it)[:30],
)
def test_bad_input_gets_a_message(query, arguments, message):
    outcome = query(*arguments)
    assert (outcome.status, outcome.out) == (2, "")
    assert message in outcome.err


def test_a_plain_query_imports_nothing_heavy(folder):
    command = [sys.executable, "-X", "importtime", "-m", "placeweave", "-C", folder, "query", YEAR]
    log = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    imported = {line.rpartition("|")[2].strip() for line in log.splitlines()}
    assert "pyoxigraph" in imported
    assert not imported & {"polars", "shapely", "rdflib", "numpy", "fastapi"}


def test_from_python(folder):
    with connect(folder) as graph:
        assert graph.stored("sites-since", since=1800).rows() == [{"site": f"{BASE}mill"}]
        assert not graph.stored("sites-since", since=1806)


def test_only_a_table_cuts_an_outline_short(query):
    line = f"LINESTRING({', '.join(f'{n} {n}' for n in range(40))})"
    text = f'SELECT ("{line}"^^geo:wktLiteral AS ?wkt) ("{line}" AS ?text) {{}}'
    assert query(text).out.splitlines()[2] == f"{line[:50]}...  {line}"
    assert query(text, "--format", "csv").out.count(line) == 2


@pytest.mark.parametrize(
    ("labels", "shown"),
    [('"Vanha mylly", "Old Mill"@en', "Vanha mylly"), ('"Kvarn"@sv, "Old Mill"@en', "Old Mill")],
)
def test_a_stored_query_chooses_a_name_by_its_language(cli, tmp_path, labels, shown):
    dated = 'a pw:HistoricPlace ; pw:dateAsWritten "1805" ; pw:latestYear 1805'
    add_release(tmp_path, f":mill {dated} ; rdfs:label {labels} . :ruin {dated} .")
    oldest = built_in("sparql") / "oldest-places.rq"
    rows = json.loads(cli("-C", tmp_path, "query", oldest, "--json").out)["rows"]
    assert [row["name"] for row in rows] == [shown, None]
