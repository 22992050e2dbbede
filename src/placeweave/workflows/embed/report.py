"""The HTML report of an embedding run."""

from collections.abc import Mapping

from placeweave.embedding.evaluation import UNSCORED_TRIPLES, Scores
from placeweave.embedding.layers import CONTEMPORARY, HISTORICAL
from placeweave.embedding.ranking import Metrics
from placeweave.provenance.drafts import Draft
from placeweave.provenance.runs import REPORT
from placeweave.reports import MUTED, Report
from placeweave.workflows.embed.outcomes import Outcome
from placeweave.workflows.embed.writeback import relation_name

Comparison = Mapping[str, Mapping[str, Mapping[str, float]]]
"""For each model, the metrics of each of its layers."""

_MEASURES = ("Triples", "MRR", "Hits@1", "Hits@3", "Hits@10")


def write_report(draft: Draft, label: str, outcome: Outcome, comparison: Comparison) -> None:
    graph, headline = outcome.model.graph, outcome.evaluation.headline
    baseline = outcome.baseline.headline.both
    report = Report(
        label,
        f"{outcome.model.recipe.model} on {len(graph.entities):,} entities and "
        f"{len(graph.triples):,} triples reaches a test MRR of {headline.both.mrr:.3f}. "
        f"Guessing the commonest answers reaches {baseline.mrr:.3f}.",
    )
    if headline.both.mrr <= baseline.mrr:
        report.warning("The model is no better than the baseline. Do not rely on its predictions.")

    report.heading("Scores")
    report.prose(
        "Each test triple is asked both ways, for its head and for its tail. Other true answers "
        "are left out of the ranking, ties share their places, and an answer that is not among the "
        "candidates ranks last. The headline leaves out the spatial layer, which is easy to guess."
    )
    rows = {
        "Heads and tails": headline.both,
        "Heads": headline.heads,
        "Tails": headline.tails,
        "Frequency baseline": baseline,
    }
    report.table(["", *_MEASURES], ([name, *_cells(metrics)] for name, metrics in rows.items()))
    report.prose(
        "Large and easy relations, such as a cell's level, weigh most in these. With each relation "
        f"counted once, the MRR is {outcome.evaluation.mean_relation_mrr:.3f}, and the baseline's "
        f"is {outcome.baseline.mean_relation_mrr:.3f}."
    )
    if comparison:
        _comparison(report, comparison, outcome.visits[HISTORICAL])
    _curves(report, outcome)
    _breakdown(report, outcome)

    report.heading("Settings")
    settings = {name: value for name, value in draft.plan.settings.items() if value is not None}
    report.facts({"run": draft.id, "input": draft.plan.release, **settings})
    report.write(draft.folder / REPORT)


def _comparison(report: Report, comparison: Comparison, weight: float) -> None:
    report.heading("Does the combined model neglect history?")
    report.prose(
        "The models rank the same test triples among the same candidates. In an epoch, weighted "
        f"M3 sees each historical triple {weight:.1f} times, and unweighted M3 once."
    )
    columns = [(HISTORICAL, "mrr"), (HISTORICAL, "hits_at_10"), (CONTEMPORARY, "mrr")]
    report.table(
        ["Model", "Historical MRR", "Historical Hits@10", "Contemporary MRR"],
        (
            [name, *(layers.get(layer, {}).get(measure) for layer, measure in columns)]
            for name, layers in comparison.items()
        ),
    )


def _curves(report: Report, outcome: Outcome) -> None:
    training = outcome.training
    report.heading("Training")
    caption = (
        f"Training took {training.curve[-1].seconds:.0f} s, and ended because {training.ending}. "
        f"The dashed line marks epoch {training.best.number}, which was kept."
    )
    curves = {"Training loss": "loss", "Validation MRR": "mrr", "Validation Hits@10": "hits_at_10"}
    numbers = [epoch.number for epoch in training.curve]
    with report.plot(caption, columns=len(curves), height=2.8) as plots:
        for axes, (title, name) in zip(plots, curves.items(), strict=True):
            axes.plot(numbers, [getattr(epoch, name) for epoch in training.curve], marker=".")
            axes.axvline(training.best.number, color=MUTED, linestyle="--", linewidth=1)
            axes.set(title=title, xlabel="Epoch")
            axes.locator_params(axis="x", integer=True)


def _breakdown(report: Report, outcome: Outcome) -> None:
    graph, evaluation, baseline = outcome.model.graph, outcome.evaluation, outcome.baseline
    header = [*_MEASURES, "Head MRR", "Tail MRR", "Baseline MRR"]

    def cells(scores: Scores, guessed: Scores) -> list[float]:
        return [*_cells(scores.both), scores.heads.mrr, scores.tails.mrr, guessed.both.mrr]

    if len(evaluation.layers) > 1:
        report.heading("By layer")
        layers = evaluation.layers.items()
        report.table(["Layer", *header], ([n, *cells(s, baseline.layers[n])] for n, s in layers))
    report.heading("By relation")
    rows = [
        [
            relation_name(graph, n) + "*" * (not graph.relations[n].scored),
            *cells(s, baseline.relations[n]),
        ]
        for n, s in sorted(evaluation.relations.items(), key=lambda item: -item[1].both.triples)
    ]
    starred = not all(relation.scored for relation in graph.relations)
    note = f"* Not in the headline, and ranked on at most {UNSCORED_TRIPLES:,} triples."
    report.table(["Relation", *header], rows, caption=note * starred)


def _cells(metrics: Metrics) -> list[float]:
    return [metrics.triples, metrics.mrr, metrics.hits_at_1, metrics.hits_at_3, metrics.hits_at_10]
