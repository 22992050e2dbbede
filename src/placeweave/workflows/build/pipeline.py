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
        checksum = inputs_hash(project)
        current = releases.current() if releases.current_id() and not full else None
        if current and current.manifest.inputs_hash == checksum:
            log.info("Nothing has changed since release %s.", current.id)
            return current

        from placeweave.workflows.build.stages import make_release

        return make_release(project, releases, current, checksum, full=full)
