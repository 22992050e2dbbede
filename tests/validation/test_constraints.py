"""Random shapes over random graphs, with pySHACL as the judge."""

from collections import Counter

import pyshacl
import pytest
import rdflib
from hypothesis import given, settings
from hypothesis import strategies as st
from rdflib.namespace import SH

from placeweave.validation import reference
from placeweave.validation.constraints import COMPONENTS

NODES = [":a", ":b", ":c", ":d"]
# Where pySHACL departs from the standard, as in ordering IRIs, `test_literals` judges instead.
ORDERED = ["1", "2", "-3", "2.5", "2.0", '"a"', '"b\\"c"', '"2"']
VALUES = [*NODES, *ORDERED, '"x"@en', '"y"@en', '"z"@en-gb', '"名"@zh', '"x"^^xsd:integer', "_:n"]
CONSTANTS = [value for value in VALUES if value != "_:n"]
CLASSES = [":A", ":B", ":C"]

pick = st.sampled_from


def rdf_list(items, most=3):
    return st.lists(items, min_size=1, max_size=most).map(lambda xs: f"( {' '.join(xs)} )")


def said(name, values):
    return values.map(lambda value: f"sh:{name} {value}")


predicates = pick([":p", ":q"])
steps = st.one_of(predicates, said("inversePath", predicates).map("[ {} ]".format))
paths = st.one_of(
    steps,
    st.tuples(steps, steps).map(lambda pair: "( {} {} )".format(*pair)),
    st.tuples(steps, steps).map(lambda pair: "[ sh:alternativePath ( {} {} ) ]".format(*pair)),
    *(
        said(name, steps).map("[ {} ]".format)
        for name in ("zeroOrMorePath", "oneOrMorePath", "zeroOrOnePath")
    ),
)
ON_VALUES = {
    "class": pick(CLASSES),
    "datatype": pick(["xsd:integer", "xsd:string", "xsd:decimal", "rdf:langString"]),
    "nodeKind": pick(["sh:IRI", "sh:Literal", "sh:BlankNodeOrIRI", "sh:BlankNodeOrLiteral"]),
    "minLength": st.integers(1, 3),
    "maxLength": st.integers(0, 3),
    "pattern": pick(['"^[ab]"', '"A$" ; sh:flags "i"', '"\\\\d"', '"\\""']),
    "languageIn": rdf_list(pick(['"en"', '"zh"', '"en-GB"'])),
    "in": rdf_list(pick(CONSTANTS), 6),
    "hasValue": pick(CONSTANTS),
    "equals": predicates,
    "disjoint": predicates,
} | dict.fromkeys(
    ("minInclusive", "maxInclusive", "minExclusive", "maxExclusive"), pick(["2", "-3"])
)
ON_PATHS = {
    "minCount": st.integers(0, 3),
    "maxCount": st.integers(0, 2),
    "uniqueLang": pick(["true"]),
}
simple = st.one_of(*(said(name, values) for name, values in ON_VALUES.items()))
counted = st.one_of(simple, *(said(name, values) for name, values in ON_PATHS.items()))
inner = st.one_of(
    simple.map("[ {} ]".format),
    st.tuples(paths, counted).map(lambda x: "[ sh:property [ sh:path {} ; {} ] ]".format(*x)),
)
qualified = st.tuples(st.integers(0, 2), inner).map(
    lambda x: "{} ; sh:qualifiedValueShape {}".format(*x)
)
PARAMETERS = {
    **ON_VALUES,
    **ON_PATHS,
    **dict.fromkeys(("node", "not"), inner),
    **dict.fromkeys(("and", "or", "xone"), rdf_list(inner)),
    **dict.fromkeys(("qualifiedMinCount", "qualifiedMaxCount"), qualified),
    "closed": pick(
        ["true ; sh:ignoredProperties ( rdf:type )", "true ; sh:property [ sh:path :p ]"]
    ),
}
targets = pick(
    [
        "sh:targetClass :A",
        "sh:targetNode :a, :b, 2",
        "sh:targetSubjectsOf :p",
        "sh:targetObjectsOf :q",
    ]
)
statements = st.one_of(
    st.tuples(pick([*NODES, "_:n"]), predicates, pick(VALUES)),
    st.tuples(pick(NODES), predicates, pick(NODES)),
    st.tuples(pick(NODES), st.just("a"), pick(CLASSES)),
    st.tuples(pick(NODES), pick([":low", ":high"]), pick(ORDERED)),
    st.tuples(pick(CLASSES), st.just("rdfs:subClassOf"), pick(CLASSES)),
)


@st.composite
def every_component(draw):
    shapes = []
    for name, values in PARAMETERS.items():
        on_node = name not in ON_PATHS and "qualified" not in name and draw(st.booleans())
        path = "" if on_node else f"sh:path {draw(paths)} ;"
        shapes.append(f":{name}Shape {draw(targets)} ; {path} sh:{name} {draw(values)} .")
    shapes += [
        f":{name}Shape {draw(targets)} ; sh:path :low ; sh:{name} :high ."
        for name in ("lessThan", "lessThanOrEquals")
    ]
    return "\n".join(shapes)


def by_pyshacl(data, shapes):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(rdflib, "NORMALIZE_LITERALS", False)
        graphs = [rdflib.Graph().parse(file) for file in (data, shapes)]
    _, report, _ = pyshacl.validate(graphs[0], shacl_graph=graphs[1])
    names = (SH.focusNode, SH.value, SH.sourceShape, SH.sourceConstraintComponent)
    rows = ([report.value(r, name) for name in names] for r in report.objects(None, SH.result))
    return tally([None if node is None else node.n3() for node in row] for row in rows)


def tally(rows):
    return Counter(tuple("_" if term and term[0] == "_" else term for term in row) for row in rows)


def found(report):
    return tally(report.findings.select("focus", "value", "shape", "component").rows())


def test_every_component_is_drawn():
    assert {*PARAMETERS, "lessThan", "lessThanOrEquals"} == set(COMPONENTS)


@settings(max_examples=40)
@given(st.lists(statements, min_size=25, max_size=40), every_component())
def test_polars_agrees_with_pyshacl(check, turtle, triples, shapes):
    data = "".join("{} {} {} .\n".format(*triple) for triple in triples)
    with pytest.MonkeyPatch.context() as patch:
        patch.delattr(reference, "findings")
        report = check(data, shapes)
    assert found(report) == by_pyshacl(turtle("data", data), turtle("shapes", shapes))


FAMILY = ':a a :A ; :p :b ; :q "aa", "ab", 1 . :b a :A ; :p :c ; :q "P1D"^^xsd:duration . :c :r 1 .'
SPARQL = (
    'sh:sparql [ sh:select "SELECT $this ?value { $this :q ?value FILTER isNumeric(?value) }" ]'
)


@pytest.mark.parametrize(
    "constraints",
    [
        f"{SPARQL} ; sh:property [ sh:path :q ; sh:maxCount 1 ]",
        f"sh:not [ {SPARQL} ] ; sh:class :B",
        "sh:property [ sh:path :p ; sh:node :Shape ], [ sh:path :q ; sh:minCount 1 ]",
        'sh:property [ sh:path :q ; sh:pattern "^(.)\\\\1$" ; sh:flags "i" ; sh:minLength 2 ]',
        'sh:property [ sh:path ( :p :q ) ; sh:minInclusive "P2D"^^xsd:duration ]',
        "sh:property [ sh:path :p ; sh:qualifiedMinCount 1 ; "
        f"sh:qualifiedValueShape [ {SPARQL} ] ] ; "
        "sh:closed true ; sh:ignoredProperties ( rdf:type )",
    ],
)
def test_what_is_left_to_pyshacl_joins_the_rest(check, turtle, constraints):
    shapes = f":Shape sh:targetClass :A ; {constraints} ."
    expected = by_pyshacl(turtle("data", FAMILY), turtle("shapes", shapes))
    assert expected
    assert found(check(FAMILY, shapes)) == expected
