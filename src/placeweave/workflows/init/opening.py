"""The top of a new project file: its title, area and grid."""

import math
from collections.abc import Sequence
from importlib.resources import files

import jinja2
import numpy as np
import shapely

from placeweave.project.file import FORMAT, ProjectSettings
from placeweave.project.kinds import KINDS
from placeweave.workflows.init import writing
from placeweave.workflows.init.proposal import Proposal

_EXAMPLE_BOUNDS = [113.22, 23.1, 113.3, 23.15]
_SIZES = (100, 250, 500, 1000, 2500, 5000, 10_000, 25_000, 100_000)
_MOST_CELLS = 25_000
_METRES_IN_A_DEGREE = 111_000


def opening(settings: ProjectSettings, proposals: Sequence[Proposal], *, is_empty: bool) -> str:
    located = [p for p in proposals if p.geometries is not None and not p.obstacle]
    bounds = _bounds(located)
    kinds = [kind for proposal in located if (kind := KINDS.get(proposal.kind or ""))]
    # Without places to lay a grid around, rows can only be counted within an area.
    needs_area = bool(kinds) and all(kind.by_region for kind in kinds)
    text = files(__package__).joinpath("project.toml.jinja").read_text("utf-8")
    template: jinja2.Template = jinja2.Template(text, trim_blocks=True)
    return template.render(
        format=FORMAT,
        title=writing.value(settings.title),
        base=writing.value(settings.base),
        data=writing.value(settings.data),
        bounds=writing.value(bounds),
        off="" if needs_area else "# ",
        size=_cell_size(bounds) if needs_area else _SIZES[0],
        is_empty=is_empty,
    )


def _bounds(located: Sequence[Proposal]) -> list[float]:
    """Around the data, except strays that lie further out than most of it is wide."""
    boxes = [shapely.bounds(proposal.geometries).reshape(-1, 2) for proposal in located]
    corners = np.concatenate([np.empty((0, 2)), *boxes])
    if not len(corners := corners[~np.isnan(corners).any(axis=1)]):
        return _EXAMPLE_BOUNDS
    low, high = np.percentile(corners, [2, 98], axis=0, method="nearest")
    reach = max(*(high - low), 0.05)
    near = corners[((corners >= low - reach) & (corners <= high + reach)).all(axis=1)]
    west_south = np.floor(100 * near.min(axis=0) - 0.1) / 100
    east_north = np.ceil(100 * near.max(axis=0) + 0.1) / 100
    return [float(edge) for edge in np.clip([*west_south, *east_north], -180, 180)]


def _cell_size(bounds: list[float]) -> int:
    west, south, east, north = bounds
    area = (east - west) * (north - south) * math.cos(math.radians(south)) * _METRES_IN_A_DEGREE**2
    return next((size for size in _SIZES if area / size**2 <= _MOST_CELLS), _SIZES[-1])
