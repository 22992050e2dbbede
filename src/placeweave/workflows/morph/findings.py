"""Everything that a study found, from which its report, table and triples are written."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl

from placeweave.arrays import Floats, Integers
from placeweave.morphology import metrics
from placeweave.morphology.inputs import Inputs
from placeweave.morphology.study import Study
from placeweave.morphology.trials import UNTESTED
from placeweave.project.morphology import ModelName
from placeweave.provenance.metadata import Score
from placeweave.workflows.morph.encoding import window_table
from placeweave.workflows.morph.form_types import FormType
from placeweave.workflows.morph.setup import Setup


@dataclass(frozen=True)
class Outcome:
    """How well one model predicts one indicator, on test windows."""

    name: str
    label: str
    model: ModelName
    r2: float | None
    rmse: float | None


@dataclass(frozen=True, eq=False)
class Findings:
    setup: Setup
    inputs: Inputs
    signatures: Floats
    study: Study
    form_types: list[FormType]

    @cached_property
    def outcomes(self) -> list[Outcome]:
        """For each indicator but the noise target, by the model that did best on validation."""
        best = self.study.main.best_models[:-1]
        return [self.outcomes_by(model)[column] for column, model in enumerate(best)]

    def outcomes_by(self, model: ModelName) -> list[Outcome]:
        r2, rmse = self.study.main.r2(model), self.study.main.rmse(model)
        return [
            Outcome(indicator.name, indicator.label, model, number(r2[i]), number(rmse[i]))
            for i, indicator in enumerate(self.study.indicators[:-1])
        ]

    @cached_property
    def observed(self) -> Floats:
        """Each window's deviation in each indicator, and NaN where the study left it out."""
        return self._for_all_windows(self.study.main.observed[:, :-1])

    @cached_property
    def predicted(self) -> Floats:
        """The same as each indicator's model predicted it, having been trained on other folds.

        Where nothing was observed, nothing says how good a prediction is, so there is none.
        """
        by_model = self.study.main.predicted
        columns = [by_model[outcome.model][:, i] for i, outcome in enumerate(self.outcomes)]
        predicted = self._for_all_windows(np.column_stack(columns))
        return np.where(np.isnan(self.observed), np.nan, predicted)

    @cached_property
    def type_of_window(self) -> Integers:
        numbers = np.empty(len(self.signatures), int)
        for form_type in self.form_types:
            numbers[form_type.members] = form_type.number
        return numbers

    @property
    def fold_of_window(self) -> Floats:
        """Counted from 1, and NaN for a window that no fold tested."""
        fold = self.study.main.fold[:, None]
        return self._for_all_windows(np.where(fold == UNTESTED, np.nan, fold + 1))[:, 0]

    def table(self) -> pl.DataFrame:
        """A row for each window."""
        columns = dict(zip(metrics.NAMES, self.inputs.metrics.T, strict=True))
        for i, indicator in enumerate(self.study.indicators[:-1]):
            columns[f"{indicator.name} value"] = indicator.values
            columns[f"{indicator.name} deviation"] = self.observed[:, i]
            columns[f"{indicator.name} predicted deviation"] = self.predicted[:, i]
        return window_table(self.study.design.windows, self.setup.city.projection).with_columns(
            pl.Series("form_type", self.type_of_window),
            pl.Series("fold", self.fold_of_window, nan_to_null=True).cast(int),
            *(pl.Series(n, v, nan_to_null=True).round_sig_figs(6) for n, v in columns.items()),
        )

    def scores(self) -> Iterator[Score]:
        for split, trial in self.study.by_split.items():
            for model in trial.predicted:
                for measure, values in (("R²", trial.r2(model)), ("MSE", trial.mse(model))):
                    for indicator, value in zip(self.study.indicators, values, strict=True):
                        scope = f"test, {split} split, {indicator.name}, {model}"
                        yield Score(measure, float(value), scope)

    def _for_all_windows(self, table: Floats) -> Floats:
        design = self.study.design
        full = np.full((len(design.windows), table.shape[1]), np.nan)
        full[design.chosen] = table
        return full


def number(value: float) -> float | None:
    """To six significant figures, and None for NaN, which JSON lacks."""
    return float(f"{value:.6g}") if np.isfinite(value) else None
