"""An epoch of training cases, in batches that suit matrix products.

Cases of one query stay together in small groups, so that the query is encoded and scored once for
all of them. Within a batch, queries with the same candidates form tiles, and each tile is one
matrix product against its own columns.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np

from placeweave.arrays import Floats
from placeweave.embedding.graph import TRAIN, Graph, Ids, run_starts, runs_of
from placeweave.embedding.recipes import Recipe

# A small graph gets smaller batches, or an epoch would be a handful of steps.
_FEWEST_STEPS = 24
_FEWEST_QUERIES = 32


@dataclass(frozen=True)
class Tile:
    queries: slice
    """Its share of the batch's queries."""
    columns: Ids
    """The entities that they are scored against."""
    offsets: Floats | None
    """What to add to each column's scores, where the columns are only a sample of the pool."""
    case_rows: Ids
    case_columns: Ids


@dataclass(frozen=True)
class Batch:
    anchors: Ids
    questions: Ids
    sizes: Ids
    """How many cases each query has here."""
    answers: Ids
    tiles: list[Tile]


class Batches:
    """`visits` says how often a layer's triples are seen in an epoch, on average."""

    def __init__(self, graph: Graph, recipe: Recipe, visits: Mapping[str, float]) -> None:
        self._graph, self._recipe = graph, recipe
        cases = graph.cases(graph.part(TRAIN))
        keys = cases[:, 1].astype(np.int64) * len(graph.entities) + cases[:, 0]
        order = np.argsort(keys, kind="stable")
        starts = run_starts(keys[order])
        self._anchors, self._questions = cases[order[starts], :2].T
        self._answers = cases[order, 2]
        self._starts, self._sizes = starts, np.diff(starts, append=len(cases))
        by_relation = np.array([visits.get(relation.layer, 1.0) for relation in graph.relations])
        self._visits = by_relation[self._questions // 2]
        self.cases = float(self._visits @ self._sizes)
        """How many cases an epoch has, on average."""
        groups = self._visits @ np.ceil(self._sizes / recipe.group)
        queries = int(groups * min(recipe.batch / self.cases, 1 / _FEWEST_STEPS))
        self._queries = max(queries + padding(queries), _FEWEST_QUERIES)

        pools = graph.pool_of[cases[:, 1]]
        self._shares = {}
        for number, pool in enumerate(graph.pools):
            if len(pool) > 2 * recipe.negatives and (inside := cases[pools == number]).size:
                counts = np.bincount(inside[:, 2], by_relation[inside[:, 1] // 2], pool[-1] + 1)
                self._shares[number] = (counts / counts.sum()).astype(np.float32)

    def epoch(self, random: np.random.Generator) -> Iterator[Batch]:
        queries, firsts, sizes = self._groups(random)
        # Every batch has as many queries, so a few groups are left over, others in each epoch.
        count = min(self._queries, len(queries))
        for start in range(0, len(queries) - count + 1, count):
            groups = slice(start, start + count)
            yield self._batch_of(queries[groups], firsts[groups], sizes[groups], random)

    def _groups(self, random: np.random.Generator) -> tuple[Ids, Ids, Ids]:
        """Shuffled groups: the query of each, its first place among the answers, and its size."""
        most = self._recipe.group
        counts = -(-self._sizes // most)
        queries = np.repeat(np.arange(len(counts), dtype=np.int32), counts)
        firsts = _counting(counts) * most
        sizes = np.minimum(most, self._sizes[queries] - firsts)
        # Each query's answers are cut into groups from another point in each epoch.
        firsts += random.integers(self._sizes)[queries]
        repeats = (self._visits[queries] + random.random(len(queries))).astype(np.int32)
        order = random.permutation(np.repeat(np.arange(len(queries)), repeats))
        return queries[order], firsts[order], sizes[order]

    def _batch_of(
        self, queries: Ids, firsts: Ids, sizes: Ids, random: np.random.Generator
    ) -> Batch:
        pools = self._graph.pool_of[self._questions[queries]]
        order = np.argsort(pools, kind="stable")
        queries, firsts, sizes, pools = queries[order], firsts[order], sizes[order], pools[order]
        rows = np.repeat(np.arange(len(queries)), sizes)
        places = (firsts[rows] + _counting(sizes)) % self._sizes[queries][rows]
        answers = self._answers[self._starts[queries][rows] + places]
        bounds = np.r_[0, sizes.cumsum()]

        tiles = []
        for same_pool in runs_of(pools):
            pool = int(pools[same_pool.start])
            for span in self._spans(same_pool, bounds, sampled=pool in self._shares):
                cases = slice(bounds[span.start], bounds[span.stop])
                columns, offsets = self._columns(pool, answers[cases], random)
                found = columns.searchsorted(answers[cases])
                tiles.append(Tile(span, columns, offsets, rows[cases] - span.start, found))
        return Batch(self._anchors[queries], self._questions[queries], sizes, answers, tiles)

    def _spans(self, queries: slice, bounds: Ids, *, sampled: bool) -> list[slice]:
        """A sampled tile has a column for each of its answers, so it must not have too many."""
        if not sampled:
            return [queries]
        before = bounds[queries] - bounds[queries.start]
        cases = bounds[queries.stop] - bounds[queries.start]
        pieces = -(-cases // self._recipe.negatives)
        spans = runs_of(before * pieces // cases)
        return [slice(queries.start + span.start, queries.start + span.stop) for span in spans]

    def _columns(
        self, number: int, answers: Ids, random: np.random.Generator
    ) -> tuple[Ids, Floats | None]:
        """A whole pool, or else a tile's answers and a random sample of the rest.

        Taking each column's log chance of being drawn off its score (sampled softmax, Bengio and
        Senécal 2008) keeps common answers from being punished for turning up often.
        """
        pool = self._graph.pools[number]
        if number not in self._shares:
            return pool, None
        draws = 2 * self._recipe.negatives - len(answers)
        draws = max(draws, self._recipe.negatives // 2)
        columns = np.sort(np.r_[answers, pool[random.integers(len(pool), size=draws)]])
        columns = columns[run_starts(columns)]
        expected = len(answers) * self._shares[number][columns] + np.float32(draws / len(pool))
        spare = (0, padding(len(columns)))
        offsets = np.pad(-np.log(-np.expm1(-expected)), spare, constant_values=-np.inf)
        return np.pad(columns, spare, "edge"), offsets


def padding(size: int) -> int:
    """What to add to a matrix's side so that few shapes occur: each is compiled on first use."""
    return -size % max(16, 2 ** (size.bit_length() - 4))


def _counting(lengths: Ids) -> Ids:
    """0, 1, ... up to each length in turn."""
    starts: Ids = np.repeat(lengths.cumsum() - lengths, lengths)
    return np.arange(len(starts), dtype=np.int64) - starts
