"""New footprints and design schemes, scored by a finished study."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np
import polars as pl

from placeweave.errors import InputError, check_format, suggestion
from placeweave.morphology import schemes
from placeweave.morphology.encoders import identity
from placeweave.morphology.lattice import Windows
from placeweave.morphology.unknowns import known_mean
from placeweave.progress import log
from placeweave.project import Project
from placeweave.project.morphology import MorphSettings
from placeweave.provenance.runs import Run, published_runs, stored_runs
from placeweave.store.releases import Releases
from placeweave.workflows.morph.encoding import window_table
from placeweave.workflows.morph.evaluation import FORMAT, MODELS, STAGE
from placeweave.workflows.morph.findings import Outcome, number
from placeweave.workflows.morph.proposals import Proposals
from placeweave.workflows.morph.setup import Setup

LOG_UNIT = "ln(1 + x)"


@dataclass(frozen=True)
class Prediction:
    """Values are deviations from the neighbourhood's mean, in the `unit` that `summary` gives."""

    run: str
    encoder: str
    summary: list[dict[str, Any]]
    """A row for each indicator, with the mean over the site and the validation error."""
    windows: pl.DataFrame
    """A row for each window that was scored."""
    site_windows: int
    """How many windows the site has, scored or not."""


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

        The newest is that of the current release, as in queries.
        Each indicator is predicted by the model that did best on validation, or else by `model`.
        """
        project = Project.open(folder)
        run = _study(project, run_id)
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
        (table,), total = self._score([footprints], site, columns)
        means = known_mean(table.select(self._columns).to_numpy())
        summary = [
            {"indicator": outcome.name, "deviation": number(mean), **self._notes(outcome)}
            for outcome, mean in zip(self.outcomes, means, strict=True)
        ]
        return Prediction(self.run.id, self.setup.encoder.label, summary, table, total)

    def compare(
        self,
        first: str | Path,
        second: str | Path,
        *,
        site: str | Path | None = None,
        **columns: Any,
    ) -> Prediction:
        """Score two schemes for one site, over the windows that both leave in the models' range."""
        tables, total = self._score([first, second], site, columns)
        a, b = (known_mean(table.select(self._columns).to_numpy()) for table in tables)
        differences = np.where(np.isclose(a, b, rtol=1e-9, atol=0), 0, b - a)
        summary = [
            {
                "indicator": outcome.name,
                "first": number(a[i]),
                "second": number(b[i]),
                "difference": number(differences[i]),
                **self._notes(outcome),
            }
            for i, outcome in enumerate(self.outcomes)
        ]
        named = zip(("first", "second"), tables, strict=True)
        both = pl.concat(table.with_columns(scheme=pl.lit(name)) for name, table in named)
        return Prediction(self.run.id, self.setup.encoder.label, summary, both, total)

    @property
    def _columns(self) -> list[str]:
        return [f"{outcome.name} predicted deviation" for outcome in self.outcomes]

    def _notes(self, outcome: Outcome) -> dict[str, Any]:
        entries = (entry for entry in self.setup.settings.indicators if entry.name == outcome.name)
        return {
            "unit": LOG_UNIT if min(entries, key=lambda entry: entry.year or 0).log else "own",
            "validation_rmse": outcome.rmse,
            "validation_r2": outcome.r2,
            "model": outcome.model,
        }

    def _score(
        self, files: list[str | Path], site: str | Path | None, columns: dict[str, Any]
    ) -> tuple[list[pl.DataFrame], int]:
        proposals = Proposals.read(files, site, self.run, self.setup.settings, **columns)
        windows, total = proposals.windows(self.setup.settings.windows)
        return [self._table(proposals, n, windows) for n in range(len(files))], total

    def _table(self, proposals: Proposals, index: int, windows: Windows) -> pl.DataFrame:
        settings = self.setup.settings.model_copy(update={"encoder": self.setup.encoder})
        file, city = proposals.files[index], proposals.cities[index]
        models = [outcome.model for outcome in self.outcomes]
        found = schemes.forecast(
            city, proposals.site, windows, settings, models=models, folder=self.run.folder / MODELS
        )
        if thin := int(np.sum(found.fullness < settings.share)):
            log.warning(
                "%s: %d of %d windows have less of a neighbourhood than the %s that the models "
                "were tested with, so their errors may be larger.",
                *(file, thin, len(found.windows), f"{settings.share:.0%}"),
            )
        values = zip(self._columns, found.deviations.T, strict=True)
        return window_table(found.windows, proposals.projection).with_columns(
            *(pl.Series(name, column, nan_to_null=True) for name, column in values),
            neighbourhood=found.fullness.round(3),
            encoder=pl.lit(self.setup.encoder.label),
        )


def _study(project: Project, run_id: str | None) -> Run:
    """The current release chooses the run, and the project's own folder has its models."""
    runs = {run.id: run for run in stored_runs(project.runs, STAGE)}
    if not runs:
        raise InputError(f"{project.folder} has no study yet. Run: placeweave morph evaluate")
    if run_id and run_id not in runs:
        raise InputError(
            f'{project.folder} has no morph run "{run_id}". {suggestion(run_id, runs)}'
        )
    releases = Releases(project.releases)
    if run_id and not releases.current_id():
        return runs[run_id]
    release = releases.current()
    published = [run.id for run in published_runs(release.folder, STAGE) if run.id in runs]
    if not (run_id or published):
        raise InputError(
            f"Release {release.id} has none of the studies in {project.runs}. Name one with "
            f"--run, such as {list(runs)[-1]}, or run: placeweave build"
        )
    run, manifest = runs[run_id or published[-1]], release.manifest
    stale = {entry.id: entry.stale for entry in manifest.runs}
    if stale.get(run.id, run.facts_hash != manifest.facts_hash):
        run.warn_stale("morph evaluate")
    return run
