import re

import pytest

from placeweave import mapping
from placeweave.errors import InputError

TABLE = {"t.csv": "id,kind,Area (m2)\n1,no,5\n2,,6\n"}


def rules(pairs, extra=""):
    return f"m: {{sources: [t.csv~csv], s: ex:$(id), {extra} po: [{pairs}]}}"


@pytest.mark.parametrize(
    ("pairs", "expected"),
    [
        ("[ex:p, [no, 010]]", ['<1> <p> "no"', '<1> <p> "010"']),
        ("[[ex:p, ex:q], $(kind), en~lang]", ['<1> <p> "no"@en', '<1> <q> "no"@en']),
        (
            "[ex:p, [[$(kind), en~lang], [$(id), xsd:int]]]",
            ['<1> <p> "no"@en', '<1> <p> "1"^^<int>'],
        ),
        ("[ex:p, $(id).0, xsd:integer]", ['<1> <p> "1"^^<integer>']),
        ("[ex:p, $(Area (m2))]", ['<1> <p> "5"']),
        (r"[ex:p, '\$(id) {$(id)}']", ['<1> <p> "$(id) {1}"']),
        ("[ex:p, 'time: $(id)']", ['<1> <p> "time: 1"']),
        ("{p: ex:p, o: {value: ex:$(kind), type: iri}, i: ex:q}", ["<1> <p> <no>", "<no> <q> <1>"]),
        ("{p: ex:p, o: x, g: [ex:g, ex:h]}", ['<1> <p> "x" <g>', '<1> <p> "x" <h>']),
    ],
)
def test_forms(mapped, pairs, expected):
    assert mapped(rules(pairs), {"t.csv": "id,kind,Area (m2)\n1,no,5\n"}) == set(expected)


@pytest.mark.parametrize(("function", "kept"), [("equal", 1), ("idlab-fn:notEqual", 2)])
def test_conditions(mapped, function, kept):
    condition = f"condition: {{function: {function}, parameters: [[a, $(kind)], [b, no]]}},"
    expected = {f'<{kept}> <p> "x"'}
    assert mapped(rules("[ex:p, x]", condition), TABLE) == expected
    assert mapped(rules(f"{{p: ex:p, {condition} o: x}}"), TABLE) == expected
    assert mapped(rules(f"{{p: ex:p, o: {{{condition} value: x}}}}"), TABLE) == expected


def test_a_mapping_with_no_subject_has_a_blank_node_for_each_row(mapped):
    text = rules("{p: ex:has, o: {mapping: n}}") + "\nn: {sources: t.csv, po: [[ex:id, $(id)]]}"
    lines = [line.split() for line in mapped(text, TABLE)]
    links = {o: s for s, p, o in lines if p == "<has>"}
    assert {(links[s], o) for s, p, o in lines if p == "<id>"} == {("<1>", '"1"'), ("<2>", '"2"')}


def test_json_references(mapped):
    data = '[{"id": 7, "a b": {"c": 1.50}, "tags": ["x", null], "l": [{"k": 1, "v": true}]}]'
    text = """
        m:
          sources: [[d.json~jsonpath, "$.[*]"]]
          s: ex:$(id)
          po: [[ex:c, $(a b.c)], [ex:tag, $(tags)], [ex:v, "$(l[?(@.k==1)].v)"]]
    """
    assert mapped(text, {"d.json": data}) == {'<7> <c> "1.50"', '<7> <tag> "x"', '<7> <v> "true"'}


@pytest.mark.parametrize(
    ("data", "message"),
    [
        ('[{"id": 1,}]', "not valid JSON"),
        ('[{"id": "\\ud800"}]', "not valid JSON"),
        ('[{"id": {"a": 1}}]', 'record 1, "id": this is an array or an object'),
        ('[{"ids": 1}]', 'no record has "id". Did you mean "ids"?'),
        pytest.param("[" * 100_000, "nested too deeply", id="deep"),
    ],
)
def test_bad_json(mapped, data, message):
    text = 'm: {sources: [d.json~jsonpath, "$[*]"], s: ex:$(id), po: [[a, ex:T]]}'
    with pytest.raises(InputError, match=re.escape(message)):
        mapped(text, {"d.json": data})


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (rules("[exx:p, x]"), 'mapping "m": The prefix of "exx:p" is unknown'),
        (rules("[ex:p]"), "needs a predicate and an object"),
        (rules("[ex:p, $(id]"), 'with no name and ")"'),
        (rules("[ex:p, $(kinds)]"), 'no column "kinds". Did you mean "kind"?'),
        (rules("[ex:a b, x]"), '"http://example.org/a b" in the mapping is not a valid IRI'),
        (rules("[ex:p, x, english~lang]"), "not a language tag"),
        (rules("[ex:p, ex:x~iri, xsd:int]"), "Only a literal has a datatype"),
        (rules("[ex:p, x]", "grahps: ex:g,"), 'Did you mean "graphs"?'),
        (rules("{p: ex:p, o: {mapping: n}}"), 'There is no mapping "n"'),
        (rules("[ex:p, x]") + "\n" + rules("[ex:q, x]"), 'line 5: "m" is there twice'),
        (rules("[ex:p, x]").replace("t.csv", "https://example.org/t.csv"), "Remote sources"),
        (rules("[ex:p, x]").replace("t.csv", "u.csv"), "u.csv is not there"),
        (rules("[ex:p, grel:toUpperCase(value = $(id))]"), "Functions are not supported"),
        pytest.param("m: " + "[" * 1000, "nested too deeply", id="deep"),
        pytest.param("#" * 10_000_001, "may have 10,000,000 bytes", id="long"),
    ],
)
def test_refusals(mapped, text, message):
    with pytest.raises(InputError, match=re.escape(message)):
        mapped(text, TABLE)


def test_a_mapping_that_expands_without_bound_is_refused(written, monkeypatch):
    monkeypatch.setattr(mapping.documents, "MAX_RULES", 8)
    with pytest.raises(InputError, match="may expand to 8 rules"):
        mapping.read(written(rules("[[ex:a, ex:b, ex:c], [1, 2, 3]]")))


def test_a_condition_keeps_a_value_from_being_checked(mapped):
    condition = "{function: notEqual, parameters: [[a, $(n)], [b, n/a]]}"
    text = rules(f"{{p: ex:n, o: [[$(n), xsd:integer]], condition: {condition}}}")
    assert mapped(text, {"t.csv": "id,n\n1,n/a\n2,5\n"}) == {'<2> <n> "5"^^<integer>'}
