"""Finished runs, as they lie in a project's `runs` folder."""

import json
from collections.abc import Callable
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from placeweave.errors import InputError, check_format
from placeweave.files import sha256
from placeweave.progress import log

FORMAT = 1
RECORD = "run.json"
METADATA = "metadata.nt"
RESULTS = "results.nt"
REPORT = "report.html"


@dataclass(frozen=True, kw_only=True)
class Run:
    """One finished run of a model stage."""

    folder: Path
    id: str
    iri: str
    stage: str
    label: str
    started: str
    finished: str
    release: str
    """The id of the release that it read."""
    facts_hash: str
    """The facts of that release. A run is stale where the facts differ."""
    settings: dict[str, Any]
    summary: dict[str, Any]
    """What the stage wants to know of the run later, in a form of its own."""
    published: list[str]
    """The files that a release carries, relative to the folder."""
    inputs: dict[str, str] = field(default_factory=dict)
    """The SHA-256 of each data file that it read beside the facts, by its name in the project."""

    def changed_inputs(self, resolve: Callable[[str], Path]) -> list[str]:
        """Those of `inputs` that are gone, or no longer what the run read."""
        return [
            name
            for name, checksum in self.inputs.items()
            if not resolve(name).is_file() or sha256(resolve(name)) != checksum
        ]

    def warn_stale(self, command: str) -> None:
        read = "facts, or the files that it read," if self.inputs else "facts"
        log.warning("The %s have changed since run %s. Run: placeweave %s", read, self.id, command)

    @property
    def metadata_file(self) -> Path:
        """N-Triples for the default graph."""
        return self.folder / METADATA

    @property
    def results_file(self) -> Path:
        """N-Triples for the graph that the run's IRI names."""
        return self.folder / RESULTS

    @property
    def report(self) -> Path:
        return self.folder / REPORT

    @property
    def files(self) -> list[Path]:
        """What a release must carry. `read_run` works on a folder that has these."""
        return [self.folder / name for name in (RECORD, *self.published)]

    def as_json(self) -> str:
        record = {"format": FORMAT, **asdict(self)}
        del record["folder"]
        return json.dumps(record, ensure_ascii=False, indent=1) + "\n"


def read_run(folder: Path) -> Run:
    path = folder / RECORD
    try:
        record = dict(json.loads(path.read_bytes()))
        check_format(path, record.pop("format"), FORMAT)
        return Run(folder=folder, **record)
    except (ValueError, TypeError, KeyError) as error:
        raise InputError(
            f"{path} is damaged ({error}). Restore it, or remove the folder of this run."
        ) from error


def stored_runs(folder: Path, stage: str | None = None) -> list[Run]:
    """The finished runs in a folder, oldest first."""
    runs = (read_run(record.parent) for record in folder.glob(f"[!.]*/{RECORD}"))
    return sorted((run for run in runs if stage in (None, run.stage)), key=lambda run: run.finished)


def published_runs(release: Path, stage: str) -> list[Run]:
    """The runs that a release's folder carries. These answer questions, so a rollback holds."""
    return stored_runs(release / "runs", stage)
