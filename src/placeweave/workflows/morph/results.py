"""A study's findings as triples in its run's graph, tied to the release's regions."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl
import shapely
from scipy.spatial import KDTree

from placeweave import triples
from placeweave.arrays import Geometries, Integers
from placeweave.morphology import forms, metrics
from placeweave.progress import log
from placeweave.provenance import results
from placeweave.provenance.metadata import file_iri
from placeweave.provenance.results import constant, described
from placeweave.store.facts import Facts, shapes
from placeweave.store.releases import Release
from placeweave.vocabulary import FOAF, PROV, PW, RDF, RDFS, SKOS, SOSA
from placeweave.workflows.morph.findings import Findings
from placeweave.workflows.morph.setup import Setup

NEIGHBOURS = 5


@dataclass(frozen=True, eq=False)
class Regions:
    """Each region takes the results of the window centred nearest to it, if that covers it."""

    iris: pl.Series
    """Those nearest to their window's centre come first."""
    windows: Integers

    @classmethod
    def of(cls, release: Release, setup: Setup) -> "Regions":
        iris, middles = _middles(release)
        points = shapely.get_coordinates(setup.city.projection.to_metres(middles))
        windows = setup.selection.windows
        distances, nearest = KDTree(windows.centres).query(points)
        covered = np.abs(windows.centres[nearest] - points).max(1) <= windows.size / 2
        if not covered.any():
            log.warning("No region of the release lies in a window, so none gets results.")
        order = np.argsort(distances, kind="stable")
        return cls(iris[order[covered[order]]], nearest[order[covered[order]]])

    @cached_property
    def distinct(self) -> "Regions":
        """One region for each window that any has, in the order of the run's file of latents."""
        windows, first = np.unique(self.windows, return_index=True)
        return Regions(self.iris[first], windows)

    @property
    def rows(self) -> Integers:
        """Where each region's window stands in `distinct`."""
        return np.searchsorted(self.distinct.windows, self.windows)


def _middles(release: Release) -> tuple[pl.Series, Geometries]:
    """The release's cells or, if it has no grid, its other regions, and a point inside each."""
    facts = Facts(release.triples())
    cells = facts.instances(PW.Cell)
    outlines = facts.outlines(cells if len(cells) else facts.instances(PW.Region))
    found = outlines.with_columns(s=triples.value(pl.col("s"))).unique("s", keep="first").sort("s")
    return found["s"], shapely.point_on_surface(shapes(found))


def metric_property(name: str) -> str:
    """`pw:coverageRatio` for `coverage_ratio`."""
    first, *rest = name.split("_")
    return PW[first + "".join(word.title() for word in rest)]


def result_triples(run: str, findings: Findings, regions: Regions) -> Iterator[pl.DataFrame]:
    yield from _form_types(run, findings)
    yield _indicators(run, findings)
    if len(regions.windows):
        yield _region_forms(run, findings, regions)
        yield _neighbours(run, findings, regions)
        yield _predictions(run, findings, regions)


def _form_types(run: str, findings: Findings) -> Iterator[pl.DataFrame]:
    scheme = f"{run}/form-type"
    title = f"Form types, from the latents of {findings.setup.encoder.label}"
    yield described(
        pl.DataFrame({"iri": [scheme]}),
        (RDF.type, constant(SKOS.ConceptScheme)),
        (SKOS.prefLabel, triples.literal(pl.lit(title), language="en")),
        (PROV.wasGeneratedBy, constant(run)),
    )
    for form_type in findings.form_types:
        labels = [triples.literal(pl.lit(t), language=tag) for tag, t in form_type.labels.items()]
        yield described(
            pl.DataFrame([{"iri": f"{scheme}/{form_type.number}", **form_type.profile}]),
            (RDF.type, constant(PW.FormType)),
            (RDF.type, constant(SKOS.Concept)),
            (SKOS.inScheme, constant(scheme)),
            (SKOS.notation, triples.literal(pl.lit(form_type.number))),
            (PROV.wasGeneratedBy, constant(run)),
            *((SKOS.prefLabel, label) for label in labels),
            *((FOAF.depiction, constant(file_iri(run, name))) for name in form_type.picture_files),
            *_metrics(),
        )


def _indicators(run: str, findings: Findings) -> pl.DataFrame:
    scale = findings.setup.settings.scale
    label = pl.col("label") + f", as a deviation from the mean of {scale / 1000:g} km around"
    table = pl.DataFrame(findings.outcomes).with_columns(iri=f"{run}/indicator/" + pl.col("name"))
    return described(
        table,
        (RDF.type, constant(PW.RelativeIndicator)),
        (RDF.type, constant(SOSA.ObservableProperty)),
        (RDFS.label, triples.literal(label)),
        (PW.contextScale, results.double(pl.lit(scale))),
        (PW.predictedBy, triples.literal(pl.col("model"))),
        (PW.validationError, results.double(pl.col("rmse"))),
        (PROV.wasGeneratedBy, constant(run)),
    )


def _region_forms(run: str, findings: Findings, regions: Regions) -> pl.DataFrame:
    table = pl.DataFrame(findings.inputs.metrics[regions.windows], metrics.NAMES, orient="row")
    types = findings.type_of_window[regions.windows]
    return described(
        table.with_columns(iri=regions.iris, type=types, row=regions.rows),
        (PW.formType, triples.iri(f"{run}/form-type/" + pl.col("type").cast(pl.String))),
        (PW.vectorRow, results.integer(pl.col("row"))),
        *_metrics(),
    )


def _neighbours(run: str, findings: Findings, regions: Regions) -> pl.DataFrame:
    distinct = regions.distinct
    windows = findings.study.design.windows[distinct.windows]
    signatures = findings.signatures[distinct.windows]
    rows, others, scores = forms.most_similar(signatures, windows, NEIGHBOURS)
    pairs = pl.DataFrame({"row": rows, "value": distinct.iris[others], "score": scores})
    ranked = pairs.with_columns(rank=pl.int_range(1, pl.len() + 1).over("row"))
    subjects = pl.DataFrame({"subject": regions.iris, "row": regions.rows})
    return results.neighbours(run, subjects.join(ranked, "row").sort("subject", "rank"))


def _predictions(run: str, findings: Findings, regions: Regions) -> pl.DataFrame:
    table = pl.concat(
        pl.DataFrame(
            {
                "subject": regions.iris,
                "property": f"{run}/indicator/{outcome.name}",
                "value": findings.predicted[regions.windows, column],
                "observed": findings.observed[regions.windows, column],
            }
        )
        for column, outcome in enumerate(findings.outcomes)
    )
    properties = {
        PW.subject: triples.iri(pl.col("subject")),
        PW.property: triples.iri(pl.col("property")),
        PW.value: results.double(pl.col("value")),
        PW.observedValue: results.double(pl.col("observed")),
    }
    known = table.filter(pl.col("value").is_finite())
    return results.nodes(
        run, PW.Prediction, known, under=f"{run}/prediction", properties=properties
    )


def _metrics() -> Iterator[tuple[str, pl.Expr]]:
    return ((metric_property(name), results.double(pl.col(name))) for name in metrics.NAMES)
