"""RDF, shapes and mappings."""

import pytest

from tests.limits.samples import ALIASES, TRIPLE, entities, nested, project, rdf_xml

SHAPE = "@prefix sh: <http://www.w3.org/ns/shacl#> . <urn:s> sh:targetSubjectsOf <urn:p> "
SHAPES = {"s.ttl": f"{SHAPE}; a sh:NodeShape ."}
TOO_DEEP = "over 1,000 levels"


def triple_terms(depth):
    return f"<urn:s> <urn:p> {nested('<<( <urn:s> <urn:p> ', '<urn:o>', ' )>>', depth)} .\n"


NESTED = {
    "a.jsonld": lambda depth: nested('{"urn:p": ', "1", "}", depth),
    "a.rdf": lambda depth: rdf_xml(nested("<a><p>", "", "</p></a>", depth // 2)),
    "a.ttl": triple_terms,
    "a.nt": triple_terms,
}


@pytest.mark.parametrize("name", NESTED)
def test_nesting_is_read_up_to_the_limit_and_refused_past_it(capped, name):
    line = f"validate {name} --shapes s.ttl"
    capped(line, SHAPES | {name: NESTED[name](999)}, status=0)
    assert TOO_DEEP in capped(line, {name: NESTED[name](50_000)})


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.ttl", f"<urn:s> <urn:p> {nested('[ <urn:p> (', '1', ') ]', 20_000)} ."),
        ("a.jsonld", '{"urn:p": "\\"' + "[{" * 2000 + '"}'),
        ("a.rdf", rdf_xml(f"<a><p><![CDATA[{'<br>' * 2000}]]></p></a>{'<a/>' * 2000}")),
        ("a.rdf", rdf_xml('<a rdf:about="&b;"/>', '<!ENTITY a "urn:"><!ENTITY b "&a;b">')),
    ],
    ids=["brackets", "string", "CDATA", "entities"],
)
def test_what_only_looks_past_a_limit_is_read(capped, name, text):
    capped(f"validate {name} --shapes s.ttl", SHAPES | {name: text}, status=0)


@pytest.mark.parametrize(
    "line",
    [
        "validate a.rdf --shapes s.ttl",
        "serve a.rdf --port 0",
        "build",
        "link names.csv --authority a.rdf -o out.csv",
    ],
)
def test_every_reader_of_rdf_refuses_entities_that_multiply(capped, line):
    files = project("a.rdf", rdf_xml("<a><p>&a10;</p></a>", entities()), kind="rdf")
    assert "over 1,000 bytes" in capped(line, files | SHAPES | {"names.csv": "name\nAda Quay"})


@pytest.mark.parametrize("line", ["serve a.nt --port 0", "link n.csv --authority a.nt -o o.csv"])
def test_a_term_that_oxigraph_cannot_hold_is_refused(capped, line):
    files = {"a.nt": f'<urn:s> <urn:p> "{"x" * (17 << 20)}" .', "n.csv": "name\nAda Quay"}
    assert "over 16 MB" in capped(line, files)


def test_a_deep_path_is_refused(capped):
    path = nested("[ sh:inversePath ", "<urn:p>", "]", 5000)
    files = {"a.nt": TRIPLE, "s.ttl": f"{SHAPE}; sh:minCount 1 ; sh:path {path} ."}
    assert "over 20 deep" in capped("validate a.nt --shapes s.ttl", files)


def test_deep_shapes_are_refused(capped):
    inner = nested("[ sh:not ", "[ sh:class <urn:c> ]", "]", 300)
    files = {"a.nt": TRIPLE, "s.ttl": f"{SHAPE}; sh:node {inner} ."}
    assert "too deep" in capped("validate a.nt --shapes s.ttl", files)


def many_rules():
    terms = ", ".join(f"ex:t{n}" for n in range(320))
    rule = f"sources: [[a.csv~csv]], s: ex:a, po: [[[{terms}], [{terms}]]]"
    return f"prefixes: {{ex: 'http://example.org/'}}\nmappings: {{m: {{{rule}}}}}"


MAPPINGS = {
    "long.yml": (lambda: "#" * 10_000_001, "10,000,000 bytes"),
    "rules.yml": (many_rules, "100,000 rules"),
    "deep.yml": (lambda: nested("[", "", "]", 600), "nested too deeply"),
    "aliases.yml": (
        lambda: f"authors: {{{', '.join(ALIASES)}}}\nmappings: {{m: {{sources: a.csv, po: *a11}}}}",
        "aliases.yml",
    ),
    "deep.ttl": (lambda: triple_terms(50_000), TOO_DEEP),
}


@pytest.mark.parametrize("name", MAPPINGS)
def test_a_mapping_past_a_limit_is_refused(capped, name):
    make, words = MAPPINGS[name]
    assert words in capped(f"map {name} -o a.nq", {name: make()})
