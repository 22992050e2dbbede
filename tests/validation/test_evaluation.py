import json
import re
import subprocess
import sys

import polars as pl
import pytest
import rdflib
from rdflib.namespace import SH

from placeweave import triples, validation
from placeweave.errors import InputError
from placeweave.validation import graph

DATA = ':a a :Church ; :floors "3.7"^^xsd:integer . :b a :Church . :c a :Church ; :note "x" .'
ONTOLOGY = ":Church rdfs:subClassOf :Site ."
SHAPES = """:Shape sh:targetClass :Site ;
    sh:property [ sh:path :floors ; sh:minCount 1 ; sh:maxCount 1 ; sh:datatype xsd:integer ] ."""
SPARQL = ':S sh:targetClass :Site ; sh:sparql [ sh:select "SELECT $this {{ $this {} ?x }}" ] .'


def test_findings_are_grouped_by_cause_in_plain_words(check):
    causes = check(DATA, SHAPES, ONTOLOGY).causes()
    assert [(cause.message, cause.findings.height) for cause in causes] == [
        ("floors is missing.", 2),
        ("floors must be a whole number (xsd:integer).", 1),
    ]


def test_shapes_that_check_nothing_are_noticed(check):
    report = check(DATA, SHAPES + ":Loose sh:property [ sh:path :p ; sh:minCount 1 ] .")
    assert report.conforms
    assert [notice.message for notice in report.notices] == [
        "Shape checks nothing, as the data has no Site.",
        "Loose checks nothing, as it has no target.",
    ]


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        ("sh:minlength 1", 'Did you mean "minLength"?'),
        ("a sh:Nodeshape", 'Did you mean "NodeShape"?'),
        ("sh:severity sh:Warn", 'Did you mean "Warning"?'),
        ("<https://www.w3.org/ns/shacl#class> :A", "not SHACL's namespace"),
        ('sh:minLength "1"', "a whole number, without quotes"),
        ("sh:nodeKind sh:URI", "one of sh:IRI"),
        ("sh:class ( :A :B )", "one IRI"),
        ("sh:in :A", "where a list should"),
        ("sh:property [ sh:minCount 1 ]", "no sh:path"),
        ("sh:path :p, :q", "more than one sh:path"),
        ("sh:path _:loop . _:loop sh:inversePath _:loop", "nests over 20 deep"),
        ('sh:pattern "("', "pySHACL cannot run"),
        ('sh:sparql [ sh:select "SELEKT" ]', "pySHACL cannot run"),
    ],
)
def test_mistakes_in_shapes_are_refused(check, mistake, message):
    with pytest.raises(InputError, match=f"shapes.ttl: .*{re.escape(message)}"):
        check(DATA, f":Shape sh:targetClass :Church ; {mistake} .")


def test_large_predicates_and_repeated_triples_in_parquet(turtle, tmp_path, check, monkeypatch):
    expected = check(DATA, SHAPES, ONTOLOGY).findings.drop("shape")
    frame = triples.read(turtle("data", DATA)).drop("g")
    pl.concat([frame, frame]).sort("p").write_parquet(tmp_path / "part.parquet")
    monkeypatch.setattr(graph, "KEPT_TRIPLES", 0)
    report = validation.validate(
        pl.scan_parquet(tmp_path / "part.parquet"),
        validation.Shapes.load([turtle("shapes", SHAPES)]),
        ontology=triples.read(turtle("ontology", ONTOLOGY)),
    )
    assert report.findings.drop("shape").equals(expected)


@pytest.mark.parametrize(
    ("predicate", "count", "reads_all"), [(":note", 1, False), ("?p", 3, True)]
)
def test_pyshacl_gets_only_what_it_asks_for(check, monkeypatch, predicate, count, reads_all):
    read, pairs = [], graph.Graph.pairs
    monkeypatch.setattr(graph.Graph, "pairs", lambda self, p: read.append(p) or pairs(self, p))
    assert check(DATA, SPARQL.format(predicate), ONTOLOGY).findings["focus"].n_unique() == count
    assert ("<https://example.org/floors>" in read) == reads_all


def test_sparql_targets(check):
    target = '[ a sh:SPARQLTarget ; sh:select "SELECT ?this { ?this :note ?x }" ]'
    report = check(DATA, f":S sh:target {target} ; sh:class :Site .")
    assert report.findings["focus"].to_list() == ["<https://example.org/c>"]


def test_core_shapes_do_not_import_pyshacl(turtle):
    script = (
        "import sys, pathlib; from placeweave.validation import validate_files;"
        "files = [pathlib.Path(sys.argv[1])]; assert not validate_files(files, files).conforms;"
        "assert not {'pyshacl', 'rdflib'} & set(sys.modules)"
    )
    subprocess.run(
        [sys.executable, "-c", script, turtle("all", DATA + SHAPES + ONTOLOGY)], check=True
    )


def test_the_saved_report_has_paths_and_messages(check, tmp_path):
    shapes = """:S sh:targetNode :a ; sh:path [ sh:inversePath :p ] ; sh:minCount 1 ;
        sh:message "Say \\"p\\""@en, "缺少"@zh ."""
    check(DATA, shapes).write(tmp_path / "report.ttl")
    report = rdflib.Graph().parse(tmp_path / "report.ttl")
    (result,) = report.objects(None, SH.result)
    assert set(map(str, report.objects(result, SH.resultMessage))) == {'Say "p"', "缺少"}
    assert list(report.objects(result, SH.resultPath / SH.inversePath)) == [
        rdflib.URIRef("https://example.org/p")
    ]


def test_command_line(cli, turtle):
    data, shapes = turtle("data", DATA + ONTOLOGY), turtle("shapes", SHAPES)
    failed = cli("validate", data, "--shapes", shapes)
    assert failed.status == 1
    assert re.search(r"Violation +2 +floors is missing\. +<https://example.org/b>", failed.out)
    assert json.loads(cli("validate", data, "--shapes", shapes, "--json").out)["violations"] == 3
    assert "no SHACL shapes" in cli("validate", shapes, "--shapes", data).err
    assert cli("validate", data.with_name("absent.nt"), "--shapes", shapes).status == 2
    assert cli("validate", data, "--shapes", shapes, "--report", data).status == 2

    mild = turtle("mild", SHAPES.replace("sh:minCount", "sh:severity sh:Warning ; sh:minCount"))
    assert cli("validate", data, "--shapes", mild).status == 1
    assert cli("validate", data, "--shapes", mild, "--allow-warnings").status == 0


def test_shapes_nested_past_the_limit_are_refused(check):
    chain = "".join(f":S{depth} sh:node :S{depth + 1} ." for depth in range(200))
    with pytest.raises(InputError, match="pySHACL cannot run S0"):
        check(DATA, f":S0 sh:targetNode :a . {chain} :S200 sh:class :Site .")
