"""The plots and maps of a study's report."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.colors import ListedColormap
from matplotlib.image import AxesImage
from mpl_toolkits.axes_grid1.anchored_artists import AnchoredSizeBar

from placeweave.arrays import Floats
from placeweave.morphology.lattice import Windows
from placeweave.morphology.study import Study, marginal_efficiency
from placeweave.project.morphology import ModelName
from placeweave.reports import COLOURS, DIVERGING, MUTED, Report
from placeweave.workflows.morph.findings import Findings

TITLES: dict[ModelName, str] = {
    "ridge": "Ridge",
    "xgboost": "XGBoost",
    "mlp": "MLP",
    "latent-cnn": "Latent-CNN",
}
_MARKS: dict[ModelName, dict[str, Any]] = {
    model: {"color": colour, "marker": marker, "label": TITLES[model]}
    for model, colour, marker in zip(TITLES, COLOURS, "s^Do", strict=False)
}
_LEFT_OUT = ListedColormap(["#dfe2e6"])


def scores(report: Report, study: Study) -> None:
    labels, count = [indicator.label for indicator in study.indicators], len(study.by_split)
    with report.plot(
        "R² on test windows.", columns=count, height=1.2 + 0.34 * len(labels)
    ) as panels:
        for axes, (split, trial) in zip(panels, study.by_split.items(), strict=True):
            for shift, model in enumerate(trial.predicted):
                rows = np.arange(len(labels)) + 0.14 * shift - 0.2
                axes.plot(trial.r2(model), rows, linestyle="", markersize=5, **_MARKS[model])
            axes.axvline(0, color=MUTED, linewidth=1)
            axes.set_yticks(range(len(labels)), labels if axes is panels[0] else [])
            axes.set(title=f"Split: {split}", ylim=(len(labels) - 0.5, -0.5), xlabel="R²")
            axes.sharex(panels[0])
        lowest = min(axes.dataLim.xmin for axes in panels)
        panels[0].set_xlim(min(lowest, 0) - 0.05, 1)
        _legend(panels[0])


def scales(report: Report, metres: Sequence[float], r2: Mapping[ModelName, Floats]) -> None:
    kilometres = np.array(metres) / 1000
    with report.plot("Scale, and what each further kilometre adds.", columns=2) as (left, right):
        for model, means in r2.items():
            left.plot(kilometres, means, **_MARKS[model])
            right.plot(kilometres[1:], marginal_efficiency(metres, means), **_MARKS[model])
        left.set(title="Mean R²", xlabel="Scale (km)", xticks=kilometres)
        right.set(title="Marginal efficiency", xlabel="Scale (km)", xticks=kilometres[1:])
        right.axhline(0, color=MUTED, linewidth=1)
        _legend(left)


def folds(report: Report, findings: Findings) -> None:
    count = findings.setup.settings.tested_folds
    caption = "The fold that tests each window. Grey windows are in none."
    with report.plot(caption, height=4.5) as (axes,):
        _classes(axes, findings.study.design.windows, findings.fold_of_window, count, "Fold")


def deviations(report: Report, findings: Findings, column: int) -> None:
    outcome, windows = findings.outcomes[column], findings.study.design.windows
    if outcome.rmse is None:
        report.warning(f"{outcome.label} has too few values, or too little variation, to model.")
        return
    observed, predicted = findings.observed[:, column], findings.predicted[:, column]
    limit = np.nanquantile(np.abs(observed), 0.98)
    layers = {
        "Observed": observed,
        f"Predicted by {TITLES[outcome.model]}": predicted,
        "Error (predicted less observed)": predicted - observed,
    }
    west, south, east, north = windows.bounds
    height = float(np.clip(2.7 * (north - south) / (east - west), 1.5, 4.5)) + 0.4
    caption = f"{outcome.label}: deviation from the neighbourhood. Grey windows have no value."
    with report.plot(caption, columns=3, height=height) as panels:
        for axes, (title, values) in zip(panels, layers.items(), strict=True):
            image = _map(axes, windows, values, cmap=DIVERGING, vmin=-limit, vmax=limit)
            axes.set_title(title)
        panels[0].figure.colorbar(image, ax=panels, shrink=0.7, extend="both")


def form_types(report: Report, findings: Findings) -> None:
    types, windows = findings.form_types, findings.study.design.windows
    with report.plot("The type of each window.", height=5.5) as (axes,):
        _classes(axes, windows, findings.type_of_window.astype(float), len(types), "Type")
    caption = "The most typical window of each type. Darker buildings are taller."
    with report.plot(caption, rows=-(-len(types) // 4), columns=4, height=2.5) as panels:
        for axes in panels:
            axes.set_axis_off()
        for axes, form_type in zip(panels, types, strict=False):
            axes.imshow(form_type.pictures[0], cmap="gray", vmin=0, vmax=255)
            axes.set_title(",\n".join(form_type.labels["en"].rsplit(", ", 1)), fontsize=8)


def _legend(axes: Axes) -> None:
    handles, labels = axes.get_legend_handles_labels()
    axes.figure.legend(handles, labels, loc="outside lower center", ncols=len(labels))


def _classes(axes: Axes, windows: Windows, numbers: Floats, count: int, title: str) -> None:
    """A map of classes that are numbered from 1."""
    palette = ListedColormap(COLOURS[:count]) if count <= len(COLOURS) else colormaps["turbo"]
    image = _map(axes, windows, numbers, cmap=palette.resampled(count), vmin=0.5, vmax=count + 0.5)
    axes.figure.colorbar(
        image, axes.inset_axes((1.08, 0.2, 0.05, 0.6)), ticks=range(1, count + 1), label=title
    )


def _map(axes: Axes, windows: Windows, values: Floats, **colours: Any) -> AxesImage:
    """One pixel for each window, with a scale bar."""
    placement: dict[str, Any] = {"origin": "lower", "interpolation": "nearest"}
    axes.imshow(windows.gridded(np.ones(len(windows)), fill=np.nan), cmap=_LEFT_OUT, **placement)
    image = axes.imshow(windows.gridded(values, fill=np.nan), **colours, **placement)
    bar = AnchoredSizeBar(
        axes.transData, 1000 / windows.stride, "1 km", "upper left", frameon=False
    )
    axes.add_artist(bar)
    axes.set_axis_off()
    return image
