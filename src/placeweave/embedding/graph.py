"""A graph as numbers, split for training, with the candidates that may answer each question.

A *question* is a relation asked one way: `2 * relation` asks for tails and `2 * relation + 1` for
heads, as in PyKEEN. A symmetric relation has only the first. A *query* is a question put to an
entity, its *anchor*. Each triple so gives two *cases*: rows of anchor, question and answer.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

Ids = NDArray[np.integer]

TRAIN, VALID, TEST = range(3)


@dataclass(frozen=True)
class Relation:
    name: str
    layer: str = "all"
    symmetric: bool = False
    scored: bool = True
    """Whether it counts in the headline scores. Grid adjacency does not."""


@dataclass(frozen=True, kw_only=True, eq=False)
class Graph:
    entities: Sequence[str]
    relations: Sequence[Relation]
    triples: Ids
    """Distinct rows of head, relation and tail. A symmetric pair stands once."""
    parts: Ids
    """TRAIN, VALID or TEST for each triple."""
    pools: Sequence[Ids]
    """Sorted sets of candidate entities."""
    pool_of: Ids
    """The pool of each question."""
    _indexes: dict[int, "Answers"] = field(default_factory=dict, init=False, repr=False)

    def part(self, part: int) -> Ids:
        return self.triples.compress(self.parts == part, axis=0)

    def candidates(self, question: int) -> Ids:
        return self.pools[int(self.pool_of[question])]

    @cached_property
    def head_questions(self) -> Ids:
        """For each relation, the question that asks for its heads."""
        return np.array([2 * i + (not r.symmetric) for i, r in enumerate(self.relations)], np.int32)

    def cases(self, triples: Ids) -> Ids:
        """The cases that ask for the tails of these triples, then those that ask for the heads."""
        head, relation, tail = triples.T
        forward = np.column_stack([head, 2 * relation, tail])
        return np.concatenate(
            [forward, np.column_stack([tail, self.head_questions[relation], head])]
        )

    def known(self, question: int) -> "Answers":
        """The true answers to a question, from all three parts."""
        if question not in self._indexes:
            cases = self.cases(self.triples[self.triples[:, 1] == question // 2])
            anchors, _, answers = cases[cases[:, 1] == question].T
            order = np.argsort(anchors)
            self._indexes[question] = Answers(anchors[order].astype(np.int64), answers[order])
        return self._indexes[question]


@dataclass(frozen=True)
class Answers:
    """The answers to one question, by anchor."""

    anchors: Ids
    """Sorted, with one for each answer."""
    answers: Ids

    def __getitem__(self, anchor: int) -> Ids:
        first, last = self.anchors.searchsorted((anchor, anchor + 1))
        return self.answers[first:last]

    def counts(self, anchors: Ids) -> Ids:
        return self.anchors.searchsorted(anchors, "right") - self.anchors.searchsorted(anchors)


def share_pools(candidates: Sequence[Ids]) -> tuple[list[Ids], Ids]:
    """The distinct sets among the candidates of each question, and which one each question has."""
    numbers: dict[bytes, int] = {}
    keys = (pool.astype(np.int32).tobytes() for pool in candidates)
    pool_of = [numbers.setdefault(key, len(numbers)) for key in keys]
    return [np.frombuffer(key, np.int32) for key in numbers], np.array(pool_of, np.int32)


def distinct(triples: Ids) -> Ids:
    """Each triple once, in order of head, relation and tail."""
    keys = np.ravel_multi_index(tuple(triples.T), triples.max(axis=0) + 1)
    order = np.argsort(keys)
    return triples.take(order[run_starts(keys[order])], axis=0)


def run_starts(values: Ids) -> Ids:
    """Where each run of equal values starts."""
    return np.flatnonzero(np.diff(values, prepend=values[:1] - 1))


def runs_of(values: Ids) -> Iterator[slice]:
    """Each run of equal values."""
    return (slice(*ends) for ends in pairwise([*run_starts(values).tolist(), len(values)]))
