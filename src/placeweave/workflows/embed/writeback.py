"""What a run says in RDF: its scores, and predictions and neighbours for its chief entities."""

from collections.abc import Iterable, Iterator

import numpy as np
import polars as pl

from placeweave.embedding.evaluation import Evaluation
from placeweave.embedding.graph import Graph, Ids, run_starts
from placeweave.embedding.layers import HISTORICAL
from placeweave.embedding.ranking import Metrics, Ranking
from placeweave.embedding.trained import TrainedModel
from placeweave.project.embedding import EmbedSettings
from placeweave.provenance import results
from placeweave.provenance.metadata import Score
from placeweave.store.releases import Release
from placeweave.vocabulary import GEO, compact
from placeweave.workflows.embed.names import ReleaseNames

_SCHEMA = {"subject": pl.String, "value": pl.String, "score": pl.Float32, "rank": pl.Int64}
# A property is taken to have one value when its subjects have fewer than this many on average.
_SINGLE_VALUED = 1.02
_LEAST_PROBABILITY = 0.01


def relation_name(graph: Graph, number: int) -> str:
    relation = graph.relations[number]
    twins = sum(other.name == relation.name for other in graph.relations) > 1
    return compact(relation.name) + (f" ({relation.layer})" if twins else "")


def scores(graph: Graph, evaluation: Evaluation, baseline: Evaluation) -> Iterator[Score]:
    headline = evaluation.headline
    yield from _measures(headline.both, "test")
    yield from _measures(headline.heads, "test, heads")
    yield from _measures(headline.tails, "test, tails")
    yield from _measures(baseline.headline.both, "test, frequency baseline")
    for layer, scored in evaluation.layers.items():
        yield from _measures(scored.both, f"test, {layer} layer")
    for number, scored in evaluation.relations.items():
        yield Score("MRR", scored.both.mrr, f"test, {relation_name(graph, number)}")


def frames(
    run: str, model: TrainedModel, release: Release, settings: EmbedSettings
) -> Iterator[pl.DataFrame]:
    """The triple frames of the run's graph."""
    graph, top = model.graph, settings.written_answers
    iris = pl.Series(graph.entities)
    chief = _chief_entities(graph, settings.written_entities)
    yield results.vector_rows(iris)

    names = ReleaseNames(release)
    tables = [pl.DataFrame(schema=_SCHEMA)]
    for same_kind in names.kinds(graph.entities).values():
        anchors = np.intersect1d(chief, same_kind)
        tables.append(_table(iris, anchors, model.vectors.nearest(anchors, same_kind, top)))
    yield results.neighbours(run, pl.concat(tables))

    terms = names.ontology.terms
    tables = [pl.DataFrame(schema=_SCHEMA | {"property": pl.String})]
    for number, relation in enumerate(graph.relations):
        # Geometry settles where things lie, and leaves nothing to predict.
        if relation.scored and GEO.sfIntersects not in terms[relation.name].ancestors:
            anchors = _open_subjects(graph, number, chief)
            table = _table(iris, anchors, model.predict(anchors, 2 * number, top, new=True))
            tables.append(table.with_columns(property=pl.lit(relation.name)))
    yield results.predictions(run, pl.concat(tables).filter(pl.col("score") >= _LEAST_PROBABILITY))


def _measures(metrics: Metrics, scope: str) -> Iterator[Score]:
    yield Score("MRR", metrics.mrr, scope)
    yield Score("Hits@1", metrics.hits_at_1, scope)
    yield Score("Hits@3", metrics.hits_at_3, scope)
    yield Score("Hits@10", metrics.hits_at_10, scope)


def _chief_entities(graph: Graph, most: int) -> Ids:
    """Those with the most links outside the spatial layer. A historical link counts tenfold."""
    worth = np.array([r.scored * (10 if r.layer == HISTORICAL else 1) for r in graph.relations])
    links = np.bincount(graph.triples[:, [0, 2]].ravel(), worth[graph.triples[:, 1]].repeat(2))
    return np.sort(np.argsort(-links, kind="stable")[: min(most, np.count_nonzero(links))])


def _open_subjects(graph: Graph, relation: int, among: Ids) -> Ids:
    """The entities that could have a value, or one more, for the relation."""
    subjects = np.intersect1d(among, graph.candidates(2 * relation + 1))
    known = graph.known(2 * relation)
    if len(known.anchors) < _SINGLE_VALUED * len(run_starts(known.anchors)):
        return subjects.compress(known.counts(subjects) == 0)
    return subjects


def _table(iris: pl.Series, anchors: Ids, rankings: Iterable[Ranking]) -> pl.DataFrame:
    rows = [
        (iris[anchor], iris[entity], score, rank)
        for anchor, ranking in zip(anchors.tolist(), rankings, strict=True)
        for rank, (entity, score) in enumerate(ranking, 1)
    ]
    return pl.DataFrame(rows, schema=_SCHEMA, orient="row")
