"""`embed train`: from a release, or a folder of triples, to finished runs."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

import polars as pl

from placeweave import files, triples
from placeweave.embedding import layers
from placeweave.embedding.folders import FILES, read_folder
from placeweave.embedding.graph import TEST, VALID, Graph
from placeweave.embedding.layers import COMBINED, CONTEMPORARY, HISTORICAL, MODELS
from placeweave.embedding.trained import NAMES, TRIPLES, VECTORS
from placeweave.errors import InputError, suggestion
from placeweave.progress import log
from placeweave.project import Project
from placeweave.project.embedding import EmbedSettings
from placeweave.provenance.drafts import Draft, Plan, drafting
from placeweave.provenance.metadata import Score
from placeweave.provenance.runs import REPORT, Run, stored_runs
from placeweave.store.entities import having
from placeweave.store.releases import Release
from placeweave.vocabulary import PROV, PW
from placeweave.workflows.embed import writeback
from placeweave.workflows.embed.budget import Budget
from placeweave.workflows.embed.embeddings import STAGE
from placeweave.workflows.embed.graphs import read_graph
from placeweave.workflows.embed.outcomes import Outcome, fit, recipe_of
from placeweave.workflows.embed.report import Comparison, write_report

# The IRIs of a run on a folder of triples name nothing on the web.
_LOCAL_BASE = "urn:placeweave:"


def train(folder: Path, *, layer: str | None = None, **changes: Any) -> list[Run]:
    """Train the contemporary, historical and combined models, or one of them, and publish them.

    `changes` take the place of settings in the project's `[embed]` table. The project is built
    first, so the models learn from its files as they are now. Each run's `summary` has its scores.
    """
    from placeweave.workflows.build import refresh

    project = Project.open(folder)
    settings = project.settings.embed.changed(**changes)
    runs = train_release(refresh(folder), project.runs, settings, layer=layer)
    refresh(folder)
    return runs


def train_release(
    release: Release, runs: Path, settings: EmbedSettings, *, layer: str | None = None
) -> list[Run]:
    """Train on a release, and leave the finished runs in a folder for a build to publish."""
    if layer is not None and layer not in MODELS:
        raise InputError(f'There is no layer "{layer}". {suggestion(layer, MODELS)}')
    budget = Budget(settings.max_seconds)
    morph, form_types = _form_types(runs) if settings.form_types else (None, None)
    whole = read_graph(release, shares=settings.split, seed=settings.seed, form_types=form_types)
    recipe = recipe_of(settings, len(whole.entities))
    recorded = settings.model_dump(mode="json", exclude={"device"}) | recipe.in_effect()
    names = [layer] if layer else _trainable(whole)
    control = settings.control and len(names) == len(MODELS)
    size = layers.sizes(whole)
    size[COMBINED] = size[HISTORICAL] + size[CONTEMPORARY]
    budget.work = sum(size[name] for name in names) + control * size[COMBINED]

    finished: dict[str, Run] = {}
    for name in names:
        graph = layers.subgraph(whole, layers.layers_of(name))
        plan = Plan(
            stage=STAGE,
            base=release.manifest.base,
            release=release.id,
            facts_hash=release.manifest.facts_hash,
            seed=settings.seed,
            settings=recorded | {"layer": name, "form_types": morph and morph.iri},
        )
        deadline = budget.share(size[name])
        if name != names[-1] and (done := _finished_before(plan, runs)):
            log.info("%s is trained already, in run %s.", MODELS[name], done.id)
            finished[name] = done
            continue
        with drafting(runs, plan) as draft:
            label = f"{MODELS[name]}, the {name} model"
            visits = layers.visits(graph, settings.history_weight)
            outcome = fit(
                draft, graph, recipe, visits, device=settings.device, deadline=deadline, name=label
            )
            comparison: Comparison = {}
            if name == COMBINED and control:
                comparison = _compared(
                    draft, outcome, finished, settings.device, budget.share(size[name])
                )
            finished[name] = _finish(
                draft,
                outcome,
                label,
                comparison=comparison,
                results=writeback.frames(draft.iri, outcome.model, release, settings),
                sources=[*_sources(release, graph), *([morph.iri] if morph else [])],
            )
    return list(finished.values())


def train_triples(folder: Path, runs: Path | None = None, **changes: Any) -> Run:
    """Train one model on a folder's `train.txt`, `valid.txt` and `test.txt`. Needs no project.

    The run goes into the folder `runs`, or else into the user's cache.
    """
    settings = EmbedSettings().changed(**changes)
    deadline = Budget(settings.max_seconds).share(1)
    graph = read_folder(folder)
    recipe = recipe_of(settings, len(graph.entities))

    plan = Plan(
        stage=STAGE,
        base=_LOCAL_BASE,
        release=folder.resolve().name,
        facts_hash=files.digest([files.sha256(folder / name) for name in FILES]),
        seed=settings.seed,
        settings=recipe.in_effect() | {"max_seconds": settings.max_seconds},
    )
    with drafting(runs or files.cache_folder("runs"), plan) as draft:
        label = f"{recipe.model} on {plan.release}"
        outcome = fit(
            draft, graph, recipe, {}, device=settings.device, deadline=deadline, name=label
        )
        return _finish(draft, outcome, label, comparison={})


def _trainable(graph: Graph) -> list[str]:
    held_out = layers.sizes(graph, VALID) & layers.sizes(graph, TEST)
    for name in (CONTEMPORARY, HISTORICAL):
        if not held_out[name]:
            log.info("%s is left out: the %s layer has too few facts.", MODELS[name], name)
    return [name for name in MODELS if name == COMBINED or held_out[name]]


def _finished_before(plan: Plan, runs: Path) -> Run | None:
    """The newest run of the plan's layer, if it had the same plan, as after an interruption."""
    layer = plan.settings["layer"]
    earlier = [run for run in stored_runs(runs, STAGE) if run.settings.get("layer") == layer]
    alike = (
        earlier
        and earlier[-1].facts_hash == plan.facts_hash
        and earlier[-1].settings == plan.settings
    )
    return earlier[-1] if alike else None


def _compared(
    draft: Draft,
    weighted: Outcome,
    others: Mapping[str, Run],
    device: str,
    deadline: float | None,
) -> Comparison:
    """Train M3 again with no weight on history, and set both beside M2 and M1."""
    graph, plain = weighted.model.graph, weighted
    if (visits := layers.visits(graph, history_weight=1)) != weighted.visits:
        plain = fit(
            draft,
            graph,
            weighted.model.recipe,
            visits,
            device=device,
            deadline=deadline,
            name="M3, unweighted",
        )
    return {
        "M2": others[HISTORICAL].summary["layers"],
        "M3, weighted": weighted.summary()["layers"],
        "M3, unweighted": plain.summary()["layers"],
        "M1": others[CONTEMPORARY].summary["layers"],
    }


def _finish(
    draft: Draft,
    outcome: Outcome,
    label: str,
    *,
    comparison: Comparison,
    results: Iterable[pl.DataFrame] = (),
    sources: Sequence[str] = (),
) -> Run:
    model = outcome.model
    model.save(draft.folder)
    write_report(draft, label, outcome, comparison)
    compared = [
        Score("MRR", scores["mrr"], f"test, {layer} layer, under {name}")
        for name, by_layer in comparison.items()
        for layer, scores in by_layer.items()
        if layer != layers.SPATIAL
    ]
    return draft.finish(
        label=label,
        algorithm=model.recipe.model,
        scores=[*writeback.scores(model.graph, outcome.evaluation, outcome.baseline), *compared],
        results=results,
        published=[REPORT, TRIPLES, NAMES],
        vectors=[VECTORS],
        packages=["numpy", "torch", "pykeen"],
        sources=sources,
        summary=outcome.summary() | {"visits": dict(outcome.visits), "comparison": comparison},
    )


def _form_types(runs: Path) -> tuple[Run, pl.DataFrame]:
    for run in reversed(stored_runs(runs, "morph")):
        links = triples.read(run.results_file).filter(pl.col("p") == triples.term(PW.formType))
        if not links.is_empty():
            return run, links
    raise InputError("No run has form types yet. Run: placeweave morph evaluate")


def _sources(release: Release, graph: Graph) -> list[str]:
    """The sources and derivations behind the graph's entities and relations."""
    facts = release.triples()
    entities = pl.LazyFrame({"s": graph.entities}).select(s=triples.iri(pl.col("s")))
    relations = [triples.term(relation.name) for relation in graph.relations]
    found = pl.concat(
        [
            having(facts, PROV.wasDerivedFrom)
            .join(entities, on="s", how="semi")
            .select(source="o"),
            having(facts, PW.yields).filter(pl.col("o").is_in(relations)).select(source="s"),
        ]
    )
    sources = found.unique().select(triples.value(pl.col("source"))).collect(engine="streaming")
    return sorted(sources.to_series())
