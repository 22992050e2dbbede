"""`build` on the demo's city: in full beside Oxigraph's bare load, unchanged, and after an edit."""

import shutil
import sys
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import polars as pl

from benchmarks.city import SCALES
from benchmarks.harness import PLACEWEAVE, ROOT, Figure, Size, command, seconds, work_folder
from placeweave.provenance import results
from placeweave.provenance.drafts import Plan, drafting
from placeweave.store.facts import Facts
from placeweave.store.releases import Releases
from placeweave.vocabulary import PW
from placeweave.workflows.build import build
from placeweave.workflows.demo import write_project


def run(size: Size) -> Iterator[Figure]:
    with TemporaryDirectory(dir=work_folder("building")) as scratch:
        folder = write_project(Path(scratch, "city"), scale=SCALES[size])
        arguments = [*PLACEWEAVE, "-C", folder, "build"]
        full = command(arguments)
        release = Releases(folder / "releases").current()
        work = f"build, {release.manifest.triples:,} triples"
        bare = _bare_load(release.part_files(), Path(scratch)) if size != "tenfold" else None
        peer = "Oxigraph's load and optimise"
        yield Figure(work, "command line", full.seconds, "s", full.megabytes, peer, bare)

        unchanged = command(arguments)
        yield Figure(
            "build, no change", "command line", unchanged.seconds, "s", unchanged.megabytes
        )
        _move_a_building(folder)
        edited = command(arguments)
        work = "build, one heritage row renamed and moved"
        yield Figure(work, "command line", edited.seconds, "s", edited.megabytes)
        _move_a_building(folder)
        yield Figure(work, "Python", seconds(lambda: build(folder)), "s")
        work = f"build, one new model run of {_add_a_run(folder):,} triples"
        with_run = command(arguments)
        yield Figure(work, "command line", with_run.seconds, "s", with_run.megabytes)


def _bare_load(part_files: list[Path], scratch: Path) -> float:
    with (whole := scratch / "all.nq").open("wb") as target:
        for file in part_files:
            with file.open("rb") as part:
                shutil.copyfileobj(part, target)
    peer = [sys.executable, "-m", "benchmarks.oxigraph_peer", scratch / "store", whole]
    return command(peer, cwd=ROOT).seconds


def _add_a_run(folder: Path) -> int:
    """A synthetic run of an embedding's size: a vector row for each place, and some neighbours."""
    release = Releases.of(folder).current()
    manifest = release.manifest
    places = Facts(release.triples()).instances(PW.Place).str.strip_chars("<>")
    pairs = pl.DataFrame({"subject": places.head(12_000), "value": places.tail(12_000)})
    plan = Plan(
        stage="embed",
        base=manifest.base,
        release=release.id,
        facts_hash=manifest.facts_hash,
        seed=0,
        settings={},
    )
    with drafting(folder / "runs", plan) as draft:
        neighbours = results.neighbours(draft.iri, pairs.with_columns(score=0.5, rank=1))
        frames = [results.vector_rows(places), neighbours]
        draft.finish(label="Synthetic run", algorithm="none", scores=[], results=frames)
    return sum(map(len, frames))


def _move_a_building(folder: Path) -> None:
    table = pl.read_csv(file := folder / "data" / "buildings.csv", infer_schema=False)
    table[0, "name"] += " Annex"
    table[0, "longitude"] = f"{float(table[0, 'longitude']) + 0.002:.5f}"
    table.write_csv(file)
