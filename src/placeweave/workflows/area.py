"""A project's study area, which bounds both its graph and its study of urban form."""

import shapely

from placeweave import sources
from placeweave.errors import InputError
from placeweave.project import Project


def study_area(project: Project) -> shapely.Geometry | None:
    """In CRS84, if the project has one."""
    if (settings := project.settings.area) is None:
        return None
    if settings.outline is None:
        assert settings.bounds
        area = shapely.box(*settings.bounds)
    else:
        table = sources.load(settings.outline, project.path)
        area = shapely.union_all(table.geometries)
        if not area.area:
            raise InputError(f"{table.name} has no polygon, so it cannot be the area's outline.")
    shapely.prepare(area)
    return area
