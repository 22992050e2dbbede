import polars as pl
from hypothesis import given
from hypothesis import strategies as st

from placeweave.ontology import Ontology
from placeweave.resources import built_in
from placeweave.store import parts
from placeweave.triples import SCHEMA, term
from placeweave.vocabulary import PW

iris = st.sampled_from(["<urn:a>", "<urn:ab>", "<urn:é>"])
quads = st.tuples(iris, iris, iris | st.just('"a b"@en'), iris | st.none())


@given(st.lists(quads, max_size=30))
def test_a_part_is_the_sorted_set_of_its_quads(tmp_path_factory, rows):
    file = tmp_path_factory.mktemp("part") / "part.nq"
    frame = pl.DataFrame(rows, schema=SCHEMA | {"g": pl.String}, orient="row")
    count = parts.write([frame[:7], frame[7:]], file, None)
    expected = sorted(set(rows), key=lambda quad: (quad[1], quad[0], quad[2], quad[3] or ""))
    assert count == len(expected)
    assert file.read_text("utf-8").splitlines() == [
        " ".join(filter(None, q)) + " ." for q in expected
    ]
    assert parts.scan([file]).drop("entailed").collect().rows() == expected


def test_what_is_only_entailed_is_marked_and_alignments_are_not_written(tmp_path):
    a, b = "<urn:a>", "<urn:b>"
    stated = [(a, PW.architect, b), (a, PW.associatedWith, b), (a, PW.borders, b)]
    frame = pl.DataFrame([(s, term(p), o) for s, p, o in stated], schema=SCHEMA, orient="row")
    parts.write([frame], tmp_path / "part.nq", Ontology.load(built_in("ontology").glob("*.ttl")))
    entailed = parts.scan([tmp_path / "part.nq"]).filter("entailed").select("s", "p", "o").collect()
    assert entailed.rows() == [(b, term(PW.borders), a), (b, term(PW.knownFor), a)]
