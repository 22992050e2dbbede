"""Link prediction: time to a score, published scores, the paper's size, and answers over HTTP.

Run one figure with `python -m benchmarks.embedding NAME [small|large]`.
"""

import json
import statistics
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from http.client import HTTPConnection
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from urllib.parse import urlencode, urlsplit

import numpy as np

from benchmarks import embedding_city
from benchmarks.clients import placeweave_server
from benchmarks.harness import (
    PLACEWEAVE,
    SHARED,
    Figure,
    Size,
    Timing,
    command,
    seconds,
    work_folder,
)

GRAPHS = SHARED / "data" / "link-prediction"
PUBLISHED = {
    ("codex-s", "ComplEx"): 0.465,
    ("codex-s", "ConvE"): 0.444,
    ("codex-m", "ComplEx"): 0.337,
}
REQUESTS = 50


def run(size: Size) -> Iterator[Figure]:
    for figure in FIGURES.values():
        yield from figure(size)


def shanghai(size: Size) -> Iterator[Figure]:
    """The default model within a minute, and ConvE in the same time."""
    budget = 60 if size == "large" else 8
    for model in ("ComplEx", "ConvE"):
        timing, result = _train(
            GRAPHS / "shanghai-urban", "--model", model, "--max-seconds", budget
        )
        work = f"shanghai-urban, {model}, a budget of {budget} s"
        baseline = {"peer": "frequency baseline", "peer_value": result["baseline_mrr"]}
        yield Figure(work, "command line", result["mrr"], "test MRR", **baseline)
        yield Figure(work, "command line", result["validation_mrr"], "validation MRR")
        yield Figure(work, "command line", timing.seconds, "s", timing.megabytes)


def codex(size: Size) -> Iterator[Figure]:
    for (graph, model), published in PUBLISHED.items():
        limit = ["--epochs", 1] if size == "small" else []
        timing, result = _train(GRAPHS / graph, "--model", model, *limit)
        work = f"{graph}, {model}"
        yield Figure(work, "command line", result["mrr"], "test MRR", None, "published", published)
        yield Figure(work, "command line", timing.seconds, "s", timing.megabytes)


def against_pykeen(size: Size, graph_name: str = "codex-s") -> Iterator[Figure]:
    """The time that our ConvE needs for the validation MRR that PyKEEN's has after ten minutes."""
    from placeweave.embedding.evaluation import Validation
    from placeweave.embedding.folders import read_folder
    from placeweave.embedding.pykeen_models import PykeenScorer
    from placeweave.embedding.recipes import recipe_for
    from placeweave.embedding.training import train

    budget = 600 if size == "large" else 8
    graph, recipe = read_folder(GRAPHS / graph_name), recipe_for("ConvE", dimensions=200)
    model, _ = _pykeen_conve(graph, budget, batch=128)
    target, _ = Validation(graph).scores(PykeenScorer(model, recipe.dimensions))
    curve = train(graph, recipe, seconds=max(budget / 10, 8)).curve
    reached = next((epoch.seconds for epoch in curve if epoch.mrr >= target), float("inf"))
    work = f"{graph_name}, ConvE, to a validation MRR of {target:.3f}"
    yield Figure(work, "Python", reached, "s", peer="PyKEEN, 1-to-N", peer_value=budget)


def paper_size(size: Size) -> Iterator[Figure]:
    """A synthetic graph of the paper's size, trained and scored with the defaults."""
    timing, result = _train(_synthetic(size), *["--epochs", 2] * (size == "small"))
    work = f"synthetic, {result['entities']:,} entities, ComplEx, {result['epochs']} epochs"
    yield Figure(work, "command line", timing.seconds, "s", timing.megabytes)
    baseline = {"peer": "frequency baseline", "peer_value": result["baseline_mrr"]}
    yield Figure(work, "command line", result["mrr"], "test MRR", **baseline)


def gpu(size: Size) -> Iterator[Figure]:
    """ConvE's 1-to-N queries a second at the paper's size. Without a GPU there is no figure."""
    import torch

    from placeweave.embedding.batches import Batches
    from placeweave.embedding.folders import read_folder
    from placeweave.embedding.networks import ConvENetwork
    from placeweave.embedding.recipes import recipe_for
    from placeweave.embedding.steps import Stepper

    if not torch.cuda.is_available():
        return
    graph, recipe = read_folder(_synthetic(size)), recipe_for("ConvE", batch=65_536, negatives=8192)
    network = ConvENetwork(len(graph.entities), 2 * len(graph.relations), recipe).cuda()
    stepper, batches = Stepper(network, recipe), Batches(graph, recipe, {})
    start, queries = time.perf_counter(), 0
    for batch in batches.epoch(np.random.default_rng(0)):
        stepper.step(batch)
        queries += len(batch.anchors)
    torch.cuda.synchronize()
    ours = queries / (time.perf_counter() - start)
    _, theirs = _pykeen_conve(graph, 30, batch=64, device="cuda")
    yield Figure("ConvE on a GPU", "Python", ours, "queries/s", peer="PyKEEN", peer_value=theirs)


def over_http(size: Size) -> Iterator[Figure]:
    """The slowest of many different questions, by name, to New York's combined model."""
    from placeweave.workflows.scenarios import City

    folder = embedding_city.trained_new_york(size)
    city = City.open(folder)
    model = city.embeddings.model()
    graph = model.trained.graph
    questions: dict[str, list[dict[str, str]]] = {"predict": [], "similar": []}
    for head, relation, tail in np.random.default_rng(0).choice(graph.triples, REQUESTS):
        name = graph.relations[relation].name
        questions["predict"].append({"head": graph.entities[head], "relation": name})
        questions["predict"].append({"tail": graph.entities[tail], "relation": name})
        questions["similar"].append({"entity": graph.entities[head]})
        questions["similar"].append({"entity": graph.entities[head], "other": graph.entities[tail]})
    with placeweave_server("-C", folder, "serve") as (_, endpoint):
        connection = HTTPConnection(urlsplit(endpoint).netloc)
        for route, asked in questions.items():
            paths = (f"/api/embed/{route}?{urlencode(question)}" for question in asked)
            times = [1000 * seconds(partial(_get, connection, path)) for path in paths]
            yield Figure(f"New York, {route}, median", "HTTP", statistics.median(times), "ms")
            yield Figure(f"New York, {route}, slowest of {len(times)}", "HTTP", max(times), "ms")


FIGURES: dict[str, Callable[[Size], Iterator[Figure]]] = {
    "shanghai": shanghai,
    "codex": codex,
    "pykeen": against_pykeen,
    "paper-size": paper_size,
    "gpu": gpu,
    "new-york": embedding_city.scores,
    "commuting": embedding_city.hidden_commutes,
    "shops": embedding_city.hidden_shops,
    "http": over_http,
}


def _train(folder: Path, *options: object) -> tuple[Timing, dict[str, Any]]:
    with TemporaryDirectory() as runs:
        timing = command(
            [*PLACEWEAVE, "embed", "train", "--triples", folder, "-o", runs, "--json", *options]
        )
    return timing, json.loads(timing.output)


def _get(connection: HTTPConnection, path: str) -> None:
    connection.request("GET", path)
    response = connection.getresponse()
    body = response.read()
    if response.status != 200:
        raise RuntimeError(f"{path}: {body.decode()}")


def _pykeen_conve(
    graph: Any, budget: float, *, batch: int, device: str = "cpu"
) -> tuple[Any, float]:
    """PyKEEN's ConvE after so many seconds of 1-to-N training, and its queries a second."""
    import torch
    from pykeen.models import ConvE
    from pykeen.training import LCWATrainingLoop, TrainingCallback

    from placeweave.embedding.graph import TRAIN
    from placeweave.embedding.pykeen_models import triples_factory

    steps: list[float] = []

    class Clock(TrainingCallback):
        def post_batch(self, *arguments: Any, **options: Any) -> None:
            steps.append(time.perf_counter())
            if steps[-1] - steps[0] > budget:
                raise TimeoutError

    triples = triples_factory(graph, graph.part(TRAIN))
    model = ConvE(triples_factory=triples, loss="crossentropy", random_seed=0).to(device)
    optimiser = torch.optim.Adam(model.get_grad_params(), lr=0.001)
    loop = LCWATrainingLoop(
        model=model,
        triples_factory=triples,
        optimizer=optimiser,
        automatic_memory_optimization=False,
    )
    with suppress(TimeoutError):
        loop.train(triples, 10_000, batch, callbacks=Clock(), use_tqdm=False, pin_memory=False)
    return model, batch * (len(steps) - 1) / (steps[-1] - steps[0])


def _synthetic(size: Size) -> Path:
    """A made-up city with the paper's counts: 22,664 cells, 257,149 entities, 6.2M triples."""
    folder = work_folder(f"embedding-{size}")
    if (folder / "test.txt").exists():
        return folder
    import polars as pl

    scale, random = (1 if size == "large" else 40), np.random.default_rng(0)
    cells, places, total = 22_664 // scale, 233_965 // scale, 6_228_004 // scale
    side = int(cells**0.5)

    def around(count: int, spread: float) -> tuple[np.ndarray, np.ndarray]:
        start = random.integers(cells, size=count)
        x, y = random.laplace(0, spread, (2, count)).round().astype(int)
        return start, (start + x + side * y) % cells

    def links(
        head: str, heads: np.ndarray, name: str, tail: str, tails: np.ndarray
    ) -> pl.DataFrame:
        columns = {
            "h": head + pl.col("h").cast(str),
            "r": pl.lit(name),
            "t": tail + pl.col("t").cast(str),
        }
        return pl.DataFrame({"h": heads, "t": tails}).unique(maintain_order=True).select(**columns)

    place, cell = np.arange(places), random.integers(cells, size=places)
    kind = (cell // (10 * side) + random.zipf(1.5, places)) % 500
    frames = [
        links("place", place, "inRegion", "cell", cell),
        links("place", place, "subcategory", "subcategory", kind),
        links("place", place, "category", "category", kind % 20),
    ]
    for name, share, spread in (("near", 0.33, 3), ("worksIn", 0.2, 8), ("flowsTo", 1, 12)):
        wanted = min(int(share * total), total - sum(map(len, frames)))
        start, end = around(2 * wanted, spread)
        frames.append(links("cell", start, name, "cell", end).head(wanted))
    triples = pl.concat(frames)
    parts = random.choice(3, len(triples), p=(0.8, 0.1, 0.1))
    for part, name in enumerate(("train", "valid", "test")):
        triples.filter(parts == part).write_csv(
            folder / f"{name}.txt", separator="\t", include_header=False
        )
    return folder


if __name__ == "__main__":
    for figure in FIGURES[sys.argv[1]]("small" if "small" in sys.argv else "large"):
        print(figure, flush=True)
