"""A release made of plain RDF files, so that they can be served like a project."""

from collections.abc import Sequence
from pathlib import Path

import polars as pl

from placeweave import __version__, files, resources, triples
from placeweave.progress import progress
from placeweave.store.drafts import drafting
from placeweave.store.facts import Facts
from placeweave.store.manifest import Description
from placeweave.store.parts import default_graph
from placeweave.store.releases import Release, Releases
from placeweave.vocabulary import DCAT, DCTERMS, PW, RDF, VOID

_NO_BASE = "https://example.org/"


def snapshot(rdf_files: Sequence[Path], folder: Path) -> Release:
    """Make the files the current release in `folder`, unless they already are.

    Named graphs are kept. If nothing is in the default graph, it becomes their merge.
    """
    releases = Releases(folder)
    inputs_hash = files.digest(__version__, [(f.name, files.sha256(f)) for f in rdf_files])
    with releases.locked(), drafting(releases) as draft:
        if releases.current_id() and releases.current().manifest.inputs_hash == inputs_hash:
            return releases.current()
        draft.add("data", "facts", key=inputs_hash, make=lambda: [_read(rdf_files)])
        facts = Facts(default_graph(draft.quads(draft.having("facts"))))

        for name in ("ontology", "shapes"):
            for file in resources.built_in(name).glob("*.ttl"):
                draft.copy(file, f"{name}/{file.name}")
        if facts.instances(PW.Source).len():
            for file in resources.built_in("sparql").glob("*.rq"):
                draft.copy(file, f"sparql/{file.name}")

        with draft.filling_store(previous=None):
            others = f" and {len(rdf_files) - 1} more" if len(rdf_files) > 1 else ""
            description = _description(facts, rdf_files[0].name + others)
            manifest = draft.describe(description, inputs_hash=inputs_hash, bounds=facts.bounds())
        return draft.publish(manifest)


def _read(rdf_files: Sequence[Path]) -> pl.DataFrame:
    with progress("Reading RDF"):
        quads = pl.concat(map(triples.read, rdf_files))
    if quads["g"].has_nulls():
        return quads
    return pl.concat([quads, quads.with_columns(g=pl.lit(None, pl.String))])


def _description(facts: Facts, title: str) -> Description:
    """In the words of the data, if it describes one dataset."""
    datasets = facts.instances(VOID.Dataset, DCAT.Dataset)

    def said(predicate: str) -> str | None:
        return (
            next(iter(facts.values(predicate, of=datasets)["o"]), None)
            if len(datasets) == 1
            else None
        )

    return Description(
        title=said(DCTERMS.title) or title,
        description=said(DCTERMS.description),
        licence=said(DCTERMS.license),
        base=said(VOID.uriSpace) or _usual_base(facts),
    )


def _usual_base(facts: Facts) -> str:
    """The scheme and host that most typed subjects have."""
    hosts = facts.pairs(RDF.type)["s"].str.extract(r"^<(https?://[^/]+/)").drop_nulls()
    return str(hosts.mode().min() or _NO_BASE)
