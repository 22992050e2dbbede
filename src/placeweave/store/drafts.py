"""A release in the making. It takes its name, and becomes current, only once it is whole."""

import shutil
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path

import polars as pl

from placeweave import __version__, files
from placeweave.arrays import Bounds
from placeweave.ontology import Ontology
from placeweave.progress import progress, recording_warnings
from placeweave.store import census, loading, parts
from placeweave.store.manifest import Description, Grid, Manifest, Part, Role, RunEntry
from placeweave.store.releases import MANIFEST, Release, Releases

Maker = Callable[[], Iterable[pl.DataFrame]]
"""Gives a part's triple frames. The warnings that it logs are kept as the part's notices."""


class Draft:
    """Parts are made in `releases/.parts` under their keys, where the next build finds them."""

    def __init__(self, releases: Releases) -> None:
        self.folder = releases.folder / ".draft-build"
        self.parts: dict[str, Part] = {}
        self._releases = releases
        self._shelf = releases.folder / ".parts"
        self._keys: set[str] = set()
        self._loader: loading.Loader | None = None
        self.folder.mkdir()
        self._shelf.mkdir(exist_ok=True)

    def add(
        self, name: str, role: Role, *, key: str, make: Maker, ontology: Ontology | None = None
    ) -> Part:
        """Add or replace a part. `make` is called only if no earlier build had the same key."""
        key = files.digest(name, role, key)
        record = self._shelf / f"{key}.json"
        part_file = record.with_suffix(".nq")
        if not all(file.exists() for file in (record, part_file, parts.twin(part_file))):
            # A release may share these files, so they are never written over.
            for remnant in self._shelf.glob(f"{key}.*"):
                remnant.unlink()
            with progress(f"Making {name}"), recording_warnings() as notices:
                count = parts.write(make(), part_file, ontology)
            checksum = files.sha256(part_file)
            part = Part(
                name=name, role=role, sha256=checksum, triples=count, key=key, notices=(*notices,)
            )
            with files.replacing(record) as file:
                file.write_text(part.model_dump_json(), encoding="utf-8")
        self._keys.add(key)
        part = Part.model_validate_json(record.read_bytes())
        if replaced := self.parts.get(name):
            part = part.model_copy(update={"notices": replaced.notices + part.notices})
        self.parts[name] = part
        if self._loader:
            self._loader.add(part_file)
        return part

    def forget(self) -> None:
        """Drop the parts kept for reuse. Releases have their own names for them."""
        for file in self._shelf.iterdir():
            file.unlink()

    def copy(self, source: Path, name: str) -> None:
        target = self.folder / name
        target.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(source, target)

    def quads(self, chosen: Iterable[Part]) -> pl.LazyFrame:
        return parts.scan(self._files(chosen))

    def having(self, *roles: Role) -> list[Part]:
        return [part for part in self.parts.values() if part.role in roles]

    @property
    def facts_hash(self) -> str:
        return files.digest(sorted(part.sha256 for part in self.having("facts") if part.triples))

    def begin_loading(self) -> loading.Loader:
        """Load the parts so far, and each later one as it is added. None may be replaced now."""
        self._loader = loading.Loader(Release(self.folder).store_folder)
        self._loader.add(*self._files(self.parts.values()))
        return self._loader

    def close_store(self) -> None:
        if self._loader:
            self._loader.stop()
        self._loader = None

    @contextmanager
    def filling_store(self, previous: Release | None) -> Iterator[None]:
        """Complete the store while the block runs. An exception in the block stops that."""
        with ThreadPoolExecutor(1) as pool:
            job = pool.submit(self._fill_store, previous)
            try:
                yield
                job.result()
            finally:
                self.close_store()

    def describe(
        self,
        description: Description,
        *,
        inputs_hash: str,
        bounds: Bounds | None,
        grid: Grid | None = None,
        runs: Iterable[RunEntry] = (),
    ) -> Manifest:
        if self._loader:
            self._loader.wait()
        facts = census.take(parts.default_graph(self.quads(self.having("facts"))))
        others = parts.default_graph(self.quads(self.having("ontology", "metadata")))
        return Manifest(
            **description.model_dump(),
            placeweave=__version__,
            created=datetime.now(UTC),
            inputs_hash=inputs_hash,
            facts_hash=self.facts_hash,
            triples=census.with_others(facts, others),
            entities=facts.entities,
            classes=facts.classes,
            properties=facts.properties,
            bounds=bounds,
            grid=grid,
            parts=tuple(part for part in self.parts.values() if part.triples or part.notices),
            runs=tuple(runs),
        )

    def publish(self, manifest: Manifest) -> Release:
        for part in manifest.parts:
            (source,), target = self._files([part]), Release(self.folder).part_file(part)
            files.share(source, target)
            files.share(parts.twin(source), parts.twin(target))
        (self.folder / MANIFEST).write_text(manifest.model_dump_json(indent=2), encoding="utf-8")
        for file in self.folder.rglob("*"):
            if file.is_file():
                files.flush(file)

        release_id = f"{manifest.created:%Y%m%d-%H%M%S-%f}"[:-3]
        self.folder.rename(self._releases.folder / release_id)
        release = self._releases.switch(release_id)
        for file in self._shelf.iterdir():
            if file.stem not in self._keys:
                file.unlink()
        return release

    def _files(self, chosen: Iterable[Part]) -> list[Path]:
        return [self._shelf / f"{part.key}.nq" for part in chosen]

    def _fill_store(self, previous: Release | None) -> None:
        if not (previous and self._amend(previous)):
            (self._loader or self.begin_loading()).finish()

    def _amend(self, previous: Release) -> bool:
        everything = self._files(self.parts.values())
        before = {part.sha256: previous.part_file(part) for part in previous.parts()}
        now = {p.sha256: file for p, file in zip(self.parts.values(), everything, strict=True)}
        return loading.amend(
            Release(self.folder).store_folder,
            everything,
            old_store=previous.store_folder,
            gone=[file for checksum, file in before.items() if checksum not in now],
            new=[file for checksum, file in now.items() if checksum not in before],
        )


@contextmanager
def drafting(releases: Releases, *, reuse: bool = True) -> Iterator[Draft]:
    """A new draft. The caller holds `releases.locked()`, so other drafts are of dead builds."""
    for remnant in releases.folder.glob(".draft-*"):
        shutil.rmtree(remnant)
    draft = Draft(releases)
    if not reuse:
        draft.forget()
    try:
        yield draft
    finally:
        draft.close_store()
        shutil.rmtree(draft.folder, ignore_errors=True)
