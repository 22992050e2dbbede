"""A project's own ontology, shapes, mappings and RDF, and the findings that they lead to."""

import pytest

from placeweave.errors import CheckError, InputError
from placeweave.workflows.build import build
from tests.projects import AREA, built, cell, source, write

PREFIXES = """
@prefix ex: <https://example.org/terms/> .
@prefix geo: <http://www.opengis.net/ont/geosparql#> .
@prefix owl: <http://www.w3.org/2002/07/owl#> .
@prefix pw: <https://w3id.org/placeweave/ontology#> .
@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
@prefix sh: <http://www.w3.org/ns/shacl#> .
@prefix xsd: <http://www.w3.org/2001/XMLSchema#> .
"""
ONTOLOGY = f"""{PREFIXES}
ex:Temple a owl:Class ; rdfs:subClassOf pw:HistoricBuilding .
ex:floors a owl:DatatypeProperty ; rdfs:range xsd:integer .
ex:abbot a owl:ObjectProperty ; rdfs:subPropertyOf pw:associatedWith ; owl:inverseOf ex:abbotOf .
"""
TEMPLES = '[prefixes]\nex = "https://example.org/terms/"\n' + source(
    "temples",
    "historic-building",
    'id = "id", name = "name"',
    'type = "ex:Temple"\nproperties = { "ex:floors" = "Floors", "ex:abbot" = "abbot" }',
)
ROWS = "id,name,Floors,abbot\n1,Lotus,3,Jo Roe\n2,,40,\n"


def with_shape(folder, constraint):
    shape = f"{PREFIXES} [] sh:targetClass pw:HistoricPlace ; sh:property [ {constraint} ] ."
    files = {"ontology/own.ttl": ONTOLOGY, "shapes/own.ttl": shape, "temples.csv": ROWS}
    return write(folder, TEMPLES, files)


def test_an_ontology_file_adds_classes_and_properties_with_no_python(tmp_path):
    town = built(tmp_path, TEMPLES, {"ontology/own.ttl": ONTOLOGY, "temples.csv": ROWS})
    terms = "https://example.org/terms/"
    assert town(f"<site/temples/1> a <{terms}Temple> ; <{terms}floors> ?a") == [3]
    assert town(f"?a <{terms}abbotOf> ?b ; pw:knownFor ?b") == [("person/jo-roe", "site/temples/1")]


def test_an_own_property_is_read_by_its_range_and_has_to_be_declared(tmp_path):
    files = {"ontology/own.ttl": ONTOLOGY, "temples.csv": ROWS.replace(",3,", ",3.7,")}
    with pytest.raises(InputError, match=r'temples.csv, row 2, column "Floors": "3.7" is not'):
        built(tmp_path, TEMPLES, files)
    with pytest.raises(InputError, match=r'uses ex:flors.*Did you mean "ex:floors"'):
        built(tmp_path, TEMPLES.replace("ex:floors", "ex:flors"), files | {"temples.csv": ROWS})


@pytest.mark.parametrize(
    ("datatype", "cells", "values", "faulty"),
    [
        ("boolean", ["TRUE", "no"], [False, True], "maybe"),
        ("date", ["13.02.2020", "1.3.2020"], ["2020-02-13", "2020-03-01"], "1920s"),
        ("time", ["10:00:00", "11:00:00"], ["10:00:00", "11:00:00"], "noon"),
    ],
)
def test_typed_cells_are_read_as_people_write_them(tmp_path, datatype, cells, values, faulty):
    def town(*cells):
        rows = "id,name,Floors,abbot\n1,Lotus,{},\n2,Pine,{},\n".format(*cells)
        files = {"ontology/own.ttl": ONTOLOGY.replace("integer", datatype), "temples.csv": rows}
        return built(tmp_path, TEMPLES, files)

    assert town(*cells)("[] <https://example.org/terms/floors> ?a") == values
    with pytest.raises(InputError, match=f'temples.csv, row 3, column "Floors": "{faulty}" is not'):
        town(cells[0], faulty)


@pytest.mark.parametrize(
    ("constraint", "place"),
    [
        ("sh:path ex:floors ; sh:maxInclusive 9", 'temples.csv, row 3, column "Floors": "40"'),
        ("sh:path rdfs:label ; sh:minCount 1", 'temples.csv, row 3, column "name": empty'),
        ("sh:path rdfs:label ; sh:minLength 6", 'temples.csv, row 2, column "name": "Lotus"'),
    ],
)
def test_a_finding_names_file_row_column_and_value(tmp_path, cli, constraint, place):
    outcome = cli("-C", with_shape(tmp_path, constraint), "build")
    assert outcome.status == 1
    assert place in outcome.err
    assert "sh:conforms false" in (tmp_path / "releases" / "shacl-report.ttl").read_text()
    assert not (tmp_path / "releases" / "current").exists()


def test_a_warning_is_shown_and_the_release_is_made(tmp_path, cli):
    folder = with_shape(tmp_path, "sh:path rdfs:label ; sh:minCount 1 ; sh:severity sh:Warning")
    outcome = cli("-C", folder, "build")
    assert outcome.status == 0
    assert "Warning, 1 time" in outcome.err


def test_a_misspelt_constraint_is_an_error_and_an_idle_shape_a_notice(tmp_path, cli):
    with pytest.raises(InputError, match="minlength"):
        build(with_shape(tmp_path, "sh:path rdfs:label ; sh:minlength 6"))
    idle = f"{PREFIXES} ex:S sh:targetClass ex:Tempel ; sh:nodeKind sh:IRI ."
    (tmp_path / "shapes" / "own.ttl").write_text(idle)
    outcome = cli("-C", tmp_path, "build")
    assert outcome.status == 0
    assert "Tempel" in outcome.err


def test_a_built_in_shape_points_at_the_cell(tmp_path):
    people = source("people", "person", 'name = "name", born = "Born", died = "Died"')
    with pytest.raises(
        CheckError, match=r'after the end or death.\n.*row 2, column "Born": "1950"'
    ):
        built(tmp_path, people, {"people.csv": "name,Born,Died\nJo Roe,1950,1850\n"})


def test_existing_rdf_is_located_and_entailed_and_loses_its_blank_nodes(tmp_path):
    data = f"""{PREFIXES} <old/1> a pw:HistoricSite ;
        geo:hasGeometry [ geo:asWKT "POINT(9.0007 49.653)"^^geo:wktLiteral ] ."""
    settings = AREA + '[sources.old]\nkind = "rdf"\nfile = "old.ttl"\n'
    town = built(tmp_path, settings, {"old.ttl": data})
    assert town("<old/1> a pw:Place ; pw:inRegion ?a") == [cell(0, 0)]
    assert town("?a ?b ?c FILTER (isBlank(?a) || isBlank(?c))") == []
    assert build(tmp_path, full=True).manifest.parts == town.release.manifest.parts


def test_the_projects_own_mappings_are_run(tmp_path):
    rules = """
        mappings:
          fair:
            sources: [../fairs.csv~csv]
            s: https://example.org/town/fair/$(id)
            po: [[a, pw:Event], [rdfs:label, $(name)]]
    """
    town = built(tmp_path, "", {"mappings/fairs.yml": rules, "fairs.csv": "id,name\n1,Spring\n"})
    assert town("?a a crm:E5_Event ; rdfs:label ?b") == [("fair/1", "Spring")]
    (tmp_path / "fairs.csv").write_text("id,name\n1,Autumn\n")
    assert build(tmp_path).id != town.release.id
