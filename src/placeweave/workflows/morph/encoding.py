"""Footprints to a file of latents."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import polars as pl
import shapely

from placeweave.errors import InputError, needs_extra
from placeweave.morphology import latents
from placeweave.morphology.lattice import Windows
from placeweave.sources.writing import write_table
from placeweave.spatial.projection import Projection
from placeweave.workflows.morph.setup import Setup

TABLE = ".windows.csv"


@dataclass(frozen=True)
class Encoded:
    file: Path
    encoder: str
    shape: tuple[int, ...]
    removed: dict[str, int]
    """How many windows each filter took away."""


def encode(
    setup: Setup,
    output: str | Path | None = None,
    *,
    limit: int | None = None,
    half: bool = False,
    cluster: str | None = None,
) -> Encoded:
    """Encode the windows, or the first `limit` of them, here or on the Dask cluster at an address.

    `output` is a .npy file of float32, or of float16 with `half`, and the table of its windows
    goes beside it. With no `output` the latents go into the cache, where `evaluate` finds them.
    """
    output = Path(output) if output else None
    if output and output.suffix != ".npy":
        raise InputError(f"{output}: end the name in .npy.")
    if output:
        setup.check_output(output)
        setup.check_output(output.with_suffix(TABLE))
    source: latents.Source = latents.Encoding.batches
    if cluster:
        with needs_extra("cluster"):
            from placeweave.morphology.cluster import Cluster
        source = Cluster(cluster).batches

    encoding = setup.encoding(setup.selection.windows[:limit])
    label = encoding.encoder.label
    if output:
        latents.write(encoding, output, dtype="float16" if half else "float32", source=source)
        table = window_table(encoding.windows, setup.city.projection)
        write_table(table.with_columns(encoder=pl.lit(label)), output.with_suffix(TABLE))
    file = output or latents.cached(encoding, source)
    return Encoded(file, label, np.load(file, mmap_mode="r").shape, setup.selection.removed)


def window_table(windows: Windows, projection: Projection) -> pl.DataFrame:
    """The centre of each window, in degrees and in metres."""
    centres = projection.to_degrees(np.asarray(shapely.points(windows.centres)))
    longitude, latitude = shapely.get_coordinates(centres).round(6).T
    x, y = windows.centres.T
    columns = {"longitude": longitude, "latitude": latitude, "x": x, "y": y}
    return pl.DataFrame(columns).with_columns(crs=pl.lit(projection.crs)).with_row_index("window")
