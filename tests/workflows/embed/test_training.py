import json
from pathlib import Path

import polars as pl
import pyshacl
import pytest
import rdflib
from safetensors.numpy import load_file

from placeweave import files, triples
from placeweave.errors import InputError
from placeweave.project.embedding import EmbedSettings
from placeweave.provenance.drafts import Plan, drafting
from placeweave.provenance.runs import stored_runs
from placeweave.resources import built_in
from placeweave.store.engine import IRI, Engine
from placeweave.store.releases import Releases
from placeweave.vocabulary import PW
from placeweave.workflows.build import build
from placeweave.workflows.embed import training
from placeweave.workflows.embed.embeddings import Embeddings
from placeweave.workflows.query import connect
from tests.embedding.graphs import clubs, write_folder
from tests.querying import client_of
from tests.workflows.embed.port import BASE

ANYWHERE = "SELECT ?g { {?subject ?property ?value} UNION {GRAPH ?g {?subject ?property ?value}} }"


def ask(folder, query, **values):
    return Engine.open(Releases(folder / "releases").current()).query(query, values).rows()


def stored(folder, name, **values):
    return ask(folder, (built_in("sparql") / f"{name}.rq").read_text(), **values)


def test_three_models_beat_the_baseline_and_m3_is_set_against_m2(town):
    runs = stored_runs(town / "runs")
    assert [run.settings["layer"] for run in runs] == ["contemporary", "historical", "combined"]
    for run in runs:
        assert run.summary["mrr"] > run.summary["baseline_mrr"]
        assert "image/svg+xml" in (run.folder / "report.html").read_text()
    compared = runs[-1].summary["comparison"]
    history = [compared[name]["historical"] for name in ("M2", "M3, weighted", "M3, unweighted")]
    assert len({scores["triples"] for scores in history}) == 1
    assert len({scores["mrr"] for scores in history}) == 3


def test_a_report_lists_the_settings_of_its_own_model_alone(town):
    run = stored_runs(town / "runs")[-1]
    report = (run.folder / "report.html").read_text()
    assert run.settings["model"] == "ComplEx"
    assert "regularisation" in report
    assert "dropout" not in report


def test_a_run_passes_its_shapes_under_pyshacl(town):
    run = stored_runs(town / "runs")[-1]
    data = rdflib.Graph().parse(run.metadata_file).parse(run.results_file)
    shapes = rdflib.Graph().parse(built_in("shapes") / "runs.ttl")
    assert pyshacl.validate(data, shacl_graph=shapes)[0]
    for name in (PW.property, PW.rank, PW.factsHash, PW.stage):
        data.remove((None, rdflib.URIRef(name), None))
    report = pyshacl.validate(data, shacl_graph=shapes)[2]
    assert all(name in report for name in ("property", "rank", "factsHash", "stage"))


def test_predictions_are_no_facts_and_lead_to_their_run_and_sources(town):
    predictions = stored(town, "predictions", limit=1000)
    assert len({row["run"] for row in predictions}) == 3
    for row in predictions[::25]:
        terms = {name: IRI(row[name]) for name in ("subject", "property", "value")}
        assert not ask(
            town,
            ANYWHERE,
            **terms,
        )
    historical = next(row for row in predictions if row["model"].startswith("M2"))
    origins = stored(town, "prediction-provenance", prediction=IRI(historical["prediction"]))
    assert {(row["run"], row["stale"]) for row in origins} == {(historical["run"], False)}
    assert f"{BASE}source/buildings" in {row["source"] for row in origins}
    assert f"{BASE}source/commutes" not in {row["source"] for row in origins}


def test_the_graph_gives_each_entitys_row_in_a_checksummed_file(town):
    model = Embeddings.open(town).model()
    path, run = model.run.folder / "vectors.safetensors", IRI(model.run.iri)
    [row] = ask(
        town, "SELECT ?v { ?run pw:vectorFile/spdx:checksum/spdx:checksumValue ?v }", run=run
    )
    assert row["v"] == files.sha256(path)
    rows = ask(town, "SELECT ?e ?row { GRAPH ?run { ?e pw:vectorRow ?row } }", run=run)
    assert {row["e"]: row["row"] for row in rows} == model.numbers
    assert load_file(path)["entities"].shape == (len(rows), 32)
    [score] = [
        r
        for r in stored(town, "run-scores", measure="MRR")
        if (r["run"], r["scope"]) == (run.value, "test")
    ]
    assert score["value"] == pytest.approx(model.run.summary["mrr"])


def test_runs_survive_a_change_of_the_facts_and_are_then_stale(own_town):
    before = stored(own_town, "predictions", limit=1000)
    lines = (own_town / "buildings.csv").read_text().splitlines()
    (own_town / "buildings.csv").write_text("\n".join(lines[:40]))
    build(own_town)
    assert stored(own_town, "predictions", limit=1000) == [row | {"stale": True} for row in before]
    assert Embeddings.open(own_town).model().stale


def test_a_withdrawn_record_has_no_page_and_the_runs_that_name_it_are_listed(own_town, caplog):
    with connect(own_town) as graph:
        sites = "SELECT ?s { ?s a pw:HistoricBuilding }"
        known = {row["s"] for row in graph.query(sites).rows()}
    lines = (own_town / "buildings.csv").read_text().splitlines()
    (own_town / "buildings.csv").write_text("\n".join(lines[:-1]))
    build(own_town)
    with connect(own_town) as graph:
        (gone,) = known - {row["s"] for row in graph.query(sites).rows()}
    assert f"1 record that no source has now, such as <{gone}>" in caplog.text
    assert all(f"runs/{run.id}" in caplog.text for run in stored_runs(own_town / "runs")[1:])
    with client_of(own_town) as client:
        assert client.get("/resource", params={"iri": gone}).status_code == 404


def test_an_interrupted_command_keeps_the_models_that_it_finished(own_town, monkeypatch):
    fit, trained = training.fit, []

    def fit_until_m3(*arguments, name, **options):
        trained.append(name[:2])
        if trained == ["M1", "M2", "M3"]:
            raise KeyboardInterrupt
        return fit(*arguments, name=name, **options)

    monkeypatch.setattr(training, "fit", fit_until_m3)
    with pytest.raises(KeyboardInterrupt):
        training.train(own_town, epochs=1, control=False)
    runs = training.train(own_town, epochs=1, control=False)
    assert trained == ["M1", "M2", "M3", "M3"]
    assert [model.run.id for model in Embeddings.open(own_town).models.values()] == [
        r.id for r in runs
    ]


def test_form_types_are_learned_but_not_scored(own_town):
    with pytest.raises(InputError, match="No run has form types"):
        training.train(own_town, form_types=True)
    release = Releases(own_town / "releases").current()
    cells = [row["cell"] for row in ask(own_town, "SELECT ?cell { ?cell a pw:Cell }")]
    links = [
        [triples.term(iri) for iri in (cell, PW.formType, f"{BASE}form/{n % 3}")]
        for n, cell in enumerate(cells)
    ]
    plan = Plan(stage="morph", base=BASE, release=release.id, facts_hash="any", seed=0)
    with drafting(own_town / "runs", plan) as draft:
        frame = pl.DataFrame(links, schema=triples.SCHEMA, orient="row")
        morph = draft.finish(label="Forms", algorithm="k-means", results=[frame])
    settings = EmbedSettings(form_types=True, epochs=1, dimensions=8)
    [run] = training.train_release(release, own_town / "runs", settings, layer="contemporary")
    assert "pw:formType" in run.summary["relations"]
    assert run.summary["triples"] < run.summary["layers"]["contemporary"]["triples"]
    assert f"wasDerivedFrom> <{morph.iri}>" in run.metadata_file.read_text()


def test_a_folder_of_triples_is_trained_and_queried_without_a_project(cli, tmp_path):
    folder = write_folder(clubs(), tmp_path / "clubs")
    outcome = cli(
        "embed", "train", "--triples", folder, "--epochs", 5, "--dimensions", 16, "--json"
    )
    result = json.loads(outcome.out)
    assert result["mrr"] > 1.5 * result["baseline_mrr"]
    assert result["mrr"] == pytest.approx((result["heads"]["mrr"] + result["tails"]["mrr"]) / 2)
    run = ("--run", result["folder"], "--json")
    predicted = json.loads(
        cli("embed", "predict", "--head", "e7", "--relation", "livesIn", *run).out
    )
    assert predicted["predictions"][0]["label"] == "e145"
    newest = ("--run", Path(result["folder"]).parent, "--json")
    nearest = json.loads(cli("embed", "similar", "e7", "--top", 3, *newest).out)["neighbours"]
    assert [int(row["label"][1:]) % 6 for row in nearest] == [1, 1, 1]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--model", "TranzE"], 'Did you mean "TransE"'),
        (["--model", "ConvE", "--dimensions", 7], "folds a vector"),
        (["--model", "ComplEx", "--preset", "paper"], "is for ConvE"),
        (["--preset", "papers"], 'Did you mean "paper"'),
        (["--layer", "history"], 'Did you mean "historical"'),
        (["--max-seconds", 0], "greater than 0"),
        (["--device", "abacus"], 'cannot use the device "abacus"'),
    ],
)
def test_bad_options_are_explained(cli, own_town, options, message):
    outcome = cli("-C", own_town, "embed", "train", *options)
    assert outcome.status == 2
    assert message in outcome.err
