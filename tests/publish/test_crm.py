import re

import pytest
import rdflib
from rdflib import RDF, RDFS, Literal

from placeweave.publish import crm
from placeweave.publish.exports import export
from placeweave.store.engine import Engine
from placeweave.vocabulary import CRM, PREFIXES

BASE = "https://example.org/town/"


@pytest.fixture(scope="module")
def view(town, tmp_path_factory):
    export(town, path := tmp_path_factory.mktemp("crm") / "view.ttl", format="crm")
    return rdflib.Graph().parse(path)


@pytest.fixture(scope="module")
def standard(shared):
    return rdflib.Graph().parse(shared / "suites/vocab/cidoc-crm/cidoc_crm_v7.1.3.rdf")


def terms_in(text):
    return {rdflib.URIRef(CRM[name]) for name in re.findall(r"crm:([EP][\w-]+)", text)}


@pytest.mark.parametrize("file", crm.query_files(), ids=lambda file: file.stem)
def test_the_town_exercises_the_whole_query(town, file):
    text = file.read_text()
    made = {term.value for triple in Engine.open(town).query(text).triples() for term in triple}
    assert made
    assert set(map(str, terms_in(text.partition("WHERE")[0]))) <= made


def test_every_term_is_in_the_standard(standard):
    used = terms_in(" ".join(file.read_text() for file in crm.query_files()))
    assert len(used) > 30
    assert {term for term in used if (term, RDF.type, None) not in standard} == set()


def test_every_statement_keeps_to_its_domain_and_range(view, standard):
    def classes(node):
        if isinstance(node, Literal):
            return {RDFS.Literal}
        return {
            above
            for own in view.objects(node, RDF.type)
            for above in standard.transitive_objects(own, RDFS.subClassOf)
        }

    statements = [(s, p, o) for s, p, o in view if p.startswith(CRM.iri)]
    assert len(statements) > 100
    assert [
        (s, p, o)
        for s, p, o in statements
        if standard.value(p, RDFS.domain) not in classes(s)
        or standard.value(p, RDFS.range) not in classes(o)
    ] == []


@pytest.mark.parametrize(
    ("entity", "path", "expected"),
    [
        (
            "site/hall",
            "crm:P108i_was_produced_by/crm:P9_consists_of/crm:P14_carried_out_by/rdfs:label",
            {"Example One", "Example & Sons"},
        ),
        (
            "site/hall",
            "crm:P108i_was_produced_by/crm:P4_has_time-span/(rdfs:label|crm:P82b_end_of_the_end)",
            {"1905-07", "1907-12-31T23:59:59"},
        ),
        (
            "site/wall",
            "crm:P92i_was_brought_into_existence_by/crm:P4_has_time-span/crm:P82a_begin_of_the_begin",
            {"-0213-01-01T00:00:00"},
        ),
        (
            "person/one",
            "crm:P98i_was_born/crm:P4_has_time-span/!rdf:type",
            {"0850-03-02", "0850-01-01T00:00:00"},
        ),
        (
            "person/one",
            "^crm:P141_assigned/crm:P177_assigned_property_of_type",
            {PREFIXES["pw"] + name for name in ("commemorates", "architect", "associatedWith")},
        ),
        (
            "person/one",
            "crm:P74_has_current_or_former_residence",
            {f"{BASE}site/hall/place", f"{BASE}district/old"},
        ),
    ],
)
def test_paths(view, entity, path, expected):
    rows = view.query(f"SELECT ?end {{ <{BASE}{entity}> {path} ?end }}", initNs=PREFIXES)
    assert {str(end) for (end,) in rows} == expected
