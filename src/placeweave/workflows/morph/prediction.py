"""New footprints and design schemes, scored by a finished study."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np
import polars as pl
import shapely
from safetensors.numpy import load_file

from placeweave.errors import InputError, check_format, suggestion
from placeweave.morphology import schemes
from placeweave.morphology.encoders import identity
from placeweave.morphology.footprints import Footprints
from placeweave.morphology.unknowns import known_mean
from placeweave.progress import log
from placeweave.project import Project
from placeweave.project.morphology import MorphSettings
from placeweave.project.tables import TableSettings
from placeweave.provenance.runs import Run, stored_runs
from placeweave.spatial.projection import Projection
from placeweave.workflows.morph.city import read_areas
from placeweave.workflows.morph.encoding import window_table
from placeweave.workflows.morph.evaluation import CITY, FORMAT, MODELS, STAGE
from placeweave.workflows.morph.findings import Outcome, number
from placeweave.workflows.morph.setup import Setup


@dataclass(frozen=True)
class Prediction:
    """Values are deviations from the neighbourhood's mean, in each indicator's own unit."""

    run: str
    encoder: str
    summary: list[dict[str, Any]]
    """A row for each indicator, with the mean over the site and the validation error."""
    windows: pl.DataFrame
    """A row for each window on the site."""


@dataclass(frozen=True)
class Predictor:
    """The models of one run, and the city that they learned from."""

    run: Run
    setup: Setup
    outcomes: list[Outcome]
    """The model to use for each indicator, and how well it did."""

    @classmethod
    def open(
        cls, folder: str | Path, run_id: str | None = None, *, model: str | None = None
    ) -> Self:
        """A project's newest morph run, or the one named.

        Each indicator is predicted by the model that did best on validation, or else by `model`.
        """
        project = Project.open(folder)
        runs = {run.id: run for run in stored_runs(project.runs, STAGE)}
        if not runs:
            raise InputError(f"{folder} has no study yet. Run: placeweave morph evaluate")
        if run_id and run_id not in runs:
            raise InputError(f'{folder} has no morph run "{run_id}". {suggestion(run_id, runs)}')
        run = runs[run_id or list(runs)[-1]]
        check_format(run.folder, run.summary["format"], FORMAT)
        settings = {name: value for name, value in run.settings.items() if name != "latents"}
        setup = Setup(MorphSettings.model_validate(settings), project)
        if identity(setup.encoder) != run.summary["encoder_identity"]:
            raise InputError(
                f"The weights of {setup.encoder.label} have changed since {run.id}. "
                "Restore them, or run: placeweave morph evaluate"
            )
        by_model = run.summary["outcomes_by_model"]
        if model and model not in by_model:
            raise InputError(f'{run.id} has no model "{model}". {suggestion(model, by_model)}')
        log.info("Using %s: %s.", run.id, run.label)
        if setup.settings.split != "blocks":
            log.warning("Its test windows overlap its training windows: true errors are larger.")
        outcomes = by_model[model] if model else run.summary["outcomes"]
        return cls(run, setup, [Outcome(**outcome) for outcome in outcomes])

    def predict(
        self, footprints: str | Path, *, site: str | Path | None = None, **columns: Any
    ) -> Prediction:
        """Score footprints that replace the city's on a site: by default, their convex hull.

        The keywords are those of `[morph.footprints]`, such as `height="h"`.
        """
        (table,) = self._score([footprints], site, columns)
        means = known_mean(table.select(self._columns).to_numpy())
        summary = [
            {"indicator": outcome.name, "deviation": number(mean), **_quality(outcome)}
            for outcome, mean in zip(self.outcomes, means, strict=True)
        ]
        return Prediction(self.run.id, self.setup.encoder.label, summary, table)

    def compare(
        self,
        first: str | Path,
        second: str | Path,
        *,
        site: str | Path | None = None,
        **columns: Any,
    ) -> Prediction:
        """Score two schemes for one site, over the windows that both leave in the models' range."""
        tables = self._score([first, second], site, columns)
        shared = tables[0].join(tables[1], ["x", "y"], how="semi").select("x", "y")
        if shared.is_empty():
            raise InputError(f"{first} and {second} share no window. Give schemes for one site.")
        tables = [table.join(shared, ["x", "y"], how="semi") for table in tables]
        a, b = (known_mean(table.select(self._columns).to_numpy()) for table in tables)
        summary = [
            {
                "indicator": outcome.name,
                "first": number(a[i]),
                "second": number(b[i]),
                "difference": number(b[i] - a[i]),
                **_quality(outcome),
            }
            for i, outcome in enumerate(self.outcomes)
        ]
        named = zip(("first", "second"), tables, strict=True)
        both = pl.concat(table.with_columns(scheme=pl.lit(name)) for name, table in named)
        return Prediction(self.run.id, self.setup.encoder.label, summary, both)

    @property
    def _columns(self) -> list[str]:
        return [f"{outcome.name} predicted deviation" for outcome in self.outcomes]

    def _score(
        self, files: list[str | Path], site_file: str | Path | None, columns: dict[str, Any]
    ) -> list[pl.DataFrame]:
        projection = Projection.named(self.run.summary["crs"])
        city = Footprints.from_arrays(load_file(self.run.folder / CITY))
        cities = [Setup.of_file(file, **columns).city for file in files]
        if not cities[0].fits(projection):
            projection, city = cities[0].projection, Footprints(city.shapes[:0], city.floors[:0])
        plans = [one.footprints_in(projection) for one in cities]
        hulls = [shapely.convex_hull(shapely.geometrycollections(plan.shapes)) for plan in plans]
        if shapely.distance(hulls[0], hulls[-1]) > self.setup.settings.windows.size:
            raise InputError(f"{files[0]} and {files[-1]} lie apart. Give schemes for one site.")
        site = shapely.convex_hull(shapely.union_all(hulls))
        if site_file:
            site = shapely.union_all(
                read_areas(TableSettings(file=str(site_file)), Path, projection)
            )
        if not all(shapely.intersects(site, plan.shapes).any() for plan in plans):
            raise InputError(f"{site_file} lies apart from the footprints. Check its crs.")
        if not len(city.near(shapely.buffer(site, self.setup.settings.scale / 2).bounds)):
            log.warning(
                "%s lies outside the city that the models learned from, at %.3f, %.3f (longitude, "
                "latitude). If it should not, check its crs.",
                files[0],
                *shapely.get_coordinates(projection.to_degrees(shapely.centroid([site])))[0],
            )
        return [
            self._table(schemes.rebuilt(city, site, plan), site, projection, file)
            for plan, file in zip(plans, files, strict=True)
        ]

    def _table(
        self, city: Footprints, site: shapely.Geometry, projection: Projection, file: str | Path
    ) -> pl.DataFrame:
        settings = self.setup.settings.model_copy(update={"encoder": self.setup.encoder})
        models = [outcome.model for outcome in self.outcomes]
        try:
            found = schemes.forecast(
                city, site, settings, models=models, folder=self.run.folder / MODELS
            )
        except InputError as error:
            raise InputError(f"{file}: {error}") from error
        if thin := int(np.sum(found.fullness < settings.share)):
            log.warning(
                "%s: %d of %d windows have less of a neighbourhood than the %s that the models "
                "were tested with, so their errors may be larger.",
                *(file, thin, len(found.windows), f"{settings.share:.0%}"),
            )
        values = zip(self._columns, found.deviations.T, strict=True)
        return window_table(found.windows, projection).with_columns(
            *(pl.Series(name, column, nan_to_null=True) for name, column in values),
            neighbourhood=found.fullness.round(3),
            encoder=pl.lit(self.setup.encoder.label),
        )


def _quality(outcome: Outcome) -> dict[str, Any]:
    return {"validation_rmse": outcome.rmse, "validation_r2": outcome.r2, "model": outcome.model}
