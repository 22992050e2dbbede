"""Likeness of form: the places most like each other, and types of form."""

from dataclasses import dataclass

import numpy as np
import torch
from scipy.fft import rfft2
from scipy.spatial import KDTree
from sklearn.cluster import KMeans
from sklearn.preprocessing import StandardScaler, normalize

from placeweave.arrays import Floats, Integers
from placeweave.morphology.lattice import Windows

QUANTILES = np.array([0.05, 0.25, 0.5, 0.75, 0.95])
BANDS = 6
CHUNK = 256


def signatures(latents: Floats) -> Floats:
    """For each latent, the quantiles and the power in rings of frequency of each channel.

    Two windows of one fabric differ in every pixel if one is shifted by half a street. These
    summaries do not change with a shift, and hardly with a turn. The columns are standardised.
    """
    side = latents.shape[-1]
    frequency = np.hypot(np.fft.fftfreq(side)[:, None], np.fft.rfftfreq(side)).ravel()
    ring = np.digitize(frequency, np.geomspace(0.99 / side, 0.5, BANDS + 1))
    rings = (ring[:, None] == np.arange(1, BANDS + 1)).astype(np.float32)
    ranks = (QUANTILES * side**2).astype(int)

    def summarise(chunk: Floats) -> Floats:
        chunk = chunk.astype(np.float32)
        flat = (*chunk.shape[:2], -1)
        quantiles = np.sort(chunk.reshape(flat))[..., ranks]
        power = np.log1p(np.abs(rfft2(chunk)).reshape(flat) ** 2 @ rings)
        return np.concatenate([quantiles, power], axis=2).reshape(len(chunk), -1)

    chunks = [summarise(latents[i : i + CHUNK]) for i in range(0, len(latents), CHUNK)]
    standard: Floats = StandardScaler().fit_transform(np.concatenate(chunks))
    return standard


def most_similar(
    signature: Floats, windows: Windows, count: int
) -> tuple[Integers, Integers, Floats]:
    """Pairs of a window and one of those most like it, best first, with their cosine similarity.

    Windows that overlap show the same buildings, so they are never a pair.
    """
    unit, tree = torch.from_numpy(normalize(signature)), KDTree(windows.corners)
    reach, found, similarities = windows.size - 1e-6, [], []
    for start in range(0, len(unit), CHUNK):
        cosines = unit[start : start + CHUNK] @ unit.T
        overlaps = tree.query_ball_point(windows.corners[start : start + CHUNK], reach, p=np.inf)
        for row, overlapping in zip(cosines, overlaps, strict=True):
            row[overlapping] = -np.inf
        best = cosines.topk(min(count, len(windows)))
        found.append(best.indices.numpy())
        similarities.append(best.values.numpy())
    scores = np.concatenate(similarities)
    real = np.isfinite(scores)
    return np.nonzero(real)[0], np.concatenate(found)[real], scores[real]


@dataclass(frozen=True, eq=False)
class FormTypes:
    of_window: Integers
    """Each window's type. Types are numbered from 0, from the least to the most intensely built."""
    examples: list[Integers]
    """For each type, the windows nearest to its centre that do not overlap."""


def form_types(
    signature: Floats, windows: Windows, intensity: Floats, *, count: int, examples: int, seed: int
) -> FormTypes:
    """K-means on the signatures."""
    count = min(count, len(np.unique(signature, axis=0)))
    clusters = KMeans(count, n_init=4, random_state=seed).fit(signature)
    labels = clusters.labels_
    order = sorted(np.unique(labels), key=lambda label: intensity[labels == label].mean())
    distances = np.linalg.norm(signature - clusters.cluster_centers_[labels], axis=1)
    nearest_first = np.argsort(distances)
    return FormTypes(
        np.argmax(labels[:, None] == order, axis=1),
        [_apart(nearest_first[labels[nearest_first] == k], windows, examples) for k in order],
    )


def _apart(candidates: Integers, windows: Windows, count: int) -> Integers:
    chosen: list[int] = []
    while len(candidates) and len(chosen) < count:
        chosen.append(candidates[0])
        offsets = abs(windows.corners[candidates] - windows.corners[candidates[0]])
        candidates = candidates[offsets.max(1) >= windows.size]
    return np.array(chosen)
