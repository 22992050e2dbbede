import pytest

from placeweave import validation

PREFIXES = """
@prefix : <https://example.org/> .
@prefix rdf: <http://www.w3.org/1999/02/22-rdf-syntax-ns#> .
@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
@prefix sh: <http://www.w3.org/ns/shacl#> .
@prefix xsd: <http://www.w3.org/2001/XMLSchema#> .
"""


@pytest.fixture(scope="session")
def turtle(tmp_path_factory):
    """Saves Turtle, with the usual prefixes, under a name."""
    folder = tmp_path_factory.mktemp("turtle")

    def save(name, text):
        (file := folder / f"{name}.ttl").write_text(PREFIXES + text, encoding="utf-8")
        return file

    return save


@pytest.fixture(scope="session")
def check(turtle):
    def run(data, shapes, ontology=""):
        return validation.validate_files(
            [turtle("data", data)],
            [turtle("shapes", shapes)],
            ontology=[turtle("ontology", ontology)],
        )

    return run
