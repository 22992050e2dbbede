"""What a study's models say of new footprints, set into the city that they learned from."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import shapely
from safetensors.numpy import load_file

from placeweave.arrays import Flags, Floats
from placeweave.morphology import latents, metrics
from placeweave.morphology.footprints import Footprints
from placeweave.morphology.inputs import Inputs
from placeweave.morphology.lattice import Windows
from placeweave.morphology.models import Model
from placeweave.morphology.neighbourhoods import Neighbourhoods
from placeweave.morphology.trials import weights_file
from placeweave.morphology.unknowns import known_mean
from placeweave.morphology.windows import Selection, select
from placeweave.project.morphology import ModelName, MorphSettings, WindowSettings


@dataclass(frozen=True, eq=False)
class Forecast:
    windows: Windows
    deviations: Floats
    """From the neighbourhood's mean: a row for each window and a column for each indicator."""
    fullness: Floats
    """The share of its neighbourhood that each window has."""


def rebuilt(city: Footprints, site: shapely.Geometry, scheme: Footprints) -> Footprints:
    """The city with the scheme in place of the footprints whose middles lie on the site."""
    kept = city[~shapely.intersects(site, shapely.point_on_surface(city.shapes))]
    gaps = shapely.difference(city.gaps, site)
    return Footprints(
        np.concatenate([kept.shapes, scheme.shapes]),
        np.concatenate([kept.floors, scheme.floors]),
        gaps[~shapely.is_empty(gaps)],
    )


def centred_on(site: shapely.Geometry, settings: WindowSettings) -> Windows:
    # A site smaller than the stride still has a window centred this near to it.
    near = shapely.buffer(site, settings.stride / np.sqrt(2))
    windows = Windows.over(near.bounds, size=settings.size, stride=settings.stride)
    return windows[shapely.intersects_xy(near, windows.centres)]


def in_range(cities: Sequence[Footprints], windows: Windows, settings: WindowSettings) -> Selection:
    """The windows that pass the study's filters in every one of the cities."""
    removed: Counter[str] = Counter()
    for city in cities:
        if len(windows):
            selection = select(city.near(windows.bounds), settings, windows)
            removed.update(selection.removed)
            removed["having no building"] += len(windows) - len(selection.windows)
            removed["having no building"] -= sum(selection.removed.values())
            windows = selection.windows
    return Selection(windows, dict(+removed))


def held(scheme: Footprints, windows: Windows) -> Flags:
    """Whether the middle of each footprint lies in any of the windows."""
    squares = shapely.box(*windows.corners.T, *(windows.corners + windows.size).T)
    inside, _ = shapely.STRtree(squares).query(shapely.point_on_surface(scheme.shapes))
    return np.isin(np.arange(len(scheme)), inside)


def forecast(
    city: Footprints,
    site: shapely.Geometry,
    scored: Windows,
    settings: MorphSettings,
    *,
    models: Sequence[ModelName],
    folder: Path,
) -> Forecast:
    """Predictions for the site's windows that are `in_range`, as the mean of the folds' models.

    `models` names the one to use for each indicator, and `folder` holds their weights.
    """
    size, stride = settings.windows.size, settings.windows.stride
    around = Windows.over(
        shapely.buffer(site, settings.scale / 2 + stride).bounds, size=size, stride=stride
    )
    city = city.near(shapely.box(*around.bounds).buffer(metrics.WIDEST_GAP_METRES).bounds)
    windows = select(city, settings.windows, around).windows
    chosen = np.flatnonzero(windows.among(scored))
    neighbourhoods = Neighbourhoods(windows, settings.scale)
    with TemporaryDirectory() as scratch:
        encoded: Floats = np.empty((len(windows), 0))
        if "latent-cnn" in models:
            encoding = latents.Encoding(city, windows, settings.windows, settings.encoder)
            encoded = np.load(latents.cached(encoding), mmap_mode="r")
        levels = Inputs(metrics.measure(city, windows), encoded)
        inputs = levels.de_averaged(neighbourhoods, chosen, Path(scratch, "deviations.npy"))
        by_model = {name: _mean_of_folds(name, inputs, settings, folder) for name in set(models)}
    deviations = np.column_stack([by_model[name][:, column] for column, name in enumerate(models)])
    return Forecast(windows[chosen], deviations, neighbourhoods.fullness[chosen])


def _mean_of_folds(
    name: ModelName, inputs: Inputs, settings: MorphSettings, folder: Path
) -> Floats:
    model, rows = Model(name, settings.training), np.arange(len(inputs.metrics))
    files = (weights_file(folder, name, fold) for fold in range(settings.tested_folds))
    return known_mean(np.array([model.predict(load_file(file), inputs, rows) for file in files]))
