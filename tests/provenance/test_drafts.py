import hashlib
import json
from dataclasses import replace

import polars as pl
import pyoxigraph as ox
import pytest

from placeweave.errors import InputError
from placeweave.provenance import results
from placeweave.provenance.drafts import Plan, drafting, save_results
from placeweave.provenance.metadata import Score
from placeweave.provenance.runs import stored_runs
from placeweave.vocabulary import PREFIXES, PW

EX = "https://example.org/"
PLAN = Plan(
    stage="embed",
    base=EX,
    release="r1",
    facts_hash="abc",
    seed=7,
    settings={"model": 'a "b"\n', "weights": {"historical": 2.5}, "split": [8, 1], "limit": None},
)
PREDICTED = pl.DataFrame(
    {"subject": f"{EX}a", "property": f"{EX}p", "value": [f"{EX}b", f"{EX}c"], "rank": [1, 2]}
).with_columns(score=pl.Series([0.75, 1e-9]))


@pytest.fixture
def run(tmp_path):
    with drafting(tmp_path, PLAN) as draft:
        (draft.folder / "the vectors.bin").write_bytes(b"1234")
        return draft.finish(
            label="A run",
            algorithm="ComplEx",
            scores=[Score("MRR", 0.5), Score("Hits@1", float("nan"))],
            results=[
                results.predictions(draft.iri, PREDICTED),
                results.predictions(draft.iri, PREDICTED.clear(), name="none"),
                results.vector_rows(pl.Series([f"{EX}a", f"{EX}b"])),
            ],
            vectors=["the vectors.bin"],
            packages=["numpy"],
            sources=[f"{EX}source/landmarks"],
        )


def ask(path, query):
    store = ox.Store()
    store.load(path=path)
    return sorted(tuple(t.value for t in row) for row in store.query(query, prefixes=PREFIXES))


def test_whoever_can_read_a_run_can_read_its_weights(tmp_path):
    with drafting(tmp_path, PLAN) as draft:
        (draft.folder / "weights.safetensors").touch(mode=0o600)
        run = draft.finish(label="A run", algorithm="ComplEx", vectors=["weights.safetensors"])
    record, weights = run.files
    assert weights.stat().st_mode == record.stat().st_mode


def test_a_finished_run_is_listed_with_its_files(run, tmp_path):
    assert stored_runs(tmp_path) == [run]
    assert stored_runs(tmp_path, "morph") == []
    assert run.folder == tmp_path / run.id
    assert [path.name for path in run.files if path.exists()] == ["run.json", "the vectors.bin"]


def test_metadata_has_settings_scores_and_checksums(run):
    values = "SELECT ?n ?v { ?r a mls:Run; ?p [ mls:specifiedBy/rdfs:label ?n; mls:hasValue ?v ] }"
    assert ask(run.metadata_file, values) == [
        ("MRR", "0.5"),
        ("model", 'a "b"\n'),
        ("seed", "7"),
        ("split", "[8, 1]"),
        ("weights.historical", "2.5"),
    ]
    checksum = "SELECT ?v { ?r pw:vectorFile/spdx:checksum/spdx:checksumValue ?v }"
    assert ask(run.metadata_file, checksum) == [(hashlib.sha256(b"1234").hexdigest(),)]


def test_a_prediction_is_a_node_and_is_not_asserted(run):
    query = "SELECT ?v ?n { ?p a pw:Prediction; pw:value ?v; pw:rank ?n; pw:score ?s FILTER(?s>0) }"
    assert ask(run.results_file, query) == [(f"{EX}b", "1"), (f"{EX}c", "2")]
    assert ask(run.results_file, f"SELECT ?p ?o {{ <{EX}a> ?p ?o }}") == [(PW.vectorRow, "0")]


def test_an_interrupted_draft_is_hidden_and_taken_up_by_the_same_plan_only(tmp_path):
    with drafting(tmp_path, PLAN) as first:
        (first.scratch / "checkpoint").touch()
    assert stored_runs(tmp_path) == []
    with drafting(tmp_path, replace(PLAN, facts_hash="changed")) as other:
        assert not (other.scratch / "checkpoint").exists()
    with drafting(tmp_path, replace(PLAN, release="r2")) as again:
        assert again.id == first.id
        assert (again.scratch / "checkpoint").exists()


def test_two_writers_of_one_plan_are_refused(tmp_path):
    with drafting(tmp_path, PLAN), pytest.raises(InputError, match="Another process"):
        drafting(tmp_path, PLAN).__enter__()


def test_saving_results_again_replaces_only_those(run):
    for table in (PREDICTED, PREDICTED.head(1)):
        save_results(run, f"{run.iri}/pre", results.neighbours(run.iri, table, name="pre"))
    counts = ask(run.results_file, "SELECT ?c (COUNT(*) AS ?n) { ?s a ?c } GROUP BY ?c")
    assert counts == [(PW.Neighbour, "1"), (PW.Prediction, "2")]


@pytest.mark.parametrize(
    ("text", "message"), [(json.dumps({"format": 2}), "Upgrade"), ("{", "damaged")]
)
def test_a_record_that_cannot_be_read_is_refused(run, tmp_path, text, message):
    (run.folder / "run.json").write_text(text)
    with pytest.raises(InputError, match=message):
        stored_runs(tmp_path)
