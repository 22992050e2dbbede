from collections import defaultdict

from hypothesis import given, settings
from hypothesis import strategies as st

from placeweave.store.entities import Entities
from placeweave.vocabulary import RDFS
from placeweave.workflows.snapshot import snapshot

NODES = [f"urn:node:{name}" for name in ("a", "a/b", "a-b", "é", "蘇")]
LABELS = dict(zip(NODES, ["Zed", "écu", "(Fig)", "apple"], strict=False))
IN_ORDER = [NODES[3], NODES[1], NODES[2], NODES[0], NODES[4]]

nodes = st.sampled_from(NODES)
graphs = st.sampled_from(["", "<urn:graph>"])
links = st.lists(st.tuples(nodes, st.sampled_from(["urn:p", "urn:q"]), nodes, graphs), max_size=25)


def entities_of(folder, lines):
    (folder / "data.nq").write_text("\n".join(lines), encoding="utf-8")
    return Entities.of(snapshot([folder / "data.nq"], folder / "releases"))


@settings(max_examples=10)
@given(links)
def test_links_are_those_of_a_plain_loop(tmp_path_factory, links):
    lines = [f'<{node}> <{RDFS.label}> "{label}" .' for node, label in LABELS.items()]
    lines += [f"<{s}> <{p}> <{o}> {g} ." for s, p, o, g in links]
    entities = entities_of(tmp_path_factory.mktemp("links"), lines)
    expected = defaultdict(lambda: defaultdict(set))
    for s, p, o, _ in links:
        expected[s, "out"][p].add(o)
        expected[o, "in"][p].add(s)
    for node in NODES:
        for direction in ("in", "out"):
            found = entities.links(node, direction)
            assert {p: [entities.nodes["term"][n][1:-1] for n in found[p]] for p in found} == {
                p: sorted(others, key=IN_ORDER.index)
                for p, others in expected[node, direction].items()
            }


def test_the_label_is_untagged_or_english_if_it_can_be(tmp_path):
    labels = {"urn:a": ['"Aa"@de', '"Zz"@en-GB'], "urn:b": ['"Bb"@zh', '" "'], "urn:c": ['"C\\"c"']}
    lines = [f"<{node}> <{RDFS.label}> {it} ." for node, its in labels.items() for it in its]
    found = entities_of(tmp_path, lines).find([*labels, "urn:none", "zzz:none"])
    assert found["label"].to_list() == ["Zz", "Bb", 'C"c']
