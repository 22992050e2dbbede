"""Cosine similarity among a table of vectors."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from placeweave.arrays import Floats
from placeweave.embedding.graph import Ids
from placeweave.embedding.models import rows
from placeweave.embedding.ranking import Ranking, best, score_rows


@dataclass(frozen=True, eq=False)
class Vectors:
    """Candidates are always sorted and distinct."""

    table: Floats

    @cached_property
    def lengths(self) -> Floats:
        squares: Floats = np.einsum("ij,ij->i", self.table, self.table)
        return np.sqrt(squares).clip(np.finfo(np.float32).eps)

    def scores(self, anchors: Ids, question: int, candidates: Ids) -> Floats:
        """Cosines, as a scorer to which every question is the same."""
        scores: Floats = self._units(anchors) @ rows(self.table, candidates).T
        scores /= rows(self.lengths, candidates)
        return scores.clip(-1, 1, out=scores)

    def nearest(self, anchors: Ids, candidates: Ids, top: int) -> Iterator[Ranking]:
        """For each anchor, the other candidates with the largest cosine."""
        scored = score_rows(self, anchors, 0, candidates)
        for anchor, scores in zip(anchors.tolist(), scored, strict=True):
            scores[candidates == anchor] = -np.inf
            places = best(scores, top)
            yield Ranking(candidates[places], scores[places])

    def resembling(self, anchors: Ids, candidates: Ids, top: int) -> Ranking:
        """The candidates with the largest mean cosine to the anchors."""
        centre = self._units(anchors).mean(axis=0)
        means = rows(self.table, candidates) @ centre / rows(self.lengths, candidates)
        places = best(means, top)
        return Ranking(candidates[places], means[places])

    def described_by(self, members: Mapping[int, Ids]) -> "Vectors":
        """A copy in which each of some rows is the mean direction of other rows."""
        table = self.table.copy()
        for row, others in members.items():
            table[row] = self._units(others).mean(axis=0)
        return Vectors(table)

    def _units(self, ids: Ids) -> Floats:
        return np.divide(self.table[ids], self.lengths[ids, None], dtype=np.float32)
