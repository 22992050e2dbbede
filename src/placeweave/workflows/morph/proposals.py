"""A user's design schemes and their site, set into the city of a study."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import shapely
from safetensors.numpy import load_file

from placeweave import sources
from placeweave.errors import InputError
from placeweave.morphology import schemes
from placeweave.morphology.footprints import Footprints
from placeweave.morphology.lattice import Windows
from placeweave.progress import log
from placeweave.project.morphology import METRES_PER_FLOOR, MorphSettings, WindowSettings
from placeweave.project.tables import TableSettings
from placeweave.provenance.runs import Run
from placeweave.spatial.projection import Projection
from placeweave.text import counted
from placeweave.workflows.morph.city import City, read_areas
from placeweave.workflows.morph.evaluation import CITY
from placeweave.workflows.morph.setup import Setup


@dataclass(frozen=True, eq=False)
class Proposals:
    """One or more schemes for a site."""

    files: Sequence[str | Path]
    plans: list[Footprints]
    cities: list[Footprints]
    """The study's city, rebuilt with each."""
    site: shapely.Geometry
    projection: Projection

    @classmethod
    def read(
        cls,
        files: Sequence[str | Path],
        site_file: str | Path | None,
        run: Run,
        settings: MorphSettings,
        *,
        layer: str | Sequence[str] | None = None,
        site_layer: str | None = None,
        **columns: Any,
    ) -> Self:
        """`layer` is one for all the files, or one for each."""
        layers: Sequence[str | None] = [layer] if isinstance(layer, str) else layer or [None]
        if len(layers) not in (1, len(files)):
            raise InputError("Give one layer for both schemes, or one for each.")
        projection = Projection.named(run.summary["crs"])
        city = Footprints.from_arrays(load_file(run.folder / CITY))
        found = [
            _read_scheme(file, run, settings, {**columns, "layer": layers[n % len(layers)]})
            for n, file in enumerate(files)
        ]
        if not found[0].fits(projection):
            projection, city = found[0].projection, Footprints(city.shapes[:0], city.floors[:0])
        plans = [one.footprints_in(projection) for one in found]
        hulls = [shapely.convex_hull(shapely.geometrycollections(plan.shapes)) for plan in plans]
        if shapely.distance(hulls[0], hulls[-1]) > settings.windows.size:
            raise InputError(f"{files[0]} and {files[-1]} lie apart. Give schemes for one site.")
        site = shapely.convex_hull(shapely.union_all(hulls))
        if site_file:
            site = _read_site(site_file, site_layer, columns, projection)
        if not all(shapely.intersects(site, plan.shapes).any() for plan in plans):
            raise InputError(f"{site_file} lies apart from the footprints. Check its crs.")
        if not len(city.near(shapely.buffer(site, settings.scale / 2).bounds)):
            log.warning(
                "%s lies outside the city that the models learned from, at %.3f, %.3f (longitude, "
                "latitude). If it should not, check its crs.",
                files[0],
                *shapely.get_coordinates(projection.to_degrees(shapely.centroid([site])))[0],
            )
        cities = [schemes.rebuilt(city, site, plan) for plan in plans]
        return cls(files, plans, cities, site, projection)

    def windows(self, settings: WindowSettings) -> tuple[Windows, int]:
        """The windows in which every scheme can be scored, and how many the site has in all.

        A score that would leave out any of a scheme's buildings on the site is refused.
        """
        on_site = schemes.centred_on(self.site, settings)
        kept = schemes.in_range(self.cities, on_site, settings)
        for file, plan in zip(self.files, self.plans, strict=True):
            floors = plan.floors[shapely.intersects(self.site, plan.shapes)]
            if tall := int((floors > settings.max_floors).sum()):
                raise InputError(
                    f"{file} has {counted(tall, 'building')} of over {settings.max_floors} floors "
                    f"(up to {floors.max():.0f}), and the models know none so tall. Check the "
                    "unit of the heights, or raise max-floors under [morph.windows] and run: "
                    "placeweave morph evaluate"
                )
        for file, plan in zip(self.files, self.plans, strict=True):
            due = schemes.held(plan, on_site) & shapely.intersects(self.site, plan.shapes)
            lost = int((due & ~schemes.held(plan, kept.windows)).sum())
            if lost or not len(kept.windows):
                raise InputError(
                    f"{file}: a score would leave out {lost or len(plan):,} of its "
                    f"{counted(len(plan), 'building')}. Of the site's {len(on_site):,} windows, "
                    f"the study's filters remove {kept.causes}. Give a --site without those "
                    "buildings, or change the filters under [morph.windows] and run: "
                    "placeweave morph evaluate"
                )
        log.info(
            "Scoring %s of the site's %s.%s",
            *(f"{len(kept.windows):,}", counted(len(on_site), "window")),
            kept.causes and f" Removed {kept.causes}.",
        )
        return kept.windows, len(on_site)


def _read_scheme(
    file: str | Path, run: Run, settings: MorphSettings, columns: dict[str, Any]
) -> City:
    """Heights are in the study's unit if their column has the name of the study's."""
    study = settings.footprints
    if columns.get("floor_height") or not study or study.floor_height == METRES_PER_FLOOR:
        return Setup.of_file(file, **columns).city
    city = Setup.of_file(file, **columns | {"floor_height": study.floor_height}).city
    if not (column := city.height_column):
        return city
    known = study.height or run.summary.get("height_column") or ""
    if sources.header_key(column) != sources.header_key(known):
        raise InputError(
            f'{file}: the unit of "{column}" is unclear, as the study has floors of '
            f"{study.floor_height:g} in a column of its own. Give --floor-height: "
            "3 for metres, 10 for feet."
        )
    log.info('%s: a floor is %g in "%s", as in the study.', file, study.floor_height, column)
    return city


def _read_site(
    file: str | Path, layer: str | None, columns: dict[str, Any], projection: Projection
) -> shapely.Geometry:
    """A plain table takes the schemes' `wkt` and `crs`. A GIS layer has its own."""
    settings = TableSettings(file=str(file), layer=layer)
    if (table := sources.read_table(file, layer=layer)).shapes is None:
        wkt = columns.get("wkt")
        settings = settings.changed(wkt=wkt and table.find(wkt), crs=columns.get("crs"))
    return shapely.union_all(read_areas(settings, Path, projection))
