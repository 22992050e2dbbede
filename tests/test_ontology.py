import re
from functools import cache

import pyoxigraph as ox
import pytest
from rdflib.util import guess_format

from placeweave.ontology import Ontology
from placeweave.resources import built_in
from placeweave.vocabulary import PREFIXES, PW, SKOS
from tests.conftest import ROOT

ONTOLOGY = Ontology.load(built_in("ontology").glob("*.ttl"))
VOCABULARIES = {
    "crm": "cidoc-crm",
    "dcat": "dcat",
    "geo": "geosparql",
    "prov": "prov",
    "sd": "sd",
    "skos": "skos",
    "sosa": "sosa",
    "void": "void",
}


@cache
def texts():
    folders = ("ontology", "shapes", "mappings", "sparql", "src")
    files = (file for folder in folders for file in (ROOT / folder).rglob("*"))
    suffixes = {".ttl", ".yml", ".rq", ".py"}
    return "\n".join(file.read_text("utf-8") for file in files if file.suffix in suffixes)


def used(prefix):
    """The terms of a namespace that any RDF file, query or module names."""
    names = re.findall(rf"(?<![\w/#.-]){prefix}:([A-Za-z][\w-]*)", texts())
    names += re.findall(rf"\b{prefix.upper()}\.([A-Za-z]\w*)", texts())
    return {PREFIXES[prefix] + name for name in names if name != "iri"}


def test_every_term_has_english_and_chinese_labels_and_definitions():
    own = [term for term in ONTOLOGY.terms.values() if term.iri.startswith(PW.iri)]
    assert len(own) > 100
    assert [t.iri for t in own if not {"en", "zh"} <= t.labels.keys() & t.definitions.keys()] == []


def test_every_own_term_in_use_is_declared():
    assert {iri for iri in used("pw") - ONTOLOGY.terms.keys() if not iri.endswith("Shape")} == set()


@pytest.mark.parametrize(("prefix", "folder"), VOCABULARIES.items())
def test_every_outside_term_in_use_is_in_its_vocabulary(shared, prefix, folder):
    files = [
        f
        for f in (shared / "suites" / "vocab" / folder).rglob("*")
        if guess_format(f.name) or f.suffix == ".rdfs"
    ]
    defined = {
        quad.subject.value
        for file in files
        for quad in ox.parse(
            path=file, format=ox.RdfFormat.RDF_XML if file.suffix == ".rdfs" else None, lenient=True
        )
    }
    assert used(prefix)
    assert used(prefix) - defined == set()


def test_a_subproperty_inherits_its_layer_and_range():
    architect = ONTOLOGY.terms[PW.architect]
    assert (architect.layer, architect.range) == (PW.HistoricalLayer, {PW.Agent})
    assert ONTOLOGY.terms[SKOS.related].is_symmetric
    assert ONTOLOGY.most_specific([PW.Place, PW.Cell, PW.Region]) == [PW.Cell]


def test_unions_and_cycles_in_a_users_file_are_read(tmp_path):
    (file := tmp_path / "own.ttl").write_text("""
        @prefix : <urn:x:> . @prefix owl: <http://www.w3.org/2002/07/owl#> .
        @prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
        :p rdfs:domain [ owl:unionOf ( :A :B ) ] .
        :A rdfs:subClassOf :B, [ a owl:Restriction ] . :B rdfs:subClassOf :A .""")
    terms = Ontology.load([file]).terms
    assert terms["urn:x:p"].domain == {"urn:x:A", "urn:x:B"}
    assert terms["urn:x:A"].ancestors == {"urn:x:B"}
