"""A whole study of a project, kept as a run and published with its next release."""

from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image
from safetensors.numpy import save_file

from placeweave.errors import InputError
from placeweave.files import sha256
from placeweave.morphology import forms
from placeweave.morphology.design import Design
from placeweave.morphology.encoders import identity
from placeweave.morphology.study import run_study
from placeweave.progress import log
from placeweave.project import Project
from placeweave.provenance.drafts import Draft, Plan, drafting
from placeweave.provenance.runs import REPORT, Run
from placeweave.sources.writing import write_table
from placeweave.store.releases import Release
from placeweave.workflows.build import refresh
from placeweave.workflows.morph.findings import Findings, number
from placeweave.workflows.morph.form_types import find_form_types
from placeweave.workflows.morph.indicators import IndicatorReader
from placeweave.workflows.morph.report import study_report
from placeweave.workflows.morph.results import Regions, result_triples
from placeweave.workflows.morph.setup import Setup

STAGE = "morph"
FORMAT = 1
WINDOWS, LATENTS = "windows.csv", "latents.npy"
CITY, MODELS = "footprints.safetensors", "models"


def evaluate(folder: str | Path, *, publish: bool = True, **changes: Any) -> Run:
    """Run the study that a project's `[morph]` table describes, with any settings changed.

    The project is built first. A study that was interrupted goes on from its last finished
    model. With `publish`, the project is then built again, so that the results are served.
    """
    project = Project.open(folder)
    setup = Setup(project.settings.morph, project).changed(**changes)
    if not setup.settings.indicators:
        raise InputError(
            "The project names nothing to predict. Add to placeweave.toml, with your own file:\n"
            '[[morph.indicators]]\nname = "temperature"\nfile = "temperature.tif"'
        )
    design = Design(setup.selection.windows, setup.settings)
    design.main_splits()
    if design.notice:
        log.warning("%s", design.notice)
    reader = IndicatorReader(design.windows, setup.city.projection, setup.resolve)
    indicators = reader.read(setup.settings.indicators)
    release = refresh(project.folder)
    regions = Regions.of(release, setup)

    with drafting(project.runs, _plan(project, release, setup)) as draft:
        inputs = setup.inputs()
        models = draft.folder / MODELS
        study = run_study(design, inputs, indicators, models=models, scratch=draft.scratch)
        signatures = forms.signatures(inputs.latents)
        form_types = find_form_types(setup, signatures, inputs.metrics)
        run = _finish(draft, Findings(setup, inputs, signatures, study, form_types), regions)
    if publish:
        refresh(project.folder)
    return run


def _plan(project: Project, release: Release, setup: Setup) -> Plan:
    settings, tables = setup.settings, {"footprints", "gaps", "indicators"}
    dump = partial(settings.model_dump, mode="json", by_alias=True)
    return Plan(
        stage=STAGE,
        base=project.settings.base,
        release=release.id,
        facts_hash=release.manifest.facts_hash,
        seed=settings.seed,
        settings={
            **dump(exclude=tables),
            **dump(include=tables, exclude_defaults=True),
            "latents": setup.encoding(setup.selection.windows).key,
        },
        inputs={project.name_of(file): sha256(file) for file in settings.files(project.path)},
    )


def _finish(draft: Draft, findings: Findings, regions: Regions) -> Run:
    setup, settings, study = findings.setup, findings.setup.settings, findings.study
    pictures = {
        name: picture
        for form_type in findings.form_types
        for name, picture in zip(form_type.picture_files, form_type.pictures, strict=True)
    }
    for name, picture in pictures.items():
        Image.fromarray(picture).save(draft.folder / name)
    np.save(draft.folder / LATENTS, findings.inputs.latents[regions.distinct.windows])
    save_file(setup.city.footprints.as_arrays(), draft.folder / CITY)
    write_table(findings.table(), draft.folder / WINDOWS)
    study_report(findings).write(draft.folder / REPORT)
    r2 = {
        split: {
            indicator.name: {model: number(trial.r2(model)[i]) for model in trial.predicted}
            for i, indicator in enumerate(study.indicators)
        }
        for split, trial in study.by_split.items()
    }
    return draft.finish(
        label=f"Urban form study with {setup.encoder.label}, {settings.split} split",
        algorithm=f"De-averaged regression on metrics and {settings.encoder.name} latents",
        scores=findings.scores(),
        results=result_triples(draft.iri, findings, regions),
        published=[REPORT, WINDOWS, *pictures],
        vectors=[LATENTS],
        packages=["numpy", "scikit-learn", "shapely", "torch"],
        summary={
            "format": FORMAT,
            "encoder": setup.encoder.label,
            "encoder_identity": identity(setup.encoder),
            "crs": setup.city.projection.crs,
            "height_column": setup.city.height_column,
            "windows": len(study.design.windows),
            "windows_used": len(study.design.chosen),
            "removed": setup.selection.removed,
            "r2": r2,
            "outcomes": [asdict(outcome) for outcome in findings.outcomes],
            "outcomes_by_model": {
                model: [asdict(outcome) for outcome in findings.outcomes_by(model)]
                for model in settings.models
            },
        },
    )
