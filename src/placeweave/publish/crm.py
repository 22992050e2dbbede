"""The CIDOC CRM view of a release, in which its short properties become the CRM's long paths."""

from pathlib import Path

import polars as pl
import pyoxigraph as ox

from placeweave import triples
from placeweave.progress import progress
from placeweave.resources import built_in
from placeweave.store.engine import Engine
from placeweave.store.releases import Release


def query_files() -> list[Path]:
    return sorted((built_in("sparql") / "crm").glob("*.rq"))


def view(release: Release) -> pl.DataFrame:
    """The union of what the queries in `sparql/crm` construct, in a fixed order."""
    engine, files, frames = Engine.open(release), query_files(), []
    with progress("Deriving the CRM view", len(files)) as advance:
        for file in files:
            constructed = engine.query(file.read_text("utf-8")).triples()
            frames.append(triples.from_quads(ox.Quad(*triple) for triple in constructed).drop("g"))
            advance(1)
    return pl.concat(frames).unique().sort("s", "p", "o")
