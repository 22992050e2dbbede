"""Which windows a study can use at a scale, and what to change if they are too few."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations, product

import numpy as np

from placeweave.arrays import Flags, Integers
from placeweave.errors import InputError
from placeweave.morphology.lattice import Windows
from placeweave.morphology.neighbourhoods import Neighbourhoods
from placeweave.morphology.splits import Folds, Split
from placeweave.project.morphology import MorphSettings, SplitName

LEAST_TRAINING = 30
LEAST_SCORED = 3
ADVISED_SHARE = 0.25
"""A rule that keeps less of the windows than this earns a notice."""


@dataclass(frozen=True, eq=False)
class Design:
    """The windows of a study with its settings. It costs little, so it is checked first."""

    windows: Windows
    settings: MorphSettings

    def usable(self, scale: float) -> Flags:
        """Whether each window's neighbourhood is full enough."""
        return Neighbourhoods(self.windows, scale).fullness >= self.settings.share

    @cached_property
    def chosen(self) -> Integers:
        """The windows that are usable at the main scale."""
        return np.flatnonzero(self.usable(self.settings.scale))

    def splits(self, name: SplitName, scale: float, count: int) -> list[Split] | None:
        """The first `count` folds, as indexes into the usable windows; None if one is too small.

        A block belongs to the same fold at every scale.
        """
        settings, chosen = self.settings, np.flatnonzero(self.usable(scale))
        if not len(chosen) or scale < 2 * self.windows.stride:
            return None
        folds = Folds.deal(
            self.windows,
            name,
            count=settings.folds,
            block=settings.block,
            usable=self.usable(settings.scale),
            seed=settings.seed,
        )
        splits = [folds.split(fold, chosen) for fold in range(count)]
        return splits if all(map(_large_enough, splits)) else None

    def main_splits(self) -> list[Split]:
        if splits := self._main_splits:
            return splits
        if self.settings.scale < 2 * self.windows.stride:
            raise InputError(
                f"At a stride of {self.windows.stride:g} m, a neighbourhood of "
                f"{self.settings.scale:g} m holds one window. Make the scale twice the stride."
            )
        raise InputError(f"{self._outcome} That is too few to split. {self._advice(least=0)}")

    @property
    def notice(self) -> str | None:
        """Advice for a study that can run, but on a small part of its windows."""
        least = ADVISED_SHARE * len(self.windows)
        return f"{self._outcome} {self._advice(least)}" if len(self.chosen) < least else None

    @property
    def _main_splits(self) -> list[Split] | None:
        return self.splits(self.settings.split, self.settings.scale, self.settings.tested_folds)

    @property
    def _outcome(self) -> str:
        return (
            f"At a scale of {self.settings.scale:g} m, the {self.settings.share:.0%} rule leaves "
            f"{len(self.chosen):,} of {len(self.windows):,} windows."
        )

    def _advice(self, least: float) -> str:
        """The nearest settings that work and keep enough windows, changing as few as will do."""
        settings = self.settings
        smaller: dict[str, Sequence[float]] = {
            "share": [tenths / 10 for tenths in range(9, -1, -1) if tenths / 10 < settings.share],
            "scale": [scale for scale in range(3000, 0, -250) if scale < settings.scale],
            "block": [b for b in range(1200, 0, -150) if self.windows.size < b < settings.block],
        }
        for count in range(1, len(smaller) + 1):
            choices = map(dict, combinations(smaller.items(), count))
            if remedies := [found for choice in choices if (found := self._remedy(choice, least))]:
                return f"This would work: {', or '.join(remedies)}."
        return "No share, scale or block is enough: use a shorter stride or a larger area."

    def _remedy(self, choices: Mapping[str, Sequence[float]], least: float) -> str | None:
        """The first values of these settings that work together."""
        for values in product(*choices.values()):
            changes = dict(zip(choices, values, strict=True))
            other = Design(self.windows, self.settings.model_copy(update=changes))
            if len(other.chosen) >= least and other._main_splits:
                named = " and ".join(f"{name} = {value:g}" for name, value in changes.items())
                return f"{named} ({len(other.chosen):,} windows)"
        return None


def _large_enough(split: Split) -> bool:
    scored = min(len(split.validation), len(split.test))
    return len(split.train) >= LEAST_TRAINING and scored >= LEAST_SCORED
