"""Training and scoring one model, and what came of it."""

import time
from collections.abc import Mapping
from dataclasses import asdict, dataclass, replace
from typing import Any

from placeweave.embedding.evaluation import Evaluation, evaluate
from placeweave.embedding.graph import Graph
from placeweave.embedding.layers import HISTORICAL
from placeweave.embedding.models import FAST_MODELS, Frequency
from placeweave.embedding.recipes import Recipe, recipe_for
from placeweave.embedding.trained import TrainedModel
from placeweave.embedding.training import Training, train
from placeweave.progress import log
from placeweave.project.embedding import EmbedSettings
from placeweave.provenance.drafts import Draft
from placeweave.workflows.embed.writeback import relation_name


@dataclass(frozen=True)
class Outcome:
    model: TrainedModel
    training: Training
    evaluation: Evaluation
    baseline: Evaluation
    visits: Mapping[str, float]
    seconds: float

    def summary(self) -> dict[str, Any]:
        """The scores and the course of training, as JSON values. `mrr` is the headline."""
        graph, headline = self.model.graph, self.evaluation.headline
        return {
            "model": self.model.recipe.model,
            **asdict(headline.both),
            "baseline_mrr": self.baseline.headline.both.mrr,
            "mean_relation_mrr": self.evaluation.mean_relation_mrr,
            "baseline_mean_relation_mrr": self.baseline.mean_relation_mrr,
            "validation_mrr": self.training.best.mrr,
            "heads": asdict(headline.heads),
            "tails": asdict(headline.tails),
            "layers": {name: asdict(s.both) for name, s in self.evaluation.layers.items()},
            "relations": {
                relation_name(graph, number): asdict(scores.both)
                for number, scores in self.evaluation.relations.items()
            },
            "entities": len(graph.entities),
            "epochs": len(self.training.curve),
            "best_epoch": self.training.best.number,
            "ending": self.training.ending,
            "seconds": self.seconds,
            "curve": [asdict(epoch) for epoch in self.training.curve],
        }


def recipe_of(settings: EmbedSettings, entities: int) -> Recipe:
    names = {"dimensions", "rate", "regularisation", "epochs", "patience", "seed"}
    changes = settings.model_dump(include=names)
    recipe = recipe_for(settings.model, settings.preset, entities=entities, **changes)
    if recipe.model in FAST_MODELS:
        return recipe
    from placeweave.embedding.pykeen_models import model_class

    return replace(recipe, model=model_class(recipe.model).__name__)


def fit(
    draft: Draft,
    graph: Graph,
    recipe: Recipe,
    visits: Mapping[str, float],
    *,
    device: str,
    deadline: float | None,
    name: str,
) -> Outcome:
    """Train a model and score it beside the baseline, by a deadline on the monotonic clock."""
    start = time.monotonic()
    baseline = evaluate(Frequency(graph), graph)
    training = train(
        graph,
        recipe,
        visits=visits,
        seconds=None if deadline is None else deadline - time.monotonic(),
        checkpoint=draft.scratch / f"history-{visits.get(HISTORICAL, 1)}.safetensors",
        device=device,
        description=f"Training {name}",
    )
    model = TrainedModel(graph, recipe, training.weights)
    evaluation = evaluate(model.scorer, graph)
    log.info(
        "%s: test MRR %.3f after epoch %d of %d; %s.",
        name,
        evaluation.headline.both.mrr,
        training.best.number,
        len(training.curve),
        training.ending,
    )
    return Outcome(model, training, evaluation, baseline, visits, time.monotonic() - start)
