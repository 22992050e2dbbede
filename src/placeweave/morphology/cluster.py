"""Encoding on a Dask cluster, a block of windows to a task."""

from collections import deque
from concurrent.futures import CancelledError
from dataclasses import dataclass, replace
from functools import cache
from itertools import islice

import numpy as np
from distributed import Client, Future, KilledWorker

from placeweave.arrays import Floats
from placeweave.errors import InputError, PlaceweaveError
from placeweave.morphology.encoders import load_encoder
from placeweave.morphology.latents import Batches, Encoding
from placeweave.morphology.lattice import Windows
from placeweave.morphology.windows import blocks
from placeweave.progress import log

TASKS_PER_THREAD = 3
SECONDS_TO_CONNECT = 10

_workers_encoder = cache(load_encoder)


@dataclass(frozen=True)
class Cluster:
    """A running scheduler. Its workers need Placeweave, and none of the user's files."""

    address: str

    def batches(self, encoding: Encoding) -> Batches:
        """The latents in order. Dask gives the block of a worker that dies to another."""
        with self._connect() as client:
            tasks = (
                client.submit(_encode, _part(encoding, block), pure=False, priority=-number)
                for number, block in enumerate(blocks(encoding.windows))
            )
            if not client.nthreads():
                log.info("Waiting for a worker to join %s.", self.address)
            # Only a few blocks are ahead of the one being written, which bounds workers' memory.
            ahead: deque[Future[Floats]] = deque()
            while True:
                room = TASKS_PER_THREAD * max(sum(client.nthreads().values()), 1) - len(ahead)
                ahead.extend(islice(tasks, max(room, 0)))
                if not ahead:
                    return
                try:
                    yield ahead.popleft().result()
                except (KilledWorker, CancelledError) as error:
                    raise PlaceweaveError(
                        f"The cluster at {self.address} gave up on a block: {error}\n"
                        "Run the same command to go on from there."
                    ) from error

    def _connect(self) -> Client:
        try:
            return Client(self.address, timeout=SECONDS_TO_CONNECT, set_as_default=False)
        except (OSError, ValueError) as error:
            raise InputError(
                f"No Dask scheduler answers at {self.address} ({error}). "
                "Give the address that `dask scheduler` prints."
            ) from error


def _part(encoding: Encoding, block: Windows) -> Encoding:
    west, south, east, north = block.bounds
    # A window starts at the nearest pixel, which may lie just outside its bounds.
    pixel = encoding.drawing.size / encoding.drawing.pixels
    nearby = encoding.footprints.near((west - pixel, south - pixel, east + pixel, north + pixel))
    return replace(encoding, footprints=nearby, windows=block)


def _encode(part: Encoding) -> Floats:
    return np.concatenate(list(part.batches_by(_workers_encoder(part.encoder))))
