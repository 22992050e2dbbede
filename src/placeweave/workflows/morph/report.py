"""The report of a study: the paper's tables, with plots and maps."""

from collections.abc import Mapping

import numpy as np

from placeweave.arrays import Floats
from placeweave.morphology.study import Study, marginal_efficiency
from placeweave.morphology.trials import Trial
from placeweave.morphology.unknowns import known_mean
from placeweave.project.morphology import ModelName, SplitName
from placeweave.reports import Report
from placeweave.workflows.morph import plots
from placeweave.workflows.morph.findings import Findings
from placeweave.workflows.morph.plots import TITLES

LEAKING_NOISE = 0.1

_SPLITS: dict[SplitName, str] = {
    "blocks": "spatial blocks with a buffer, so that no training window overlaps a test window",
    "groups": "groups as large as one window, whose training and test windows overlap",
    "random": "a random split, whose training and test windows overlap",
}


def study_report(findings: Findings) -> Report:
    study, settings = findings.study, findings.setup.settings
    report = Report(
        "Urban form and performance",
        f"How far building form predicts each indicator's deviation from the mean of the "
        f"{settings.scale / 1000:g} km around it, in {len(study.design.chosen):,} windows. Latents "
        f"are by {findings.setup.encoder.label}. Scores are from {_SPLITS[settings.split]}.",
    )
    if settings.split != "blocks":
        report.warning(
            "This split rewards recognising a place. Use the blocks split for decisions."
        )
    if (noise := max(study.main.r2(model)[-1] for model in settings.models)) > LEAKING_NOISE:
        report.warning(f"Pure noise scores R² {noise:.2f}. Scores up to that are no evidence.")
    if study.design.notice:
        report.warning(study.design.notice)
    for part in (_models, _dimensions, _scales, _splits, _later_years, _maps, _form_types, _data):
        part(report, findings)
    return report


def _models(report: Report, findings: Findings) -> None:
    trial = findings.study.main
    report.heading("I. Models")
    report.prose(
        "Ridge, XGBoost and the MLP see the hand-crafted metrics, and the Latent-CNN sees the "
        "latents. An R² of 0 is no better than guessing the mean. Nothing can truly predict the "
        "noise target, so its score shows what the split alone is worth. The gain is the "
        "Latent-CNN's R² less that of the best other model."
    )
    plots.scores(report, findings.study)
    _score_table(report, findings.study, trial, "R² over all test windows")
    errors = {model: trial.mse(model) for model in trial.predicted}
    report.table(
        ["Indicator", *(TITLES[model] for model in errors), "Used for predictions", "Its RMSE"],
        [
            [outcome.label, *(e[i] for e in errors.values()), TITLES[outcome.model], outcome.rmse]
            for i, outcome in enumerate(findings.outcomes)
        ],
        caption="MSE, in units of the training variance. The model used for predictions is chosen "
        "on validation windows, and its RMSE is of the quantity named in the first column.",
    )


def _dimensions(report: Report, findings: Findings) -> None:
    study, trial = findings.study, findings.study.main
    dimensions = np.array([indicator.dimension for indicator in study.indicators[:-1]])
    r2 = _with_gain({model: trial.r2(model) for model in trial.predicted})
    mse = {f"MSE, {TITLES[model]}": trial.mse(model) for model in trial.predicted}
    report.heading("II. Dimensions")
    report.table(
        ["Dimension", *r2, *mse],
        [
            [name, *(known_mean(s[:-1][dimensions == name])[()] for s in (r2 | mse).values())]
            for name in dict.fromkeys(dimensions)
        ],
        caption="Mean R² and MSE of each dimension's indicators",
    )


def _scales(report: Report, findings: Findings) -> None:
    study, settings = findings.study, findings.setup.settings
    scales = list(study.by_scale)
    report.heading("III. Scales")
    report.table(
        ["De-averaged at", *(f"{inner:g}–{outer:g} m" for inner, outer in study.rings)],
        [
            ["not at all" if scale is None else f"{scale:g} m", *study.moran[scale]]
            for scale in (None, *scales)
        ],
        caption="Moran's I by distance ring, as a mean over the indicators",
    )
    for scale in sorted(set(settings.scales) - set(scales)):
        report.warning(f"The scale of {scale:g} m leaves too few windows, and is left out.")
    if len(scales) < 2:
        return
    report.prose(
        "Each scale is scored on the test blocks of the first fold, with the windows that it "
        "leaves. Marginal efficiency (ME) is the change in mean R² per kilometre of scale."
    )
    means = {
        model: np.array([known_mean(trial.r2(model)[:-1]) for trial in study.by_scale.values()])
        for model in settings.models
    }
    plots.scales(report, scales, means)
    columns = {TITLES[model]: r2 for model, r2 in means.items()}
    for model, r2 in means.items():
        columns[f"ME, {TITLES[model]}"] = np.array([np.nan, *marginal_efficiency(scales, r2)])
    report.table(
        ["Scale (m)", "Windows", *columns],
        [
            [round(scale), len(trial.fold), *(column[i] for column in columns.values())]
            for i, (scale, trial) in enumerate(study.by_scale.items())
        ],
        caption="Mean R² of the indicators, and marginal efficiency",
    )
    report.table(
        ["Indicator", "Model", *(f"{scale:g} m" for scale in scales)],
        [
            [indicator.label, TITLES[model]]
            + [f"{t.r2(model)[i]:.2f} / {t.mse(model)[i]:.2f}" for t in study.by_scale.values()]
            for i, indicator in enumerate(study.indicators)
            for model in settings.models
        ],
        caption="R² / MSE at each scale",
        folded=True,
    )


def _splits(report: Report, findings: Findings) -> None:
    study, settings = findings.study, findings.setup.settings
    report.heading("Folds and splits")
    folds = [study.main.only(fold) for fold in range(settings.tested_folds)]
    r2 = {
        TITLES[model]: [known_mean(fold.r2(model)[:-1])[()] for fold in folds]
        for model in settings.models
    }
    report.table(
        ["Fold", "Test windows", *r2],
        [
            [fold + 1, np.sum(study.main.fold == fold), *(scores[fold] for scores in r2.values())]
            for fold in range(len(folds))
        ],
        caption="Mean R² of the indicators in each fold. Differences between models that are "
        "smaller than those between folds mean little.",
    )
    for name, trial in study.by_split.items():
        if name != settings.split:
            _score_table(report, study, trial, f"For contrast: R² under {_SPLITS[name]} (one fold)")
    plots.folds(report, findings)


def _later_years(report: Report, findings: Findings) -> None:
    if not (transfers := findings.study.transfers):
        return
    report.heading("IV. A later year")
    report.prose(
        "The models of the first year, not refitted and with the same footprints, are scored "
        "against the later year on their test windows. nRMSE is the error over the standard "
        "deviation of the training targets. Where the years correlate closely, this adds little."
    )
    report.table(
        ["Indicator", "Years", "Correlation", "Model", "R²", "nRMSE"],
        [
            [
                *(t.indicator.label, f"{t.indicator.year} to {t.year}", t.correlation),
                *(TITLES[model], t.r2[model], t.nrmse[model]),
            ]
            for t in transfers
            for model in t.r2
        ],
    )


def _maps(report: Report, findings: Findings) -> None:
    report.heading("Maps")
    report.prose("Each prediction comes from a model that was trained on other folds. North is up.")
    for column in range(len(findings.outcomes)):
        plots.deviations(report, findings, column)


def _form_types(report: Report, findings: Findings) -> None:
    report.heading("Form types")
    report.prose("Types are clusters of the latents. Their names describe their mean metrics.")
    plots.form_types(report, findings)
    shown = ("coverage_ratio", "floor_area_ratio", "mean_floors", "mean_footprint_area")
    report.table(
        ["Type", "Windows", *(name.replace("_", " ").capitalize() for name in shown)],
        [
            [one.labels["en"], len(one.members), *(one.profile[name] for name in shown)]
            for one in findings.form_types
        ],
    )


def _data(report: Report, findings: Findings) -> None:
    setup, settings, study = findings.setup, findings.setup.settings, findings.study
    report.heading("Data")
    report.facts(
        {
            "Footprints": len(setup.city.footprints),
            "Of these, with floors taken from neighbours": setup.city.estimated_floors,
            "Windows": f"{settings.windows.size:g} m, {settings.windows.pixels} pixels, every "
            f"{settings.windows.stride:g} m, in {setup.city.projection.crs}",
            **{f"Removed for {reason}": n for reason, n in setup.selection.removed.items()},
            "Encoded": len(study.design.windows),
            f"With {settings.share:.0%} of a neighbourhood": len(study.design.chosen),
            "Training windows in the first fold": study.main.training_windows,
            "Seed": str(settings.seed),
        }
    )
    rows = []
    for one in study.indicators[:-1]:
        for year, values in [(one.year, one.values), *one.later.items()]:
            known = values[~np.isnan(values)]
            rows.append([one.label, year and str(year), len(known), known.mean(), known.std()])
    report.table(["Indicator", "Year", "Windows with a value", "Mean", "Deviation"], rows)


def _score_table(report: Report, study: Study, trial: Trial, caption: str) -> None:
    r2 = _with_gain({model: trial.r2(model) for model in trial.predicted})
    rows = [[one.label, *(s[i] for s in r2.values())] for i, one in enumerate(study.indicators)]
    report.table(["Indicator", *r2], rows, caption=caption)


def _with_gain(r2: Mapping[ModelName, Floats]) -> dict[str, Floats]:
    columns = {TITLES[model]: scores for model, scores in r2.items()}
    if "latent-cnn" in r2 and len(r2) > 1:
        others = [scores for model, scores in r2.items() if model != "latent-cnn"]
        columns["Gain"] = r2["latent-cnn"] - np.max(others, axis=0)
    return columns
