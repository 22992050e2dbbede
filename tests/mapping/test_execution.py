import csv
import io
from urllib.parse import quote
from xml.etree import ElementTree

import polars as pl
import pyoxigraph as ox
import pytest
from hypothesis import given
from hypothesis import strategies as st

from placeweave import mapping
from placeweave.errors import InputError
from placeweave.mapping import execution

PEOPLE = "m: {sources: people.csv, s: ex:$(id), po: [[ex:name, $(name)]]}"
JOINED = """
    site:
      sources: sites.csv
      s: ex:site/$(id)
      graphs: ex:graph/$(city)
      po:
        - [ex:name, $(name)]
        - p: ex:by
          o: {mapping: person, condition: {function: equal, parameters: [[str1, $(by)], [str2, $(key)]]}}
    person: {sources: people.csv, s: ex:person/$(id)}
"""  # noqa: E501


def as_csv(header, rows):
    text = io.StringIO()
    csv.writer(text, quoting=csv.QUOTE_ALL).writerows([header, *rows])
    return text.getvalue()


keys = st.sampled_from(["a", "b", "a b", "a/b", "0042"])
names = st.text('ab"\\\n\t<é中', min_size=1, max_size=4).map(lambda text: f"x{text}x")


@given(
    sites=st.lists(st.tuples(keys, names | st.just(""), keys | st.just(""), keys), max_size=9),
    people=st.lists(st.tuples(keys, keys | st.just("")), max_size=5),
)
def test_slices_give_what_a_loop_over_the_rows_gives(written, tmp_path, monkeypatch, sites, people):
    def node(kind, key):
        return ox.NamedNode(f"http://example.org/{kind}{quote(key, safe='')}")

    expected = set()
    for site, name, by, city in sites:
        values = [("name", ox.Literal(name))] if name else []
        values += [("by", node("person/", person)) for person, key in people if key == by != ""]
        for predicate, value in values:
            expected.add(
                ox.Quad(node("site/", site), node("", predicate), value, node("graph/", city))
            )
    files = {
        "sites.csv": as_csv(["id", "name", "by", "city"], sites),
        "people.csv": as_csv(["id", "key"], people),
    }
    monkeypatch.setattr(execution, "SLICE_ROWS", 4)
    count = mapping.write(mapping.read(written(JOINED, files)), tmp_path / "out.nq")
    quads = list(ox.parse(path=tmp_path / "out.nq"))
    assert set(quads) == expected
    assert len(quads) == count == len(expected)


def test_typed_and_list_columns_of_a_frame(mapped):
    frame = pl.DataFrame(
        {
            "iri": ["http://example.org/a", "http://example.org/b"],
            "floors": [3, None],
            "share": [1e-7, float("nan")],
            "listed": [True, None],
            "tags": [["x y", None, "z"], []],
            "name": ["塔", "Tower"],
            "language": ["zh-Hans", None],
        }
    )
    rules = """
        m:
          sources: site
          s: $(iri)
          po:
            - [ex:floors, $(floors)]
            - [ex:share, $(share), xsd:decimal]
            - [ex:listed, $(listed)]
            - [ex:tag, ex:tag/$(tags)~iri]
            - [ex:name, $(name), $(language)~lang]
    """
    assert mapped(rules, tables={"site": frame}) == {
        '<a> <floors> "3"^^<integer>',
        '<a> <share> "0.0000001"^^<decimal>',
        '<a> <listed> "true"^^<boolean>',
        "<a> <tag> <tag/x%20y>",
        "<a> <tag> <tag/z>",
        '<a> <name> "塔"@zh-hans',
        '<b> <name> "Tower"',
    }


def test_absent_tables_are_left_out_and_absent_columns_only_on_request(mapped):
    rules = """
        a: {sources: a, s: ex:$(id), po: [[$(p), $(id), $(language)~lang], [ex:x, $(x)]]}
        b: {sources: b, s: ex:$(id), po: [[ex:x, $(x)]]}
    """
    tables = {"a": pl.DataFrame({"id": ["1"], "p": ["http://example.org/p"]})}
    assert mapped(rules, tables=tables, optional_columns=True) == {'<1> <p> "1"'}
    with pytest.raises(InputError, match='Table "a" has no column "language"'):
        mapped(rules, tables=tables)


def test_a_mapping_says_what_it_reads(written, tmp_path):
    rules = mapping.read(written(JOINED))
    assert rules.files() == [tmp_path / "sites.csv", tmp_path / "people.csv"]
    assert rules.columns("sites.csv", "http://example.org/by") == ["by"]
    assert rules.columns("sites.csv", "http://example.org/name") == ["name"]
    assert rules.columns("people.csv", "http://example.org/name") == []


def test_cells_are_kept_as_written(mapped):
    table = 'id,name\n0042,"The ""Old"" Mill"\n9007199254740993,Nan\nNA,NA\n7,\n'
    assert mapped(PEOPLE, {"people.csv": table}) == {
        '<0042> <name> "The \\"Old\\" Mill"',
        '<9007199254740993> <name> "Nan"',
        '<NA> <name> "NA"',
    }


def test_a_sheet_as_a_spreadsheet_saves_it(mapped):
    table = "People;\r\n\r\nID; Name\r\n1;Müller\r\n".encode("utf-16")
    assert mapped(PEOPLE, {"people.csv": table}) == {'<1> <name> "Müller"'}


def test_skipped_rows_are_reported(written, cli, tmp_path):
    table = "id,name\nhttp://example.org/1,A\na b,B\n0042,C\n,D\n"
    path = written(PEOPLE.replace("ex:$(id)", "$(id)"), {"people.csv": table})
    outcome = cli("map", path, "-o", tmp_path / "out.nt")
    assert outcome.status == 0
    assert len(list(ox.parse(path=tmp_path / "out.nt"))) == 1
    for place in ('row 3, column "id": "a b"', 'row 4, column "id": "0042"', 'row 5, column "id"'):
        assert f"people.csv, {place}" in outcome.err


@pytest.mark.parametrize(
    ("pair", "options", "message"),
    [
        ("[ex:n, $(name), xsd:integer]", [], "Not an xsd:integer"),
        ("[ex:n, x, $(name)~lang]", [], "Not a language tag"),
        ("[ex:n, $(name)~iri]", ["--strict"], "Not a valid IRI"),
    ],
)
def test_a_bad_value_is_named_and_the_old_output_kept(
    written, cli, tmp_path, pair, options, message
):
    rules = f"m: {{sources: people.csv, s: ex:$(id), po: [[a, ex:Thing], {pair}]}}"
    (output := tmp_path / "out.nq").write_text("before")
    path = written(rules, {"people.csv": "id,name\n1,\n2,3.7\n"})
    outcome = cli("map", path, "-o", output, *options)
    assert outcome.status == 2
    assert message in outcome.err
    assert 'people.csv, row 3, column "name": "3.7"' in outcome.err
    assert output.read_text() == "before"
    assert not list(tmp_path.glob(".*"))


@pytest.mark.parametrize("suffix", ["nt", "ttl", "trig", "jsonld", "rdf"])
def test_other_formats(written, cli, tmp_path, suffix):
    path = written(PEOPLE, {"people.csv": "id,name\n1,A\n"})
    assert cli("map", path, "-o", tmp_path / f"out.{suffix}").status == 0
    assert [quad.object.value for quad in ox.parse(path=tmp_path / f"out.{suffix}")] == ["A"]


def test_an_output_that_would_lose_something_is_refused(written, cli, tmp_path):
    files = {"sites.csv": "id,name,by,city\n1,A,,c\n", "people.csv": "id,key\n"}
    path = written(JOINED, files)
    assert "cannot hold named graphs" in cli("map", path, "-o", tmp_path / "out.ttl").err
    assert "is also an input" in cli("map", path, "-o", path).err


def test_rdf_xml_keeps_text_or_says_that_it_cannot(written, tmp_path):
    rules = mapping.read(written(PEOPLE.replace("people.csv", '[people.json, "$[*]"]')))
    (tmp_path / "people.json").write_text(r'[{"id": 1, "name": "a\r\nb"}]')
    mapping.write(rules, tmp_path / "out.rdf")
    assert "a\r\nb" in ElementTree.parse(tmp_path / "out.rdf").getroot().itertext()
    (tmp_path / "people.json").write_text(r'[{"id": 1, "name": "a\u001b"}]')
    with pytest.raises(InputError, match="RDF/XML cannot hold"):
        mapping.write(rules, tmp_path / "out.rdf")
