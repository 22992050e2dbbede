"""The paper's four models. A fitted model is a dictionary of arrays, ready for safetensors."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any, Protocol

import numpy as np
import torch
import xgboost
from numpy.typing import NDArray
from sklearn.linear_model import Ridge as RidgeRegression
from sklearn.model_selection import ParameterSampler

from placeweave.arrays import Floats, Integers
from placeweave.morphology import networks, training
from placeweave.morphology.inputs import Inputs
from placeweave.morphology.splits import Split
from placeweave.morphology.unknowns import known_mean, known_variance
from placeweave.project.morphology import ModelName, TrainingSettings

Weights = dict[str, NDArray[Any]]

LEAST_TRAINING_VALUES = 10
METRIC_LIMIT = 4
"""Metrics have long tails, so they are cut off at this many standard deviations."""
RIDGE_ALPHAS = np.logspace(-2, 6, 9)
XGBOOST_SEARCH = {
    "max_depth": [2, 3, 4, 6, 8],
    "learning_rate": [0.05, 0.1, 0.2],
    "min_child_weight": [1, 5, 20, 50],
    "subsample": [0.6, 0.8, 1.0],
    "colsample_bytree": [0.5, 0.75, 1.0],
    "reg_lambda": [1, 10, 100],
}
XGBOOST_ROUNDS = 400


class Learner(Protocol):
    """Takes standardised targets, with NaN for gaps, and the indexes of the rows to use."""

    def fit(self, inputs: Floats, targets: Floats, split: Split, seed: int) -> Weights: ...

    def predict(self, weights: Weights, inputs: Floats, rows: Integers) -> Floats: ...


@dataclass(frozen=True)
class Model:
    """A learner, with the scaling of inputs and targets, which sees training rows only."""

    name: ModelName
    settings: TrainingSettings

    def fit(self, inputs: Inputs, targets: Floats, split: Split, seed: int) -> Weights:
        known = ~np.isnan(targets)
        spread = np.sqrt(known_variance(targets[split.train]))
        learnable = (
            (known[split.train].sum(0) >= LEAST_TRAINING_VALUES)
            & known[split.validation].any(0)
            & (spread > 0)
        )
        scaling: Weights = {
            "target_mean": known_mean(targets[split.train]),
            "target_spread": np.where(learnable, spread, np.nan),
            "metric_mean": known_mean(inputs.metrics[split.train]),
            "metric_spread": np.sqrt(known_variance(inputs.metrics[split.train])),
        }
        standard = ((targets - scaling["target_mean"]) / scaling["target_spread"])[:, learnable]
        fitted = self._learner.fit(self._features(scaling, inputs), standard, split, seed)
        return scaling | {f"learner.{name}": array for name, array in fitted.items()}

    def predict(self, weights: Weights, inputs: Inputs, rows: Integers) -> Floats:
        """In the targets' own units, and NaN for a target that had too few values to learn."""
        fitted = {
            name.removeprefix("learner."): array
            for name, array in weights.items()
            if name.startswith("learner.")
        }
        spread = weights["target_spread"]
        standard = np.full((len(rows), len(spread)), np.nan)
        features = self._features(weights, inputs)
        standard[:, ~np.isnan(spread)] = self._learner.predict(fitted, features, rows)
        predictions: Floats = standard * spread + weights["target_mean"]
        return predictions

    @property
    def _learner(self) -> Learner:
        match self.name:
            case "ridge":
                return Ridge()
            case "xgboost":
                return BoostedTrees(self.settings.searches)
            case "mlp":
                return Network(networks.mlp, self.settings)
            case "latent-cnn":
                build = partial(networks.latent_cnn, convolutions=self.settings.convolutions)
                return Network(build, self.settings)

    def _features(self, scaling: Weights, inputs: Inputs) -> Floats:
        if self.name == "latent-cnn":
            return inputs.latents
        # A metric that varies by no more than rounding must not be blown up into a signal.
        spread = np.maximum(scaling["metric_spread"], 1e-6)
        standard: Floats = np.nan_to_num((inputs.metrics - scaling["metric_mean"]) / spread)
        return standard.clip(-METRIC_LIMIT, METRIC_LIMIT)


class Ridge:
    """One regression for each target, with the penalty that does best on validation."""

    def fit(self, inputs: Floats, targets: Floats, split: Split, seed: int) -> Weights:
        best = [
            max(
                (RidgeRegression(alpha).fit(*train) for alpha in RIDGE_ALPHAS),
                key=partial(_closeness, *validation),
            )
            for train, validation in _each_target(inputs, targets, split)
        ]
        return {
            "slopes": np.column_stack([model.coef_ for model in best]),
            "intercepts": np.array([model.intercept_ for model in best]),
        }

    def predict(self, weights: Weights, inputs: Floats, rows: Integers) -> Floats:
        predictions: Floats = inputs[rows] @ weights["slopes"] + weights["intercepts"]
        return predictions


def _closeness(inputs: Floats, target: Floats, model: RidgeRegression) -> float:
    return -float(np.mean((model.predict(inputs) - target) ** 2))


@dataclass(frozen=True)
class BoostedTrees:
    """XGBoost for each target: a random search, with early stopping on validation."""

    searches: int

    def fit(self, inputs: Floats, targets: Floats, split: Split, seed: int) -> Weights:
        choices = list(ParameterSampler(XGBOOST_SEARCH, self.searches, random_state=seed))
        weights = {}
        for number, (train, validation) in enumerate(_each_target(inputs, targets, split)):
            data = xgboost.QuantileDMatrix(*train, max_bin=64)
            check = xgboost.QuantileDMatrix(*validation, max_bin=64, ref=data)
            boosters = (
                xgboost.train(
                    choice | {"seed": seed, "max_bin": 64},
                    data,
                    XGBOOST_ROUNDS,
                    evals=[(check, "validation")],
                    early_stopping_rounds=15,
                    verbose_eval=False,
                )
                for choice in choices
            )
            best = min(boosters, key=lambda booster: booster.best_score)
            weights[str(number)] = np.frombuffer(best[: best.best_iteration + 1].save_raw(), "u1")
        return weights

    def predict(self, weights: Weights, inputs: Floats, rows: Integers) -> Floats:
        saved = (bytearray(weights[str(number)]) for number in range(len(weights)))
        boosters = (xgboost.Booster(model_file=content) for content in saved)
        return np.column_stack([booster.inplace_predict(inputs[rows]) for booster in boosters])


@dataclass(frozen=True)
class Network:
    """One network for all targets, built from its numbers of input channels and of outputs."""

    build: Callable[[int, int], torch.nn.Module]
    settings: TrainingSettings

    def fit(self, inputs: Floats, targets: Floats, split: Split, seed: int) -> Weights:
        with torch.random.fork_rng():
            torch.manual_seed(seed)
            network = self.build(inputs.shape[1], targets.shape[1])
            training.train(network, inputs, targets, split, self.settings)
        state = network.state_dict()
        weights = {name: tensor.contiguous().cpu().numpy() for name, tensor in state.items()}
        return weights | {"outputs": np.array([targets.shape[1]])}

    def predict(self, weights: Weights, inputs: Floats, rows: Integers) -> Floats:
        network = self.build(inputs.shape[1], weights["outputs"].item())
        network.load_state_dict(
            {name: torch.tensor(weights[name]) for name in network.state_dict()}
        )
        return training.predict(network, inputs, rows)


def _each_target(
    inputs: Floats, targets: Floats, split: Split
) -> Iterator[list[tuple[Floats, Floats]]]:
    """For each target, the inputs and values that it has for training and for validation."""
    for target in targets.T:
        parts = (rows[~np.isnan(target[rows])] for rows in (split.train, split.validation))
        yield [(inputs[rows], target[rows]) for rows in parts]
