"""What a study's models say of new footprints, set into the city that they learned from."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import shapely
from safetensors.numpy import load_file

from placeweave.arrays import Floats
from placeweave.errors import InputError
from placeweave.morphology import latents, metrics
from placeweave.morphology.footprints import Footprints
from placeweave.morphology.inputs import Inputs
from placeweave.morphology.lattice import Windows
from placeweave.morphology.models import Model
from placeweave.morphology.neighbourhoods import Neighbourhoods
from placeweave.morphology.trials import weights_file
from placeweave.morphology.unknowns import known_mean
from placeweave.morphology.windows import select
from placeweave.project.morphology import ModelName, MorphSettings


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


def forecast(
    city: Footprints,
    site: shapely.Geometry,
    settings: MorphSettings,
    *,
    models: Sequence[ModelName],
    folder: Path,
) -> Forecast:
    """Predictions for the windows centred on the site, as the mean of the folds' models.

    `models` names the one to use for each indicator, and `folder` holds their weights.
    """
    size, stride = settings.windows.size, settings.windows.stride
    around = Windows.over(
        shapely.buffer(site, settings.scale / 2 + stride).bounds, size=size, stride=stride
    )
    city = city.near(shapely.box(*around.bounds).buffer(metrics.WIDEST_GAP_METRES).bounds)
    # A site smaller than the stride still has a window centred this near to it.
    near_site = shapely.buffer(site, stride / np.sqrt(2))
    on_site = select(
        city, settings.windows, around[shapely.intersects_xy(near_site, around.centres)]
    )
    if not len(on_site.windows):
        raise InputError(f"No window on the site is like those that the models know. {on_site}")

    windows = select(city, settings.windows, around).windows
    chosen = np.flatnonzero(shapely.intersects_xy(near_site, windows.centres))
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
