"""Encoding, metrics and the New York study, beside diffusers, GeoPandas and momepy.

One figure on its own: python -m benchmarks.morphology encoder|city|gpu|metrics|holdout|study [SIZE]
"""

import json
import os
import re
import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

import geopandas
import momepy
import numpy as np
import shapely
import torch

from benchmarks.harness import PLACEWEAVE, ROOT, SHARED, Figure, Size, command, seconds, work_folder
from placeweave.morphology import metrics
from placeweave.morphology.encoders import load_encoder, load_vae
from placeweave.morphology.fidelity import agreement
from placeweave.project.morphology import EncoderSettings
from placeweave.workflows.morph.encoding import encode
from placeweave.workflows.morph.setup import Setup

NEW_YORK = SHARED / "data" / "new-york"
FOOTPRINTS = NEW_YORK / "buildings" / "buildings.parquet"
ENCODE = [*PLACEWEAVE, "morph", "encode", FOOTPRINTS, "--height", "height"]


def run(size: Size) -> Iterator[Figure]:
    for figures in FIGURES.values():
        yield from figures(size)


def encoder(size: Size) -> Iterator[Figure]:
    """From the file of footprints to the file of latents. The peer starts from drawn windows."""
    count = {"small": 500, "large": 8_000}[size]
    pictures, truth = _pairs()
    peer = {
        "peer": "diffusers, float32",
        "peer_value": _diffusers_rate(pictures[: 1 if size == "small" else 3], "cpu"),
    }
    work = f"Footprints to latents, distilled, {count:,} windows"
    with _scratch() as folder:
        timing = command([*ENCODE, "--limit", count, "-o", folder / "a.npy"])
        yield Figure(
            work, "command line", count / timing.seconds, "windows/s", timing.megabytes, **peer
        )
        setup = Setup.of_file(FOOTPRINTS, height="height")
        taken = seconds(lambda: encode(setup, folder / "b.npy", limit=count))
        yield Figure(work, "Python", count / taken, "windows/s", **peer)
    r2 = agreement(load_encoder(EncoderSettings())(list(pictures)), truth).r2
    yield Figure(f"Distilled against SD-VAE, {len(truth)} windows", "Python", r2, "R²")


def city(size: Size) -> Iterator[Figure]:
    """As many windows as the paper's Shanghai has: New York at a stride of 20 m."""
    if size == "large":
        with _scratch() as folder:
            options = ["--stride", 20, "--limit", 160_000, "--half", "--json"]
            timing = command([*ENCODE, *options, "-o", folder / "city.npy"])
        work = (
            f"Footprints to latents, distilled, {json.loads(timing.output)['shape'][0]:,} windows"
        )
        yield Figure(work, "command line", timing.seconds, "s", timing.megabytes)


def gpu(size: Size) -> Iterator[Figure]:
    if torch.cuda.is_available():
        pictures, truth = _pairs()
        tuned = load_encoder(EncoderSettings(name="sd-vae"))
        error = agreement(tuned(list(pictures)), truth).relative_error
        rate = len(pictures) / seconds(lambda: tuned(list(pictures)))
        peer = _diffusers_rate(pictures, "cuda")
        yield Figure(
            "SD-VAE on a GPU", "Python", rate, "windows/s", None, "diffusers, float32", peer
        )
        yield Figure("SD-VAE on a GPU", "Python", error, "relative error")


def window_metrics(size: Size) -> Iterator[Figure]:
    """All 22 metrics of every window, against 10 of them for a sample, one window at a time."""
    stride = {"small": 150, "large": 50}[size]
    setup = Setup.of_file(FOOTPRINTS, height="height").changed(windows={"stride": stride})
    windows, footprints = setup.selection.windows, setup.city.footprints
    fresh = footprints[np.arange(len(footprints))]
    rate = len(windows) / seconds(lambda: metrics.measure(fresh, windows))

    frame = geopandas.GeoDataFrame({"height": 3 * footprints.floors}, geometry=footprints.shapes)
    corners = windows.corners[:: len(windows) // 200]
    boxes = shapely.box(*corners.T, *(corners + windows.size).T)
    _peer_metrics(frame, boxes[0])
    peer = len(boxes) / seconds(lambda: [_peer_metrics(frame, box) for box in boxes])
    work = f"Metrics of {len(windows):,} windows"
    yield Figure(work, "Python", rate, "windows/s", None, "GeoPandas and momepy", peer)


def holdout(size: Size) -> Iterator[Figure]:
    stride = {"small": 250, "large": 50}[size]
    work = f"New York, one scale, one blocked split, four models, stride {stride} m"
    yield _evaluate("holdout", work, "--quick", "--stride", stride)


def study(size: Size) -> Iterator[Figure]:
    """The example as it stands."""
    if size == "large":
        yield _evaluate(
            "study", "New York, five scales, five folds and the random split, stride 100 m"
        )


def _evaluate(name: str, work: str, *options: object) -> Figure:
    """Timed from an empty cache, to the release that holds the results. The report is kept."""
    folder = work_folder("morphology") / "new-york"
    shutil.copytree(
        ROOT / "examples" / "new-york",
        folder,
        dirs_exist_ok=True,
        ignore=shutil.ignore_patterns("releases", "runs"),
    )
    file = folder / "placeweave.toml"
    file.write_text(re.sub("(?m)^data = .*", f"data = '{NEW_YORK}'", file.read_text()))
    shutil.rmtree(folder / "runs", ignore_errors=True)
    command([*PLACEWEAVE, "-C", folder, "build"])
    with _scratch():
        timing = command([*PLACEWEAVE, "-C", folder, "morph", "evaluate", *options])
    print(timing.output, file=sys.stderr)
    (report,) = folder.glob("runs/*/report.html")
    shutil.copy(report, folder.with_name(f"{name}.html"))
    return Figure(work, "command line", timing.seconds, "s", timing.megabytes)


def _peer_metrics(frame: geopandas.GeoDataFrame, box: shapely.Polygon) -> list[float]:
    near = frame.iloc[frame.sindex.query(box, "intersects")]
    areas, whole = near.intersection(box).area, near[near.centroid.within(box)]
    return [
        areas.sum() / box.area,
        momepy.floor_area(areas, near["height"]).sum() / box.area,
        len(whole) / box.area,
        whole.area.mean(),
        momepy.square_compactness(whole).mean(),
        momepy.convexity(whole).mean(),
        momepy.elongation(whole).mean(),
        momepy.volume(whole.area, whole["height"]).mean(),
        momepy.form_factor(whole, whole["height"]).mean(),
        whole.sjoin_nearest(whole, exclusive=True, distance_col="gap")["gap"].mean(),
    ]


@torch.inference_mode()
def _diffusers_rate(pictures: np.ndarray, device: str) -> float:
    vae = load_vae(EncoderSettings().vae).to(device)
    images = (torch.from_numpy(pictures).to(device)[:, None] / 127.5 - 1).repeat(1, 3, 1, 1)
    batches = images.split(16 if device == "cuda" else 1)
    vae.encode(batches[0] if device == "cuda" else batches[0][..., :64, :64])
    return len(images) / seconds(lambda: [vae.encode(b).latent_dist.mean.cpu() for b in batches])


def _pairs() -> tuple[np.ndarray, np.ndarray]:
    with np.load(SHARED / "data" / "latents" / "new-york-pairs.npz") as file:
        return file["tiles"], file["latents"]


@contextmanager
def _scratch() -> Iterator[Path]:
    """A folder for large outputs, which is also the cache."""
    with (
        TemporaryDirectory(dir=work_folder("morphology")) as folder,
        patch.dict(os.environ, PLACEWEAVE_CACHE=folder),
    ):
        yield Path(folder)


FIGURES = {
    "encoder": encoder,
    "city": city,
    "gpu": gpu,
    "metrics": window_metrics,
    "holdout": holdout,
    "study": study,
}

if __name__ == "__main__":
    for figure in FIGURES[sys.argv[1]]("small" if sys.argv[2:] == ["small"] else "large"):
        print(figure)
