"""What every morph command starts from: settings, and the city and windows that they describe."""

from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import numpy as np
import shapely

from placeweave.arrays import Floats
from placeweave.errors import InputError
from placeweave.morphology import latents, metrics
from placeweave.morphology.inputs import Inputs
from placeweave.morphology.lattice import Windows
from placeweave.morphology.overlay import Overlay
from placeweave.morphology.windows import Selection, select
from placeweave.progress import log
from placeweave.project import Project
from placeweave.project.morphology import EncoderSettings, MorphSettings
from placeweave.project.outputs import check_output
from placeweave.workflows.area import study_area
from placeweave.workflows.morph.city import City, Resolve, in_metres, read_city

# A straight edge in degrees is a curve in metres, so it is projected in pieces of this length.
_PIECE_DEGREES = 0.01


@dataclass(frozen=True, eq=False)
class Setup:
    """Settings, with the footprints and windows that they describe, read when first needed."""

    settings: MorphSettings
    project: Project | None = None

    @classmethod
    def of_project(cls, folder: str | Path) -> Self:
        """From a project's `[morph]` table."""
        project = Project.open(folder)
        return cls(project.settings.morph, project)

    @classmethod
    def of_file(cls, footprints: str | Path, **columns: Any) -> Self:
        """For footprints outside any project. The keywords are those of `[morph.footprints]`."""
        return cls(MorphSettings()).changed(footprints={"file": str(footprints), **columns})

    def changed(self, **changes: Any) -> Self:
        """With other settings, such as `windows={"stride": 100}`. None changes nothing."""
        return replace(self, settings=self.settings.changed(**changes))

    @property
    def resolve(self) -> Resolve:
        return self.project.path if self.project else Path

    @property
    def encoder(self) -> EncoderSettings:
        """With the paths that a project gives taken from its folder."""
        encoder, folder = self.settings.encoder, self.project.folder if self.project else Path()
        weights = encoder.weights and (folder / encoder.weights).resolve()
        vae = str((folder / encoder.vae).resolve()) if (folder / encoder.vae).is_dir() else None
        return encoder.model_copy(update={"weights": weights, "vae": vae or encoder.vae})

    @cached_property
    def city(self) -> City:
        if not self.settings.footprints:
            raise InputError(
                "The project names no footprints. Add to placeweave.toml:\n"
                '[morph.footprints]\nfile = "buildings.gpkg"\nheight = "height"'
            )
        return read_city(self.settings.footprints, self.resolve, gaps=self.settings.gaps)

    @cached_property
    def selection(self) -> Selection:
        selection = select(self.city.footprints, self.settings.windows, self._in_area())
        if not len(selection.windows):
            raise InputError(
                f"{selection} Check the unit of the heights, or change min-coverage or max-floors."
            )
        log.info("%s", selection)
        return selection

    def _in_area(self) -> Windows | None:
        """The windows that overlap the project's area, if it has one."""
        if not (area := self.project and study_area(self.project)):
            return None
        footprints, settings = self.city.footprints, self.settings.windows
        windows = Windows.over(footprints.bounds, size=settings.size, stride=settings.stride)
        outline = in_metres(shapely.segmentize([area], _PIECE_DEGREES), self.city.projection)
        if not (inside := Overlay(windows).touches(outline)).any():
            raise InputError("The footprints lie outside the project's area. Check their crs.")
        return windows[inside]

    def check_output(self, path: Path) -> None:
        """Refuse an output that would replace the footprints, or one of a project's files."""
        folder = self.project.folder if self.project else None
        check_output(path, *self.settings.files(self.resolve), folder=folder)

    def encoding(self, windows: Windows) -> latents.Encoding:
        return latents.Encoding(self.city.footprints, windows, self.settings.windows, self.encoder)

    def inputs(self) -> Inputs:
        """The metrics and latents of all windows. Latents come from the cache if they are there."""
        windows = self.selection.windows
        encoded: Floats = np.load(latents.cached(self.encoding(windows)), mmap_mode="r")
        log.info("Measuring %d metrics in each window.", len(metrics.METRICS))
        return Inputs(metrics.measure(self.city.footprints, windows), encoded)
