"""Releases on disk: immutable folders, and a pointer to the current one.

releases/
  current              the id of the release in use
  rolled-back          empty, and there from a rollback until the next explicit build
  ID/manifest.json
  ID/parts/NAME.nq     the data, with NAME.parquet as its twin for bulk reading
  ID/store/            Oxigraph
  ID/ontology/ shapes/ sparql/ runs/
  .cache/ID/           indexes and dumps, which can be made again
"""

from __future__ import annotations

import fcntl
import json
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from placeweave import files
from placeweave.errors import InputError, check_format, suggestion
from placeweave.progress import log
from placeweave.project import Project
from placeweave.store.manifest import FORMAT, Manifest, Part, Role

if TYPE_CHECKING:
    import polars as pl

    from placeweave.ontology import Ontology

MANIFEST = "manifest.json"


@dataclass(frozen=True)
class Release:
    """One immutable build of a project."""

    folder: Path

    @property
    def id(self) -> str:
        return self.folder.name

    @cached_property
    def manifest(self) -> Manifest:
        path = self.folder / MANIFEST
        try:
            content = json.loads(path.read_bytes())
            check_format(path, content["format"], FORMAT)
            return Manifest.model_validate(content)
        except (ValueError, KeyError, TypeError) as error:
            raise InputError(f"{path} is damaged. Restore it, or remove its folder.") from error

    @property
    def store_folder(self) -> Path:
        return self.folder / "store"

    def parts(self, *roles: Role) -> list[Part]:
        """The parts that have one of these roles, or all of them."""
        return [part for part in self.manifest.parts if not roles or part.role in roles]

    def part_file(self, part: Part) -> Path:
        return self.folder / "parts" / f"{part.name}.nq"

    def part_files(self, *roles: Role) -> list[Path]:
        return [self.part_file(part) for part in self.parts(*roles)]

    def quads(self, *roles: Role) -> pl.LazyFrame:
        """A triple frame with `g` and `entailed`. A triple may stand in two parts."""
        from placeweave.store.parts import scan

        return scan(self.part_files(*roles))

    def triples(self, *roles: Role) -> pl.LazyFrame:
        """The default graph's `s`, `p`, `o` and `entailed`: by default, of the facts alone."""
        from placeweave.store.parts import default_graph

        return default_graph(self.quads(*roles or ("facts",)))

    def ontology_files(self) -> list[Path]:
        return sorted((self.folder / "ontology").glob("*.ttl"))

    def shape_files(self) -> list[Path]:
        return sorted((self.folder / "shapes").glob("*.ttl"))

    def query_files(self) -> list[Path]:
        """The built-in queries and the project's, which replace built-in ones of the same name."""
        return sorted((self.folder / "sparql").glob("*.rq"))

    def ontology(self) -> Ontology:
        from placeweave.ontology import Ontology

        return Ontology.load(self.ontology_files())

    def run_folder(self, run_id: str) -> Path:
        return self.folder / "runs" / run_id

    @contextmanager
    def held(self) -> Iterator[None]:
        """Keep `Releases.prune`, in any process, from deleting the release."""
        with (self.folder / MANIFEST).open("rb") as file:
            fcntl.flock(file, fcntl.LOCK_SH)
            yield

    def cache_folder(self) -> Path:
        """Beside the release or, where that is read-only, in the user's cache."""
        beside = self.folder.parent
        root = beside / ".cache" if os.access(beside, os.W_OK) else _cache_elsewhere(beside)
        (folder := root / self.id).mkdir(parents=True, exist_ok=True)
        return folder


def _cache_elsewhere(releases: Path) -> Path:
    """Whoever prunes the releases may not reach this user's cache, so it is cleared here."""
    root = files.cache_folder("releases") / files.digest(releases.resolve())[:16]
    for folder in root.glob("*"):
        if not (releases / folder.name).exists():
            shutil.rmtree(folder, ignore_errors=True)
    return root


@dataclass(frozen=True)
class Releases:
    """All the releases of a project."""

    folder: Path

    @classmethod
    def of(cls, project_folder: str | Path = ".") -> Releases:
        """Those of the project in a folder."""
        return cls(Project.open(project_folder).releases)

    def all(self) -> list[Release]:
        """Oldest first."""
        found = self.folder.glob(f"[!.]*/{MANIFEST}")
        return [Release(manifest.parent) for manifest in sorted(found)]

    def get(self, release_id: str) -> Release:
        """The release with this id."""
        known = {release.id: release for release in self.all()}
        if release_id not in known:
            advice = suggestion(release_id, known)
            raise InputError(f'{self.folder} has no release "{release_id}". {advice}')
        return known[release_id]

    def current_id(self) -> str | None:
        try:
            return (self.folder / "current").read_text().strip()
        except FileNotFoundError:
            return None

    def current(self) -> Release:
        """The one that is served and queried."""
        if (release_id := self.current_id()) is None:
            raise InputError(f"{self.folder.parent} has no release yet. Run: placeweave build")
        return self.get(release_id)

    def switch(self, release_id: str) -> Release:
        """Make a release the current one, in one step."""
        release = self.get(release_id)
        with files.replacing(self.folder / "current") as pointer:
            pointer.write_text(f"{release.id}\n")
        return release

    def roll_back(self, release_id: str) -> Release:
        """Make a release the current one, and keep it so until `build` is called."""
        release = self.get(release_id)
        self.rollback_mark.touch()
        return self.switch(release.id)

    @property
    def rollback_mark(self) -> Path:
        return self.folder / "rolled-back"

    def prune(self, keep: int) -> list[str]:
        """Delete all but the newest `keep`, the current one and any in use. Returns their ids."""
        with self.locked():
            releases = self.all()
            old = releases[: max(len(releases) - keep, 0)]
            return [r.id for r in old if r.id != self.current_id() and self._delete(r)]

    def _delete(self, release: Release) -> bool:
        with (release.folder / MANIFEST).open("rb") as file:
            try:
                fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                log.info("Keeping %s, which a server is using.", release.id)
                return False
            # Hidden first, so that an interrupted deletion leaves no half release.
            shutil.rmtree(release.folder.rename(self.folder / f".draft-{release.id}"))
        shutil.rmtree(self.folder / ".cache" / release.id, ignore_errors=True)
        return True

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Be the only writer. The system frees the lock if the process dies."""
        from filelock import FileLock, Timeout

        self.folder.mkdir(parents=True, exist_ok=True)
        lock = FileLock(self.folder / ".lock")
        try:
            lock.acquire(blocking=False)
        except Timeout:
            log.info("Waiting for another build of this project to finish.")
            lock.acquire()
        try:
            yield
        finally:
            lock.release()
