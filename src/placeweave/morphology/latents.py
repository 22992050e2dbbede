"""Latents on disk, as a NumPy file that grows window by window and survives a kill."""

import glob
import hashlib
import json
import math
import shutil
import time
from collections.abc import Callable, Generator, Iterator
from contextlib import closing
from dataclasses import dataclass, replace
from datetime import timedelta
from functools import cached_property
from itertools import chain, islice
from pathlib import Path
from typing import BinaryIO

import numpy as np
from filelock import FileLock
from numpy.lib import format as npy

from placeweave.arrays import Floats
from placeweave.errors import InputError
from placeweave.files import cache_folder, flush
from placeweave.morphology.encoders import Encoder, identity, load_encoder
from placeweave.morphology.footprints import Footprints
from placeweave.morphology.lattice import Windows
from placeweave.morphology.windows import blocks, draw_block
from placeweave.progress import log, progress
from placeweave.project.morphology import EncoderSettings, WindowSettings
from placeweave.text import counted

FORMAT = 1
KEY_LENGTH = 20
SECONDS_TO_TIME = 0.25

Batches = Generator[Floats, None, None]


@dataclass(frozen=True, eq=False)
class Encoding:
    """All that decides the latents of some windows."""

    footprints: Footprints
    windows: Windows
    drawing: WindowSettings
    encoder: EncoderSettings

    @cached_property
    def key(self) -> str:
        drawing = [self.drawing.size, self.drawing.pixels, self.drawing.max_floors]
        parts = json.dumps([FORMAT, self.footprints.digest, drawing, identity(self.encoder)])
        return hashlib.sha256(parts.encode() + self.windows.corners.tobytes()).hexdigest()[
            :KEY_LENGTH
        ]

    def batches(self) -> Batches:
        """The latents in order, computed in this process."""
        return self.batches_by(load_encoder(self.encoder))

    def batches_by(self, encoder: Encoder) -> Batches:
        pictures = chain.from_iterable(
            draw_block(self.footprints, block, self.drawing) for block in blocks(self.windows)
        )
        while batch := list(islice(pictures, encoder.batch)):
            yield encoder(batch)


Source = Callable[[Encoding], Batches]
"""Where latents are computed: `Encoding.batches`, or a cluster's `batches`."""


def cached(encoding: Encoding, source: Source = Encoding.batches) -> Path:
    """The file of these latents in the user's cache, as float16, made if it is not there."""
    path = cache_folder("latents") / f"{encoding.key}.npy"
    with FileLock(path.with_suffix(".cached.lock")):
        if not path.exists():
            write(encoding, path, dtype="float16", source=source)
    return path


def write(
    encoding: Encoding, path: Path, *, dtype: str = "float32", source: Source = Encoding.batches
) -> None:
    """Write the latents to a .npy file, going on from where the same work was interrupted."""
    draft = path.with_name(f".{path.name}.{encoding.key}.{dtype}.partial")
    path.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(cache_folder("latents") / f"{encoding.key}.lock"):
        total, done = len(encoding.windows), _keep_whole_windows(draft)
        if done:
            log.info("Going on after %s windows that were encoded before.", f"{done:,}")
        if done < total:
            rest = replace(encoding, windows=encoding.windows[done:])
            with closing(source(rest)) as batches, draft.open("ab") as file:
                for batch in reported(batches, total - done, encoding.encoder.label):
                    rows = np.ascontiguousarray(batch, dtype)
                    if not file.tell():
                        _begin(file, rows, total, path)
                    file.write(rows.data)
                    file.flush()
        flush(draft)
        draft.replace(path)
    for abandoned in path.parent.glob(f".{glob.escape(path.name)}.{'?' * KEY_LENGTH}.*.partial"):
        abandoned.unlink(missing_ok=True)


def _begin(file: BinaryIO, first: Floats, total: int, path: Path) -> None:
    needed, free = total * first[0].nbytes, shutil.disk_usage(path.parent).free
    if needed > free:
        raise InputError(
            f"The latents need {needed / 1e9:,.1f} GB, and {path.parent} has {free / 1e9:,.1f} GB "
            "free. Use a longer stride, or another disk (PLACEWEAVE_CACHE moves the cache)."
        )
    header = {"descr": first.dtype.str, "fortran_order": False, "shape": (total, *first.shape[1:])}
    npy.write_array_header_1_0(file, header)


def _keep_whole_windows(draft: Path) -> int:
    """Cut off what a kill left half written, and count the windows that remain."""
    with draft.open("a+b") as file:
        file.seek(0)
        try:
            npy.read_magic(file)
            shape, _, dtype = npy.read_array_header_1_0(file)
        except ValueError:
            file.truncate(0)
            return 0
        start, size = file.tell(), math.prod(shape[1:]) * dtype.itemsize
        done: int = (draft.stat().st_size - start) // size
        file.truncate(start + done * size)
        return done


def reported(batches: Iterator[Floats], total: int, encoder: str) -> Iterator[Floats]:
    """Pass the batches on, saying how long they will take as soon as that can be told."""
    log.info("Encoding %s with %s.", counted(total, "window"), encoder)
    # The first batch also pays for loading the encoder, so the clock starts after it.
    yield (first := next(batches))
    start, timed, announced = time.monotonic(), 0, False
    with progress("Encoding", total - len(first)) as advance:
        for batch in batches:
            timed, seconds = timed + len(batch), time.monotonic() - start
            if not announced and seconds >= SECONDS_TO_TIME:
                left = timedelta(seconds=round(seconds / timed * (total - len(first) - timed)))
                log.info("Expected time: %s. If stopped, the same command goes on.", left)
                announced = True
            advance(len(batch))
            yield batch
