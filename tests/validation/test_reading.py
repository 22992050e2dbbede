"""The Polars readers give what Oxigraph gives, and refuse what it refuses."""

import gzip
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from placeweave import triples
from placeweave.errors import InputError
from placeweave.validation import reading

pick = st.sampled_from
HEADER = "@prefix : <http://e.org/> .\n# Note\nPREFIX x: <http://www.w3.org/2001/XMLSchema#>\n"
IRIS = ["<http://e.org/a>", "<https://e.org/名#b>", "<urn:x:1>", "<http://e.org/\\u0041%20>"]
LITERALS = [
    '"a <b> ."',
    '"\\"\\\\ # ; \\t"@en',
    '"a"@zh-Hans',
    '"\\u0041\t"',
    '""',
    '"1"^^<http://www.w3.org/2001/XMLSchema#string>',
    '"01"^^<http://www.w3.org/2001/XMLSchema#int>',
]
NAMES = [":a", ":a.b-c", ":", ":名", ":a:b", "<relative>", "x:1"]
SHORT = ["1", "-1.50", "1e3", "true", '"a"^^x:string', '"\\n"^^x:date', '"P(1 2)"^^:wkt']
FAULTS = ['"', "<a b>", "<http://e.org/%>", "no:a", ";", ".", ",", "a", '"a"@', "'b'", ".5", "[]"]


def outcome(read):
    try:
        rows = read().select("s", "p", "o").rows()
    except InputError as error:
        return str(error)
    return sorted(tuple(re.sub("^_:.*", "_", term) for term in row) for row in rows)


def agree(file, tokens, faults, header=""):
    for position, fault in faults:
        tokens.insert(position % (len(tokens) + 1), fault)
    file.write_bytes((header + " ".join(tokens).replace("\n ", "\n")).encode())
    assert outcome(lambda: reading.read_graph([file])) == outcome(lambda: triples.read(file))


faults = st.lists(st.tuples(st.integers(0, 99), pick(FAULTS)), max_size=1)
ends = pick([".\n", ".\r\n", ". # <a> .\n\n"])


@settings(max_examples=100)
@given(st.data(), pick(["nt", "nq"]), faults)
def test_lines(tmp_path_factory, data, suffix, faults):
    nodes = pick([*IRIS, "_:b"])
    graphs = st.one_of(nodes, st.just("")) if suffix == "nq" else st.just("")
    lines = st.tuples(nodes, pick(IRIS), st.one_of(nodes, pick(LITERALS)), graphs, ends)
    tokens = [token for line in data.draw(st.lists(lines, max_size=8)) for token in line if token]
    agree(tmp_path_factory.getbasetemp() / f"lines.{suffix}", tokens, faults)


@settings(max_examples=150)
@given(st.data(), faults)
def test_turtle(tmp_path_factory, data, faults):
    nodes, verbs = pick([*IRIS, *NAMES, "_:b"]), pick([*IRIS, *NAMES, "a"])
    objects = st.one_of(nodes, pick(LITERALS + SHORT))
    more = st.one_of(
        st.tuples(st.just(","), objects), st.tuples(pick([";", ";\n"]), verbs, objects)
    )
    tokens = []
    for _ in range(data.draw(st.integers(0, 4))):
        tokens += data.draw(st.tuples(nodes, verbs, objects))
        tokens += [token for part in data.draw(st.lists(more, max_size=4)) for token in part]
        tokens.append(data.draw(st.one_of(ends, st.just("; ."))))
    agree(tmp_path_factory.getbasetemp() / "flat.ttl", tokens, faults, HEADER)


def test_flat_turtle_is_not_parsed_as_a_whole(tmp_path, monkeypatch):
    (file := tmp_path / "flat.ttl").write_text(HEADER + ':a a :B; :p 1, "x"@EN.\n')
    monkeypatch.delattr(triples, "parsing")
    assert reading.read_graph([file])["o"].to_list()[::2] == ["<http://e.org/B>", '"x"@en']


@pytest.mark.parametrize(
    "body",
    [
        ":a :p [ :q ( 1 ) ] .",
        ':a :p """x\n:b :p 1 .\n""" .',
        ":a :p 1 . @prefix : <x:> . :a :p 2 .",
    ],
)
def test_other_turtle(tmp_path, body):
    agree(tmp_path / "other.ttl", [body], [], HEADER + ":a :p :b .\n" * 7000)


def test_blank_nodes_of_two_files_stay_apart(tmp_path):
    (file := tmp_path / "a[1].nt").write_text("_:b <http://e.org/p> _:b .\n")
    frame = reading.read_graph([file, file])
    assert frame["s"].n_unique() == 2
    assert frame["s"].equals(frame["o"], check_names=False)


@pytest.mark.parametrize("suffix", ["nt", "ttl"])
def test_a_byte_order_mark_or_compression_changes_nothing(tmp_path, suffix):
    text = '<http://e.org/a> <http://e.org/p> "名" .\n'
    (marked := tmp_path / f"marked.{suffix}").write_text(text, "utf-8-sig")
    (packed := tmp_path / f"packed.{suffix}.gz").write_bytes(gzip.compress(text.encode()))
    assert reading.read_graph([marked, packed])["o"].to_list() == ['"名"'] * 2
