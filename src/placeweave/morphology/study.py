"""The paper's four phases: models, dimensions, scales and splits, and a later year."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from placeweave.arrays import Floats, Integers
from placeweave.morphology.design import Design
from placeweave.morphology.indicators import Indicator, noise
from placeweave.morphology.inputs import Inputs
from placeweave.morphology.models import Model
from placeweave.morphology.moran import morans_i
from placeweave.morphology.neighbourhoods import Neighbourhoods
from placeweave.morphology.trials import Trial, run_trial
from placeweave.morphology.unknowns import known_mean
from placeweave.progress import log
from placeweave.project.morphology import ModelName, SplitName

RINGS = 5


@dataclass(frozen=True)
class Transfer:
    """The main trial's predictions, on its test windows, against an indicator's later year."""

    indicator: Indicator
    year: int
    correlation: float
    """Between the deviations of the two years. Near 1, the later year is hardly a new test."""
    r2: dict[ModelName, float]
    nrmse: dict[ModelName, float]


@dataclass(frozen=True, eq=False)
class Study:
    design: Design
    indicators: list[Indicator]
    """The columns of every trial. The last is the noise target."""
    main: Trial
    by_scale: dict[float, Trial]
    """On the first fold. A scale that leaves too few windows is absent."""
    by_split: dict[SplitName, Trial]
    transfers: list[Transfer]
    moran: dict[float | None, Floats]
    """Mean Moran's I of the indicators in each ring, by scale. None is before de-averaging."""

    @property
    def rings(self) -> list[tuple[float, float]]:
        return _rings(self.design)


def run_study(
    design: Design, inputs: Inputs, indicators: Sequence[Indicator], *, models: Path, scratch: Path
) -> Study:
    """Run every phase. The main trial's weights go into `models`, all else into `scratch`."""
    settings, windows = design.settings, design.windows
    indicators = [*indicators, noise(windows, settings.seed)]
    levels = np.column_stack([indicator.values for indicator in indicators])
    main_splits = design.main_splits()
    trials: dict[tuple[float, SplitName], Trial] = {}
    moran: dict[float | None, Floats] = {None: _moran(design, levels, design.chosen)}

    for scale in dict.fromkeys([settings.scale, *settings.scales]):
        is_main = scale == settings.scale
        names = [settings.split, *(settings.contrast if is_main else ())]
        plans = {name: design.splits(name, scale, 1) for name in names}
        if is_main:
            plans[settings.split] = main_splits
        if plans[settings.split] is None:
            log.warning("The scale of %g m leaves too few windows, and is left out.", scale)
            continue
        neighbourhoods = Neighbourhoods(windows, scale)
        chosen = np.flatnonzero(design.usable(scale))
        targets = neighbourhoods.deviations(levels)
        moran[scale] = _moran(design, targets, chosen)
        deviations = inputs.de_averaged(neighbourhoods, chosen, scratch / "deviations.npy")
        for name, splits in plans.items():
            if splits:
                log.info("Scale %g m, %s split, %s windows:", scale, name, f"{len(chosen):,}")
                is_kept = is_main and name == settings.split
                folder = models if is_kept else scratch / f"{name}-{scale:g}"
                rivals = [Model(model, settings.training_under(name)) for model in settings.models]
                trials[scale, name] = run_trial(
                    deviations, targets[chosen], splits, rivals, seed=settings.seed, folder=folder
                )

    main = trials[settings.scale, settings.split]
    return Study(
        design,
        indicators,
        main,
        by_scale={s: trials[s, n].only(0) for s, n in sorted(trials) if n == settings.split},
        by_split={n: trial for (s, n), trial in trials.items() if s == settings.scale},
        transfers=[
            _transfer(design, main, indicator, column, year)
            for column, indicator in enumerate(indicators)
            for year in indicator.later
        ],
        moran=moran,
    )


def marginal_efficiency(scales: Sequence[float], r2: Floats) -> Floats:
    """ΔR² / Δscale, per kilometre, from each scale to the next."""
    efficiency: Floats = np.diff(r2) / np.diff(scales) * 1000
    return efficiency


def _transfer(
    design: Design, main: Trial, indicator: Indicator, column: int, year: int
) -> Transfer:
    neighbourhoods = Neighbourhoods(design.windows, design.settings.scale)
    after = neighbourhoods.deviations(indicator.later[year][:, None])[design.chosen]
    later = replace(main, observed=np.broadcast_to(after, main.observed.shape))
    years = np.column_stack([main.observed[:, column], after])
    years = years[~np.isnan(years).any(1)]
    varied = len(years) > 1 and years.std(0).all()
    return Transfer(
        indicator,
        year,
        correlation=float(np.corrcoef(years.T)[0, 1]) if varied else np.nan,
        r2={model: float(later.r2(model)[column]) for model in main.predicted},
        nrmse={model: float(np.sqrt(later.mse(model)[column])) for model in main.predicted},
    )


def _rings(design: Design) -> list[tuple[float, float]]:
    width = max(design.windows.size, design.windows.stride)
    return [(ring * width, (ring + 1) * width) for ring in range(RINGS)]


def _moran(design: Design, table: Floats, chosen: Integers) -> Floats:
    windows, real = design.windows[chosen], table[chosen, :-1].T
    return known_mean(np.array([[morans_i(windows, y, *r) for r in _rings(design)] for y in real]))
