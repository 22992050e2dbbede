"""Which windows train a model, which steer it, and which test it."""

import math
from dataclasses import dataclass

import numpy as np
from scipy.ndimage import maximum_filter

from placeweave.arrays import Flags, Integers
from placeweave.morphology.lattice import Windows
from placeweave.project.morphology import SplitName

VALIDATION_PARTS = 5


@dataclass(frozen=True, eq=False)
class Split:
    """Indexes of windows. Searches and early stopping look at `validation`, never at `test`."""

    train: Integers
    validation: Integers
    test: Integers


@dataclass(frozen=True, eq=False)
class Folds:
    """Windows dealt into folds, a whole group at a time."""

    windows: Windows
    buffered: bool
    fold: Integers
    """For each window, the fold that tests it."""
    turn: Integers
    """For each window, its group's place in a second shuffle, which picks the validation part."""

    @classmethod
    def deal(
        cls,
        windows: Windows,
        name: SplitName,
        *,
        count: int,
        block: float,
        usable: Flags,
        seed: int,
    ) -> "Folds":
        """Folds with about as many usable windows each.

        `blocks` are squares of side `block`, with a buffer. `groups` are squares as large as a
        window, and `random` deals single windows: both let training and test windows overlap.
        """
        if name == "random":
            groups: Integers = np.arange(len(windows))
        else:
            groups = windows.tiles(block if name == "blocks" else windows.size)
        random = np.random.default_rng(seed)
        first, second = (random.permutation(groups.max() + 1)[groups] for _ in range(2))
        return cls(windows, name == "blocks", _parts(first, usable, count), second)

    def split(self, fold: int, chosen: Integers) -> Split:
        """One fold's split of the chosen windows, as indexes into `chosen`."""
        windows, test = self.windows[chosen], self.fold[chosen] == fold
        rest = ~self._near(windows, test)
        validation = rest & (_parts(self.turn[chosen], rest, VALIDATION_PARTS) == 0)
        train = rest & ~validation
        validation &= ~self._near(windows, train)
        return Split(np.flatnonzero(train), np.flatnonzero(validation), np.flatnonzero(test))

    def _near(self, windows: Windows, marked: Flags) -> Flags:
        """The marked windows and, with a buffer, all that overlap one."""
        if not self.buffered:
            return marked
        steps = math.ceil(windows.size / windows.stride) - 1
        near: Flags = maximum_filter(windows.gridded(marked), 2 * steps + 1, mode="constant")
        return near[windows.places]


def _parts(groups: Integers, counted: Flags, count: int) -> Integers:
    """Cut the groups, in the order of their numbers, into parts of about equal weight."""
    weights = np.bincount(groups, counted)
    middles = (np.cumsum(weights) - weights / 2) / max(weights.sum(), 1)
    parts: Integers = np.minimum(middles * count, count - 1).astype(int)
    return parts[groups]
