"""Model runs as parts of a release: their metadata in the default graph, their results apart."""

from collections.abc import Iterator
from functools import partial

import polars as pl

from placeweave import files, triples
from placeweave.provenance.runs import Run
from placeweave.store.manifest import RunEntry
from placeweave.triples import term
from placeweave.vocabulary import PW, XSD
from placeweave.workflows.build.context import Build


def add(build: Build, run: Run) -> RunEntry:
    draft = build.draft
    stale = run.facts_hash != draft.facts_hash or bool(run.changed_inputs(build.project.path))
    entry = RunEntry(id=run.id, iri=run.iri, stale=stale)
    key = files.digest(build.engine, files.sha256(run.metadata_file), entry.stale)
    draft.add(
        f"run.{run.id}",
        "metadata",
        key=key,
        make=partial(_metadata, run, entry),
        ontology=build.ontology,
    )
    key = files.digest(build.engine, files.sha256(run.results_file), run.iri)
    draft.add(
        f"results.{run.id}",
        "results",
        key=key,
        make=partial(_results, run),
        ontology=build.ontology,
    )
    for file in run.files:
        files.share(file, draft.folder / "runs" / run.id / file.relative_to(run.folder))
    return entry


def _metadata(run: Run, entry: RunEntry) -> Iterator[pl.DataFrame]:
    yield triples.read(run.metadata_file)
    stale = triples.literal(pl.lit(entry.stale), datatype=XSD.boolean)
    yield pl.select(s=pl.lit(term(run.iri)), p=pl.lit(term(PW.stale)), o=stale)


def _results(run: Run) -> Iterator[pl.DataFrame]:
    yield triples.read(run.results_file).with_columns(g=pl.lit(term(run.iri)))
