"""The built project that benchmarks read: the demo, or the same city at 6.2M triples."""

from pathlib import Path

from benchmarks.harness import PLACEWEAVE, Size, command, work_folder
from placeweave.project import PROJECT_FILE
from placeweave.workflows.demo import write_project


def city(size: Size) -> Path:
    """The project's folder. It is written once, and a build with no change is quick."""
    folder = work_folder(f"city-{size}")
    if not (folder / PROJECT_FILE).exists():
        write_project(folder, scale=1 if size == "large" else None)
    command([*PLACEWEAVE, "-C", folder, "build"])
    return folder
