"""Types of form, with names and pictures that people can read."""

from dataclasses import dataclass

import numpy as np

from placeweave.arrays import Floats, Integers, Pictures
from placeweave.morphology import forms, metrics
from placeweave.morphology.unknowns import known_mean
from placeweave.morphology.windows import draw
from placeweave.workflows.morph.setup import Setup

EXAMPLES = 3

# For each metric, the upper limits of its classes, with their words in English and Chinese.
_WORDS = {
    "coverage_ratio": (
        (0.22, "sparse", "稀疏"),
        (0.38, "open", "较开敞"),
        (np.inf, "compact", "紧凑"),
    ),
    "mean_footprint_area": (
        (250, "small buildings", "小体量"),
        (800, "medium buildings", "中等体量"),
        (np.inf, "large buildings", "大体量"),
    ),
}


@dataclass(frozen=True, eq=False)
class FormType:
    number: int
    members: Integers
    profile: dict[str, float]
    """The mean of each metric over its windows."""
    pictures: Pictures

    @property
    def labels(self) -> dict[str, str]:
        """By language."""
        words = [
            next((words for limit, *words in classes if self.profile[name] < limit), None)
            for name, classes in _WORDS.items()
        ]
        english, chinese = zip(*filter(None, words), strict=True)
        floors = round(self.profile["mean_floors"])
        return {
            "en": f"Type {self.number}: {floors}-storey, {', '.join(english)}",
            "zh": f"类型 {self.number}：{floors} 层、{'、'.join(chinese)}",
        }

    @property
    def picture_files(self) -> list[str]:
        return [f"form-type-{self.number}-{n + 1}.png" for n in range(len(self.pictures))]


def find_form_types(setup: Setup, signatures: Floats, table: Floats) -> list[FormType]:
    """Cluster the windows by their latents' signatures, and describe each cluster by metrics."""
    windows, settings = setup.selection.windows, setup.settings
    intensity = table[:, metrics.NAMES.index("floor_area_ratio")]
    found = forms.form_types(
        signatures,
        windows,
        intensity,
        count=settings.form_types,
        examples=EXAMPLES,
        seed=settings.seed,
    )
    types = []
    for number, examples in enumerate(found.examples):
        members = np.flatnonzero(found.of_window == number)
        profile = dict(zip(metrics.NAMES, known_mean(table[members]).tolist(), strict=True))
        pictures = draw(setup.city.footprints, windows[examples], settings.windows)
        types.append(FormType(number + 1, members, profile, figure_ground(pictures)))
    return types


def figure_ground(pictures: Pictures) -> Pictures:
    """Windows as people read plans: on white, the taller the darker, with low buildings visible."""
    return np.where(pictures > 0, 215 * (1 - np.sqrt(pictures / 255)), 255).astype(np.uint8)
