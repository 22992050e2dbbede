import re

import pytest

from placeweave import mapping
from placeweave.errors import InputError

DOCUMENT = """
    @prefix rml: <http://w3id.org/rml/> .
    @prefix csvw: <http://www.w3.org/ns/csvw#> .
    @prefix ex: <http://example.org/> .
    ex:map rml:logicalSource [
        rml:source [ csvw:url "t.csv" ; csvw:dialect [ csvw:delimiter ";" ] ] ;
        rml:referenceFormulation rml:CSV
      ] ;
      rml:subjectMap [ rml:template "http://example.org/{id}" ] ;
      rml:predicateObjectMap [ rml:predicate ex:p ; rml:objectMap [ rml:reference "a,b" ] ] .
"""


def read(tmp_path, text):
    (tmp_path / "t.csv").write_text("id;a,b\n1;x,y\n")
    (tmp_path / "mapping.ttl").write_text(text, encoding="utf-8-sig")
    return mapping.read(tmp_path / "mapping.ttl")


def test_a_table_with_its_dialect(tmp_path):
    (frame,) = mapping.run(read(tmp_path, DOCUMENT))
    assert frame.rows() == [("<http://example.org/1>", "<http://example.org/p>", '"x,y"')]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("rml:template", "rml:templat", 'Did you mean "template"?'),
        ("rml:reference ", "rml:gather ", "<http://w3id.org/rml/gather> is not supported"),
        ("rml:CSV", "rml:XPath", "<http://w3id.org/rml/XPath> is not supported"),
        ("{id}", "{id", "stray brace"),
        ("rml:predicate ex:p ;", "", "needs both a predicate and an object"),
        ('"a,b"', '"a,b" ; rml:constant 1', "one constant, reference or template"),
        ("ex:map", "other:map", "not valid Turtle"),
    ],
)
def test_refusals(tmp_path, old, new, message):
    with pytest.raises(InputError, match=re.escape(message)):
        read(tmp_path, DOCUMENT.replace(old, new))
