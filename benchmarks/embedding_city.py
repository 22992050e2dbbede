"""Whether the models are any good on New York: scores, hidden commutes and hidden shops."""

import json
import re
import shutil
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

from benchmarks.harness import ROOT, SHARED, Figure, Size, work_folder
from placeweave.embedding import layers
from placeweave.embedding.graph import TEST, TRAIN, Graph, Ids
from placeweave.embedding.trained import TrainedModel
from placeweave.vocabulary import PW
from placeweave.workflows.embed.embeddings import Embeddings

FEWEST_HIDDEN_LINKS = 5
FEWEST_SHOPS = 20
HIDDEN_SHARE = 0.25


def trained_new_york(size: Size) -> Path:
    """The example project with its three models, trained on first use."""
    from placeweave.workflows.embed.training import train

    folder = work_folder(f"embedding-new-york-{size}")
    if not (ready := folder / "trained").exists():
        shutil.copytree(ROOT / "examples" / "new-york", folder, dirs_exist_ok=True)
        file = folder / "placeweave.toml"
        data = f"data = {json.dumps(str(SHARED / 'data' / 'new-york'))}"
        file.write_text(re.sub("(?m)^data = .*", lambda _: data, file.read_text()))
        train(folder, **({"epochs": 1, "dimensions": 16} if size == "small" else {}))
        ready.touch()
    return folder


def scores(size: Size) -> Iterator[Figure]:
    for model in Embeddings.open(trained_new_york(size)).models.values():
        run, summary = model.run, model.run.summary
        work = f"New York, {run.label}"
        baseline = {"peer": "frequency baseline", "peer_value": summary["baseline_mrr"]}
        yield Figure(work, "Python", summary["mrr"], "test MRR", **baseline)
        baseline["peer_value"] = summary["baseline_mean_relation_mrr"]
        yield Figure(
            work, "Python", summary["mean_relation_mrr"], "mean MRR of relations", **baseline
        )
        yield Figure(work, "Python", summary["hits_at_10"], "test Hits@10")
        yield Figure(work, "Python", summary["seconds"], "s")
        for name, by_layer in summary["comparison"].items():
            for layer in by_layer.keys() - {layers.SPATIAL}:
                yield Figure(
                    f"New York, {layer} triples, {name}",
                    "Python",
                    by_layer[layer]["mrr"],
                    "test MRR",
                )


def hidden_commutes(size: Size) -> Iterator[Figure]:
    """A tract has n workplaces among the test triples. How many are in M3's n best new answers?"""
    model = Embeddings.open(trained_new_york(size)).model(layers.COMBINED)
    graph, [question] = model.trained.graph, model.questions(PW.worksIn, heads=False)
    commutes = graph.triples[:, 1] == question // 2
    links, parts = graph.triples[commutes], graph.parts[commutes]
    tracts = graph.candidates(question)
    arrivals = np.bincount(links[parts == TRAIN, 2], minlength=len(graph.entities))
    found = {"model": 0.0, "commonest workplaces": 0.0, "chance": 0.0}
    total = 0
    for home in np.unique(links[:, 0]):
        own = links[:, 0] == home
        hidden = links[own & (parts == TEST), 2]
        if len(hidden) >= FEWEST_HIDDEN_LINKS:
            open_tracts = np.setdiff1d(tracts, links[own & (parts != TEST), 2])
            scored = model.trained.scorer.scores(np.array([home]), question, open_tracts)[0]
            for name, values in (
                ("model", scored),
                ("commonest workplaces", arrivals[open_tracts]),
            ):
                found[name] += np.isin(
                    open_tracts[np.argsort(-values)[: len(hidden)]], hidden
                ).sum()
            found["chance"] += len(hidden) ** 2 / len(open_tracts)
            total += len(hidden)
    ours = float(found.pop("model") / total)
    for peer, value in found.items():
        work = f"New York, {total:,} hidden commuting links"
        yield Figure(work, "Python", ours, "share recovered", None, peer, float(value / total))


def hidden_shops(size: Size, seed: int = 0) -> Iterator[Figure]:
    """Take a quarter of each chain's shops out of the graph, train again, and rank their cells.

    The figure is the chance that a hidden shop's cell outranks another cell without the chain.
    """
    from placeweave.embedding.training import train

    model = Embeddings.open(trained_new_york(size)).model(layers.COMBINED)
    graph = model.trained.graph
    branded, located = (_links(graph, name) for name in (PW.brand, PW.inRegion))
    cell_of = dict(located.tolist())
    brands, counts = np.unique(branded[:, 1], return_counts=True)
    chains = branded[np.isin(branded[:, 1], brands[counts >= FEWEST_SHOPS])]
    hide = np.random.default_rng(seed).random(len(chains)) < HIDDEN_SHARE
    kept = ~np.isin(graph.triples[:, 0], chains[hide, 0])
    reduced = replace(graph, triples=graph.triples[kept], parts=graph.parts[kept])
    recipe = model.trained.recipe
    blind = TrainedModel(
        reduced, recipe, train(reduced, recipe, visits=layers.visits(reduced)).weights
    )

    density = np.bincount(_links(reduced, PW.inRegion)[:, 1], minlength=len(graph.entities))
    wins: dict[str, list[float]] = {"model": [], "POI density": []}
    for brand in np.unique(chains[:, 1]):
        shown, hidden = (
            np.unique([cell_of[shop] for shop in chains[(chains[:, 1] == brand) & side, 0]])
            for side in (~hide, hide)
        )
        candidates = np.setdiff1d(np.flatnonzero(density), shown)
        ranking = blind.vectors.resembling(shown, candidates, len(candidates))
        true = np.isin(ranking.entities, hidden)
        for name, values in (("model", ranking.scores), ("POI density", density[ranking.entities])):
            others = values[~true]
            wins[name] += [np.mean(others < v) + np.mean(others == v) / 2 for v in values[true]]
    work = f"New York, {len(wins['model'])} hidden shops of {np.sum(counts >= FEWEST_SHOPS)} chains"
    for peer, value in (("chance", 0.5), ("POI density", np.mean(wins["POI density"]))):
        yield Figure(work, "Python", float(np.mean(wins["model"])), "AUC", None, peer, float(value))


def _links(graph: Graph, name: str) -> Ids:
    """The heads and tails of a property's contemporary triples."""
    wanted = [(r.name, r.layer) == (name, layers.CONTEMPORARY) for r in graph.relations]
    return graph.triples[np.array(wanted)[graph.triples[:, 1]]][:, [0, 2]]
