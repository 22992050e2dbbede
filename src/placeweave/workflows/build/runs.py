"""Model runs as parts of a release: their metadata in the default graph, their results apart."""

from collections.abc import Iterable, Iterator
from functools import partial

import polars as pl

from placeweave import files, triples
from placeweave.progress import log
from placeweave.provenance.runs import Run
from placeweave.store.manifest import RunEntry
from placeweave.text import counted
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


def warn_of_withdrawn(build: Build, entries: Iterable[RunEntry]) -> None:
    """An IRI can spell a name out, and a run keeps the IRIs that it was made with."""
    if not (stale := [entry for entry in entries if entry.stale]):
        return
    draft, subject = build.draft, pl.col("s")
    is_record = pl.any_horizontal(
        subject.str.starts_with(f"<{build.iri(segment)}/")
        for segment in ("person", "group", "site")
    )
    results = draft.quads(draft.parts[f"results.{entry.id}"] for entry in stale)
    present = build.facts.frame.filter(is_record).select("s")
    gone = results.filter(is_record).select("s", "g").join(present, on="s", how="anti").collect()
    if gone.height:
        log.warning(
            "Model runs still publish the IRIs of %s that no source has now, such as %s. To "
            "withdraw them, delete these folders and build: %s",
            counted(gone["s"].n_unique(), "record"),
            gone["s"].min(),
            ", ".join(f"runs/{entry.id}" for entry in stale if term(entry.iri) in gone["g"]),
        )


def _metadata(run: Run, entry: RunEntry) -> Iterator[pl.DataFrame]:
    yield triples.read(run.metadata_file)
    stale = triples.literal(pl.lit(entry.stale), datatype=XSD.boolean)
    yield pl.select(s=pl.lit(term(run.iri)), p=pl.lit(term(PW.stale)), o=stale)


def _results(run: Run) -> Iterator[pl.DataFrame]:
    yield triples.read(run.results_file).with_columns(g=pl.lit(term(run.iri)))
