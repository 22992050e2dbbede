"""A scenario's answer, written into the graph of the run whose model gave it."""

import json
from dataclasses import asdict
from pathlib import Path

import polars as pl

from placeweave import triples
from placeweave.errors import InputError
from placeweave.files import digest
from placeweave.project import Project
from placeweave.provenance import results
from placeweave.provenance.drafts import save_results
from placeweave.provenance.runs import stored_runs
from placeweave.vocabulary import PROV, PW, RDF, RDFS
from placeweave.workflows.scenarios.answers import Answer

_ENTRY = {
    "section": pl.String,
    "rank": pl.Int64,
    "iri": pl.String,
    "score": pl.Float64,
    "why": pl.String,
    "city_share": pl.Float64,
}


def save(folder: Path, *answers: Answer) -> list[str]:
    """Publish answers, each in place of any to the same question. Returns their IRIs."""
    from placeweave.workflows.build import refresh

    runs = {run.iri: run for run in stored_runs(Project.open(folder).runs)}
    nodes = []
    for answer in answers:
        if answer.run not in runs:
            raise InputError(f"{folder} no longer has the run {answer.run}. Build, and ask again.")
        question = json.dumps(answer.question, sort_keys=True, ensure_ascii=False)
        nodes.append(node := f"{answer.run}/scenario/{answer.scenario}-{digest(question)[:12]}")
        frames = [_scenario(node, answer, question), _entries(node, answer)]
        save_results(runs[answer.run], node, pl.concat(frames))
    refresh(folder)
    return nodes


def _scenario(node: str, answer: Answer, question: str) -> pl.DataFrame:
    texts = {
        RDFS.label: answer.title,
        RDFS.comment: " ".join(answer.steps),
        PW.scenarioName: answer.scenario,
        PW.question: question,
    }
    return results.described(
        pl.DataFrame({"iri": [node]}),
        (RDF.type, results.constant(PW.Scenario)),
        (PROV.wasGeneratedBy, results.constant(answer.run)),
        *((name, triples.literal(pl.lit(text))) for name, text in texts.items()),
        *((PW.subject, results.constant(iri)) for iri in answer.subjects),
    )


def _entries(node: str, answer: Answer) -> pl.DataFrame:
    rows = [
        {"section": section.name, "rank": rank, **asdict(entry)}
        for section in answer.sections
        for rank, entry in enumerate(section.entries, 1)
    ]
    properties = {
        PW.inScenario: results.constant(node),
        PW.section: triples.literal(pl.col("section")),
        PW.rank: results.integer(pl.col("rank")),
        PW.value: triples.iri(pl.col("iri")),
        PW.score: results.double(pl.col("score")),
        PW.reason: triples.literal(pl.col("why")),
        PW.cityShare: results.double(pl.col("city_share")),
    }
    table = pl.DataFrame(rows, schema=_ENTRY)
    return results.nodes(answer.run, PW.ScenarioEntry, table, under=node, properties=properties)
