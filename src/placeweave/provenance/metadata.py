"""A run's settings, scores, software, input and files, in PROV-O, ML-Schema and DCAT."""

import json
import math
import platform
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from importlib.metadata import version
from typing import Any
from urllib.parse import quote

import polars as pl
import pyoxigraph as ox

from placeweave import __version__, triples
from placeweave.files import sha256
from placeweave.provenance.runs import Run
from placeweave.vocabulary import DCAT, DCTERMS, MLS, PROV, PW, RDF, RDFS, SCHEMA, SPDX, XSD

_Value = str | ox.Literal
"""A string is an IRI."""
_Statement = tuple[str, str, _Value]


@dataclass(frozen=True)
class Score:
    """One measured value, such as `Score("MRR", 0.41, "test, historical layer")`."""

    measure: str
    value: float
    scope: str = "test"


def describe(
    run: Run,
    *,
    base: str,
    algorithm: str,
    scores: Iterable[Score],
    vectors: Sequence[str],
    packages: Sequence[str],
    sources: Iterable[str],
) -> pl.DataFrame:
    """The triple frame of a run's metadata."""
    statements = {
        *_activity(run, base, algorithm),
        *_input(run, sources),
        *_settings(run),
        *_scores(run, base, scores),
        *_software(run, base, packages),
        *(statement for name in run.published for statement in _file(run, name, name in vectors)),
    }
    rows = sorted(
        (triples.term(s), triples.term(p), triples.term(o) if isinstance(o, str) else str(o))
        for s, p, o in statements
    )
    return pl.DataFrame(rows, schema=triples.SCHEMA, orient="row")


def file_iri(run_iri: str, name: str) -> str:
    return f"{run_iri}/file/{quote(name)}"


def _activity(run: Run, base: str, algorithm: str) -> Iterator[_Statement]:
    yield from _node(run.iri, run.label, PW.Run, PROV.Activity, MLS.Run)
    yield run.iri, DCTERMS.identifier, ox.Literal(run.id)
    yield run.iri, PW.stage, ox.Literal(run.stage)
    yield run.iri, PROV.startedAtTime, _typed(run.started, XSD.dateTime)
    yield run.iri, PROV.endedAtTime, _typed(run.finished, XSD.dateTime)
    yield run.iri, MLS.realizes, (node := f"{base}algorithm/{_segment(algorithm)}")
    yield from _node(node, algorithm, MLS.Algorithm)


def _input(run: Run, sources: Iterable[str]) -> Iterator[_Statement]:
    yield run.iri, PROV.used, (node := f"{run.iri}/input")
    yield run.iri, MLS.hasInput, node
    yield from _node(node, f"Facts of release {run.release}", MLS.Dataset, PROV.Entity)
    yield node, PW.releaseId, ox.Literal(run.release)
    yield node, PW.factsHash, ox.Literal(run.facts_hash)
    for source in sources:
        yield node, PROV.wasDerivedFrom, source


def _settings(run: Run) -> Iterator[_Statement]:
    for name, value in _flattened(run.settings):
        yield run.iri, MLS.hasInput, (node := f"{run.iri}/setting/{_segment(name)}")
        yield from _node(node, name, MLS.HyperParameterSetting)
        yield node, MLS.specifiedBy, (parameter := f"{run.iri}/parameter/{_segment(name)}")
        yield from _node(parameter, name, MLS.HyperParameter)
        plain = isinstance(value, str | int | float)
        yield node, MLS.hasValue, ox.Literal(value if plain else json.dumps(value))


def _flattened(settings: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for name, value in settings.items():
        if isinstance(value, Mapping):
            yield from _flattened(value, f"{prefix}{name}.")
        elif value is not None:
            yield prefix + name, value


def _scores(run: Run, base: str, scores: Iterable[Score]) -> Iterator[_Statement]:
    measured = (score for score in scores if math.isfinite(score.value))
    for number, score in enumerate(measured, 1):
        yield run.iri, MLS.hasOutput, (node := f"{run.iri}/score/{number}")
        yield from _node(node, f"{score.measure} ({score.scope})", MLS.ModelEvaluation)
        yield node, MLS.hasValue, ox.Literal(float(score.value))
        yield node, PW.scope, ox.Literal(score.scope)
        yield node, MLS.specifiedBy, (measure := f"{base}measure/{_segment(score.measure)}")
        yield from _node(measure, score.measure, MLS.EvaluationMeasure)


def _software(run: Run, base: str, packages: Sequence[str]) -> Iterator[_Statement]:
    versions = {"placeweave": __version__, "Python": platform.python_version()}
    for name, number in (versions | {name: version(name) for name in packages}).items():
        node = f"{base}software/{_segment(name)}/{_segment(number)}"
        yield run.iri, PROV.wasAssociatedWith, node
        yield from _node(node, name, PROV.SoftwareAgent, MLS.Software)
        yield node, SCHEMA.softwareVersion, ox.Literal(number)


def _file(run: Run, name: str, holds_vectors: bool) -> Iterator[_Statement]:
    path, node = run.folder / name, file_iri(run.iri, name)
    yield from _node(node, name, DCAT.Distribution, PROV.Entity)
    yield node, PROV.wasGeneratedBy, run.iri
    yield node, DCAT.byteSize, _typed(str(path.stat().st_size), XSD.nonNegativeInteger)
    yield node, SPDX.checksum, (checksum := f"{node}/checksum")
    yield checksum, RDF.type, SPDX.Checksum
    yield checksum, SPDX.algorithm, SPDX.checksumAlgorithm_sha256
    yield checksum, SPDX.checksumValue, _typed(sha256(path), XSD.hexBinary)
    if holds_vectors:
        yield run.iri, PW.vectorFile, node


def _node(iri: str, label: str, *classes: str) -> Iterator[_Statement]:
    yield iri, RDFS.label, ox.Literal(label)
    for name in classes:
        yield iri, RDF.type, name


def _typed(text: str, datatype: str) -> ox.Literal:
    return ox.Literal(text, datatype=ox.NamedNode(datatype))


def _segment(text: str) -> str:
    return quote(text, safe="")
