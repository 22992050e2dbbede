"""One comparison of the models: their predictions for windows that they never saw, and scores."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from safetensors.numpy import load_file, save_file

from placeweave.arrays import Floats, Integers
from placeweave.files import replacing
from placeweave.morphology.inputs import Inputs
from placeweave.morphology.models import Model
from placeweave.morphology.splits import Split
from placeweave.morphology.unknowns import known_mean, known_variance, ratio
from placeweave.progress import log
from placeweave.project.morphology import ModelName

UNTESTED = -1


@dataclass(frozen=True, eq=False)
class Trial:
    """Arrays have a row for each window and a column for each target. Scores have the columns."""

    observed: Floats
    predicted: dict[ModelName, Floats]
    """By the fold that tested each window, and NaN where none did."""
    fold: Integers
    spread: Floats
    """The standard deviation of the targets on which that fold was trained."""
    validation_error: dict[ModelName, Floats]
    training_windows: int
    """In the first fold."""

    def errors(self, model: ModelName) -> Floats:
        return self.predicted[model] - self.observed

    def r2(self, model: ModelName) -> Floats:
        """1 − Σe² / Σ(y − ȳ)², over all test windows together."""
        errors = self.errors(model)
        tested = np.where(np.isnan(errors), np.nan, self.observed)
        return 1 - ratio(known_mean(errors**2), known_variance(tested))

    def mse(self, model: ModelName) -> Floats:
        """In units of the training targets' variance. Its root is the paper's nRMSE."""
        return known_mean((self.errors(model) / self.spread) ** 2)

    def rmse(self, model: ModelName) -> Floats:
        """In the targets' own units."""
        return np.sqrt(known_mean(self.errors(model) ** 2))

    def only(self, fold: int) -> "Trial":
        """As if no other fold had been tested."""
        return replace(self, observed=np.where(self.fold[:, None] == fold, self.observed, np.nan))

    @property
    def best_models(self) -> list[ModelName]:
        """For each target, the model with the least validation error. Test scores play no part."""
        errors = np.nan_to_num(list(self.validation_error.values()), nan=np.inf)
        return [list(self.validation_error)[number] for number in errors.argmin(0)]


def weights_file(folder: Path, model: ModelName, fold: int) -> Path:
    return folder / f"{model}-{fold + 1}.safetensors"


def run_trial(
    inputs: Inputs,
    targets: Floats,
    splits: Sequence[Split],
    models: Sequence[Model],
    *,
    seed: int,
    folder: Path,
) -> Trial:
    """Fit each model on each split. Weights go into `folder`, and those found there are reused."""
    predicted = {model.name: np.full(targets.shape, np.nan) for model in models}
    validation: dict[ModelName, list[Floats]] = {name: [] for name in predicted}
    folds, spread = np.full(len(targets), UNTESTED), np.full(targets.shape, np.nan)
    for fold, split in enumerate(splits):
        log.info("  Fold %d: training on %s windows.", fold + 1, f"{len(split.train):,}")
        folds[split.test] = fold
        for model in models:
            name, path = model.name, weights_file(folder, model.name, fold)
            if not path.exists():
                with replacing(path) as draft:
                    save_file(model.fit(inputs, targets, split, seed), draft)
            weights = load_file(path)
            predicted[name][split.test] = model.predict(weights, inputs, split.test)
            spread[split.test] = weights["target_spread"]
            misses = model.predict(weights, inputs, split.validation) - targets[split.validation]
            validation[name].append(known_mean((misses / weights["target_spread"]) ** 2))
    errors = {name: known_mean(np.array(by_fold)) for name, by_fold in validation.items()}
    return Trial(targets, predicted, folds, spread, errors, len(splits[0].train))
