"""The entry to a build, which decides whether there is anything to do."""

from pathlib import Path

from placeweave.progress import log
from placeweave.project import Project
from placeweave.store.releases import Release, Releases
from placeweave.workflows.build.inputs import inputs_hash


def build(folder: str | Path = ".", *, full: bool = False) -> Release:
    """Build the project's sources into a validated release, and make it the current one.

    Only what has changed is made again, unless `full` is set. If anything fails, the current
    release stays as it is.

    Raises:
        InputError: A file or setting cannot be used.
        CheckError: The data violates the shapes.
    """
    project = Project.open(folder)
    releases = Releases(project.releases)
    with releases.locked():
        release = _up_to_date(project, releases, full=full)
        releases.rollback_mark.unlink(missing_ok=True)
        return release


def refresh(folder: str | Path) -> Release:
    """Build as a step of other work. That never undoes a rollback: its release is used as it is."""
    project = Project.open(folder)
    releases = Releases(project.releases)
    with releases.locked():
        if not releases.rollback_mark.exists():
            return _up_to_date(project, releases, full=False)
        log.warning(
            "After the rollback, release %s stays in use. Changes to your files and new results "
            "are not published until you run: placeweave build",
            releases.current_id(),
        )
        return releases.current()


def _up_to_date(project: Project, releases: Releases, *, full: bool) -> Release:
    checksum = inputs_hash(project)
    current = releases.current() if releases.current_id() and not full else None
    if current and current.manifest.inputs_hash == checksum:
        log.info("Nothing has changed since release %s.", current.id)
        return current

    from placeweave.workflows.build.stages import make_release

    return make_release(project, releases, current, checksum, full=full)
