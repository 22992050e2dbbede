"""The one writer of runs. A run is a draft until it is finished, and then appears all at once."""

import json
import shutil
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from pathlib import Path
from secrets import token_hex
from typing import Any

import polars as pl
from filelock import FileLock, Timeout

from placeweave import triples
from placeweave.errors import InputError
from placeweave.files import digest, flush, replacing
from placeweave.provenance.metadata import Score, describe
from placeweave.provenance.runs import METADATA, RECORD, RESULTS, Run

_START = "start.json"
_SCRATCH = "scratch"


@dataclass(frozen=True, kw_only=True)
class Plan:
    """What a run is to do. An interrupted run is taken up again by an equal plan."""

    stage: str
    base: str
    release: str
    facts_hash: str
    seed: int
    settings: Mapping[str, Any] = field(default_factory=dict)
    """JSON values. Nested tables become dotted names in RDF."""
    inputs: Mapping[str, str] = field(default_factory=dict)
    """As in `Run`."""

    @property
    def key(self) -> str:
        read = self.facts_hash, self.inputs
        return digest(self.stage, self.base, read, self.seed, self.settings)[:12]


@dataclass(frozen=True)
class Draft:
    """A run under way. Files written into `folder` stay with the finished run."""

    plan: Plan
    folder: Path
    id: str
    started: str

    @property
    def iri(self) -> str:
        return f"{self.plan.base}run/{self.id}"

    @property
    def scratch(self) -> Path:
        """A folder for checkpoints. It survives a kill, and goes when the run is finished."""
        return self.folder / _SCRATCH

    def finish(
        self,
        *,
        label: str,
        algorithm: str,
        scores: Iterable[Score] = (),
        results: Iterable[pl.DataFrame] = (),
        published: Sequence[str] = (),
        vectors: Sequence[str] = (),
        packages: Sequence[str] = (),
        sources: Iterable[str] = (),
        summary: Mapping[str, Any] | None = None,
    ) -> Run:
        """Describe the run, and move it to its place.

        `results` are triple frames for the run's graph. `published` and `vectors` name files in
        the folder, which get a checksum and go into releases. The versions of `packages` are
        recorded, and `sources` are the IRIs of the sources whose facts the run used.
        """
        run = Run(
            folder=self.folder,
            id=self.id,
            iri=self.iri,
            stage=self.plan.stage,
            label=label,
            started=self.started,
            finished=_now(),
            release=self.plan.release,
            facts_hash=self.plan.facts_hash,
            settings={**self.plan.settings, "seed": self.plan.seed},
            summary=dict(summary or {}),
            published=sorted({*published, *vectors}),
            inputs=dict(self.plan.inputs),
        )
        metadata = describe(
            run,
            base=self.plan.base,
            algorithm=algorithm,
            scores=scores,
            vectors=vectors,
            packages=packages,
            sources=sources,
        )
        triples.write(metadata, self.folder / METADATA)
        with (self.folder / RESULTS).open("wb") as file:
            for frame in results:
                triples.write(frame, file)
        (self.folder / RECORD).write_text(run.as_json(), encoding="utf-8")
        for path in self.folder.rglob("*"):
            if path.is_file() and self.scratch not in path.parents:
                # safetensors writes for its owner alone, and a server may run as another user.
                shutil.copymode(self.folder / RECORD, path)
                flush(path)
        folder = self.folder.rename(self.folder.parent.with_name(self.id))
        shutil.rmtree(folder / _SCRATCH)
        (folder / _START).unlink()
        return replace(run, folder=folder)


@contextmanager
def drafting(runs: Path, plan: Plan) -> Iterator[Draft]:
    """The draft of a plan in a project's `runs` folder: a new one, or one that was interrupted."""
    folder = runs / ".drafts" / plan.key
    folder.parent.mkdir(parents=True, exist_ok=True)
    try:
        lock = FileLock(folder.with_suffix(".lock")).acquire(blocking=False)
    except Timeout:
        raise InputError(
            f"Another process is running {plan.stage} with the same settings in {runs}. "
            "Wait for it, or stop it."
        ) from None
    with lock:
        (folder / _SCRATCH).mkdir(parents=True, exist_ok=True)
        if not (folder / _START).exists():
            name = f"{plan.stage}-{datetime.now(UTC):%Y%m%d-%H%M%S}-{token_hex(2)}"
            with replacing(folder / _START) as path:
                path.write_text(json.dumps({"id": name, "started": _now()}))
        yield Draft(plan, folder, **json.loads((folder / _START).read_bytes()))


def save_results(run: Run, node: str, results: pl.DataFrame) -> None:
    """Add results to a finished run, in place of earlier ones at or under the IRI `node`."""
    earlier = (f"<{node}>".encode(), f"<{node}/".encode())
    with (
        FileLock(run.folder / ".lock"),
        replacing(run.results_file) as path,
        path.open("wb") as new,
        run.results_file.open("rb") as old,
    ):
        new.writelines(line for line in old if not line.startswith(earlier))
        new.flush()
        triples.write(results, new)


def _now() -> str:
    return datetime.now(UTC).isoformat(timespec="microseconds")
