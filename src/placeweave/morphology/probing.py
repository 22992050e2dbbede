"""The probing task: can the Latent-CNN read the hand-crafted metrics from the latents?"""

from dataclasses import dataclass

import numpy as np

from placeweave.morphology.inputs import Inputs
from placeweave.morphology.metrics import METRICS
from placeweave.morphology.models import Model
from placeweave.morphology.splits import Split
from placeweave.morphology.unknowns import known_mean, known_variance, ratio
from placeweave.project.morphology import MorphSettings


@dataclass(frozen=True)
class Probe:
    metric: str
    kind: str
    r2: float
    deviation: float
    """The mean absolute error, as a share of the metric's mean."""


def probe(inputs: Inputs, split: Split, settings: MorphSettings) -> list[Probe]:
    """Scores on the split's test windows. Nothing is de-averaged."""
    model = Model("latent-cnn", settings.training_under(settings.split))
    weights = model.fit(inputs, inputs.metrics, split, settings.seed)
    truth = inputs.metrics[split.test]
    errors = model.predict(weights, inputs, split.test) - truth
    r2 = 1 - ratio(known_mean(errors**2), known_variance(truth))
    deviation = ratio(known_mean(np.abs(errors)), known_mean(truth))
    return [
        Probe(metric.name, metric.kind, float(r2[column]), float(deviation[column]))
        for column, metric in enumerate(METRICS)
    ]
