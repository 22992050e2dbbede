"""What model runs say about an entity, and what a run says about itself."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass, replace

import pyoxigraph as ox

from placeweave.provenance.metadata import file_iri
from placeweave.provenance.runs import REPORT
from placeweave.store.engine import IRI
from placeweave.store.manifest import RunEntry
from placeweave.store.results import native
from placeweave.vocabulary import MLS, PROV, PW, RDF
from placeweave.web.pages.catalogue import Catalogue, Link
from placeweave.web.pages.description import Properties, Subjects, by_subject
from placeweave.web.pages.values import Row, Table, Value, Values

_UNSAID = (PW.subject, PROV.wasGeneratedBy, RDF.type)
_MOST_RECORDS = 50
_MOST_ON_MAP = 5000
_FEW = 4
_RANKED = {PW.property, PW.value, PW.score, PW.rank}


@dataclass(frozen=True)
class Findings:
    """A run's result nodes of one class: as rows where that is shorter, else as a table."""

    kind: Link
    total: int
    table: Table | None
    rows: list[Row]


@dataclass(frozen=True)
class RunResults:
    run: Link
    stale: bool
    findings: list[Findings]
    own: list[Row]
    """Triples of the entity itself in the run's graph, other than its measurements."""
    measurements: list[Row]
    features: str | None
    """The places that the results name, as GeoJSON."""
    unmapped: int


@dataclass(frozen=True)
class RunRecord:
    stale: bool
    report: Link | None
    scores: list[tuple[str, Value]]
    settings: list[tuple[str, Value]]


def results_about(catalogue: Catalogue, iri: str) -> list[RunResults]:
    """For each run that has any, newest first."""
    if not catalogue.runs:
        return []
    entity = IRI(iri)
    graphs = defaultdict(list)
    for row in catalogue.ask("results", entity=entity).terms():
        triple = ox.Triple(row["node"] or entity, row["property"], row["value"])
        graphs[row["run"].value].append(triple)
    runs = (run for run in catalogue.runs.values() if run.iri in graphs)
    found = (_run_results(catalogue, iri, run, by_subject(graphs[run.iri])) for run in runs)
    return [results for results in found if results.findings or results.own or results.measurements]


def _run_results(catalogue: Catalogue, iri: str, run: RunEntry, nodes: Subjects) -> RunResults:
    values, places = Values(catalogue, rounded=True), _places(catalogue, iri, nodes)
    rows = values.rows(nodes.pop(IRI(iri), {}), omit=[PROV.wasGeneratedBy, PW.vectorRow])
    numbers = [row for row in rows if row.values[0].numeric]
    measurements = numbers if len(numbers) > _FEW else []
    kinds: dict[str, dict[str, Properties]] = defaultdict(dict)
    for node, record in sorted(nodes.items(), key=lambda item: _by_rank(item[1])):
        types = catalogue.ontology.most_specific(map(native, record[RDF.type]))
        kinds[min(types, default=PW.Result)][node.value] = record
    return RunResults(
        run=catalogue.name(run.iri),
        stale=run.stale,
        findings=[_findings(values, kind, kinds[kind]) for kind in sorted(kinds, reverse=True)],
        own=[row for row in rows if row not in measurements],
        measurements=measurements,
        features=_features(catalogue, iri, places[:_MOST_ON_MAP]),
        unmapped=len(places[_MOST_ON_MAP:]),
    )


def _places(catalogue: Catalogue, iri: str, nodes: Subjects) -> list[str]:
    """The entities most like this one or, for a form type, its cells."""
    if IRI(PW.FormType) in nodes[IRI(iri)][RDF.type]:
        return [row["member"] for row in catalogue.ask("form-type-members", entity=IRI(iri)).rows()]
    neighbours = (record for record in nodes.values() if IRI(PW.Neighbour) in record[RDF.type])
    return [native(value) for record in neighbours for value in record[PW.value]]


def _features(catalogue: Catalogue, iri: str, places: list[str]) -> str | None:
    if catalogue.places.among(catalogue.entities.find(places)["node"]).is_empty():
        return None
    marks = {place: {"role": "model"} for place in places}
    return catalogue.features(marks | {iri: {"role": "focus"}})


def _by_rank(record: Properties) -> tuple[str, float]:
    ranks = [rank for rank in map(native, record[PW.rank]) if isinstance(rank, int)]
    return str(record[PW.property]), min(ranks, default=0)


def _findings(values: Values, kind: str, records: dict[str, Properties]) -> Findings:
    name = values.catalogue.term(kind)
    if all(map(_is_ranked_link, records.values())):
        return Findings(name, len(records), None, _ranked(values, records.values()))
    if len(records) == 1:
        (record,) = records.values()
        return Findings(name, 1, None, values.rows(record, _UNSAID))
    first = dict(list(records.items())[:_MOST_RECORDS])
    return Findings(name, len(records), values.table(first, _UNSAID), [])


def _is_ranked_link(record: Properties) -> bool:
    said = {name for name, nodes in record.items() if nodes and name not in _UNSAID}
    return said <= _RANKED and any(isinstance(node, IRI) for node in record[PW.value])


def _ranked(values: Values, records: Collection[Properties]) -> list[Row]:
    """One row for each predicted property, with its values best first, each beside its score."""
    values.look_up(records)
    rows: dict[str, list[Value]] = defaultdict(list)
    for record in records:
        name = next(map(native, record[PW.property]), PW.Neighbour)
        score = " ".join(values.of(node).text for node in record[PW.score])
        rows[name] += [replace(values.of(node), note=score) for node in record[PW.value]]
    terms = {name: values.catalogue.term(name) for name in rows}
    if PW.Neighbour in terms:
        terms[PW.Neighbour] = replace(terms[PW.Neighbour], label="Most alike")
    return [Row(terms[name], ranked) for name, ranked in rows.items()]


def run_record(catalogue: Catalogue, iri: str) -> RunRecord | None:
    if not (run := catalogue.runs.get(iri)):
        return None
    lists = defaultdict(list)
    for row in catalogue.ask("run", run=IRI(iri)).terms():
        role = row["role"].value
        value = Values(catalogue, rounded=role == MLS.hasOutput).of(row["value"])
        lists[role].append((row["name"].value, value))
    report = file_iri(iri, REPORT)
    link = catalogue.name(report) if catalogue.run_file(report) else None
    return RunRecord(run.stale, link, lists[MLS.hasOutput], lists[MLS.hasInput])
