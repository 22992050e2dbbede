"""Fits the matcher's weights on the labelled sets: `python -m benchmarks.fit_linking [--write]`.

The fit maximises the likelihood of the right answers. Each weight is drawn toward its prior and
keeps that prior's sign, so a clue that the sets seldom show stays much as it was set.
"""

import csv
import sys
import zlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize

from benchmarks.name_sets import SETS, NameSet, scores
from placeweave.authority import clues
from placeweave.authority.formats import open_file
from placeweave.authority.matching import Case, conclude, gather
from placeweave.authority.records import Query
from placeweave.authority.results import Match

FOLDS = 5

ROWS = list(csv.DictReader(clues.TABLE.read_text("utf-8").splitlines()))
COLUMN = {row["clue"]: position for position, row in enumerate(ROWS)}
PRIORS = np.array([float(row["prior"]) for row in ROWS])
SPREADS = np.array([float(row["spread"]) for row in ROWS])
"""Each weight's standard deviation around its prior. A weight with none is not fitted."""


@dataclass(frozen=True)
class Example:
    source: NameSet
    query: Query
    cases: list[Case]
    gold: str

    @property
    def fold(self) -> int:
        """One person's rows share a fold, in every form of a set."""
        return zlib.crc32((self.gold or self.query.name).encode()) % FOLDS

    def match(self, weights: clues.Weights) -> Match:
        return conclude(self.query, self.cases, weights)


def examples() -> list[Example]:
    found = []
    for source in SETS:
        queries, gold = source.labelled()
        cases = gather(queries, open_file(source.authority))
        found += [Example(source, *row) for row in zip(queries, cases, gold, strict=True)]
    return found


def fit(labelled: Sequence[Example]) -> dict[str, float]:
    used = [example for example in labelled if example.source.fitted]
    cases = [(n, case, example.gold) for n, example in enumerate(used) for case in example.cases]
    amounts = np.zeros((len(cases), len(ROWS)))
    for row, (_, (_, findings), _) in zip(amounts, cases, strict=True):
        for finding in findings:
            row[[COLUMN[clue] for clue in finding.clues]] += list(finding.clues.values())
    owner = np.array([number for number, _, _ in cases])
    right = np.array([record.id == gold for _, (record, _), gold in cases])

    def loss(weights: NDArray[np.float64]) -> tuple[float, NDArray[np.float64]]:
        log_odds = amounts @ weights
        odds = np.exp(np.minimum(log_odds, 500))
        wholes = 1 + np.bincount(owner, odds)
        pull = (weights - PRIORS) / np.where(SPREADS, SPREADS, 1) ** 2
        value = np.log(wholes).sum() - log_odds[right].sum() + pull @ (weights - PRIORS) / 2
        return value, (odds / wholes[owner] - right) @ amounts + pull

    bounds = [
        (prior, prior) if not spread else (0, None) if prior > 0 else (None, 0)
        for prior, spread in zip(PRIORS, SPREADS, strict=True)
    ]
    weights = minimize(loss, PRIORS, jac=True, method="L-BFGS-B", bounds=bounds).x
    return dict(zip(COLUMN, weights.round(2).tolist(), strict=True))


def held_out(labelled: Sequence[Example]) -> Iterator[tuple[str, str, dict[str, float]]]:
    """Each set's scores with weights that were fitted without the rows that they judge."""
    by_fold = [fit([e for e in labelled if e.fold != fold]) for fold in range(FOLDS)]
    for source in SETS:
        own = [example for example in labelled if example.source is source]
        gold = [example.gold for example in own]
        others = fit([e for e in labelled if e.source.folder != source.folder])
        yield source.title, "cross-validated", scores([e.match(by_fold[e.fold]) for e in own], gold)
        yield source.title, "left out", scores([e.match(others) for e in own], gold)


def write(weights: clues.Weights) -> None:
    with open(str(clues.TABLE), "w", encoding="utf-8", newline="") as file:  # noqa: PTH123
        table = csv.DictWriter(file, list(ROWS[0]), lineterminator="\n")
        table.writeheader()
        table.writerows(row | {"weight": weights[row["clue"]]} for row in ROWS)


if __name__ == "__main__":
    pooled = examples()
    for title, how, shares in held_out(pooled):
        print(f"{title:26} {how:16}", *(f"{name} {share:5.1f}" for name, share in shares.items()))
    if "--write" in sys.argv:
        write(fit(pooled))
