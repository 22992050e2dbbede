"""The built project that benchmarks read: the demo's city, at one of three sizes."""

from pathlib import Path

from benchmarks.harness import PLACEWEAVE, Size, command, work_folder
from placeweave.project import PROJECT_FILE
from placeweave.workflows.demo import write_project

SCALES: dict[Size, int | None] = {"small": None, "large": 1, "tenfold": 10}
"""The city in multiples of the first paper's 6.2M triples. The small one is the demo."""


def city(size: Size) -> Path:
    """The project's folder. It is written once, and a build with no change is quick."""
    folder = work_folder(f"city-{size}")
    if not (folder / PROJECT_FILE).exists():
        write_project(folder, scale=SCALES[size])
    command([*PLACEWEAVE, "-C", folder, "build"])
    return folder
