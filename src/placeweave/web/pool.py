"""The workers that answer the public's queries, and the limits that they are held to.

Every query starts in the quick lane. One that is still running after a moment moves to the slow
lane and frees its place. If that lane is full it stays where it is, until it holds others up: then
it is stopped, and waits to start again. So quick queries never wait for slow ones to finish.
"""

import asyncio
import math
import pickle
from collections import deque
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import psutil

from placeweave.errors import PlaceweaveError
from placeweave.project.serving import ServeSettings
from placeweave.store import worker
from placeweave.store.local import is_spatial
from placeweave.store.messages import Answer, Job, LimitError, Request, Source

Gone = Callable[[], Awaitable[bool]]

_TICK = 0.05
_QUICK_CPU_SECONDS = 0.25
_QUICK_WAITING_SECONDS = 2
_SPARE_PLACES = 8
# What a worker spends once on starting and opening a store, and on importing Shapely and PROJ.
_START_CPU_SECONDS = 0.2
_SPATIAL_START_CPU_SECONDS = 0.75
_NICE_AFTER_CPU_SECONDS = 2


class BusyError(PlaceweaveError):
    """No worker could take the query."""


class GoneError(PlaceweaveError):
    """The client left before its answer."""


class _Lane:
    """Places to run in. Spare ones are lent while nothing moves, and `free` is then below zero."""

    def __init__(self, places: int, *, spare: int = 0) -> None:
        self.free = places
        self.waiting: deque[asyncio.Future[None]] = deque()
        self._spare = spare
        self._newest_next = False
        self._moved_at = self._lent_at = -math.inf

    @property
    def crowded(self) -> bool:
        """Whether a spare place is out, or was just now: a lookup returns it within a tick."""
        return self.free < 0 or _now() - self._lent_at < 2 * _TICK

    def take(self, *, waited: bool = False) -> bool:
        """Take a place, if there is one to be had at once."""
        stalled = waited and _now() - self._moved_at >= _TICK
        if self.free <= (-self._spare if stalled else 0):
            return False
        self.free -= 1
        if self.free < 0:
            self._lent_at = _now()
        return True

    def leave(self) -> None:
        self._moved_at = _now()
        if self.free < 0 or not self.waiting:
            self.free += 1
            return
        # Oldest and newest by turns: nobody starves, and a burst does not hold up all who follow.
        self._newest_next = not self._newest_next
        (self.waiting.pop if self._newest_next else self.waiting.popleft)().set_result(None)


class _Worker:
    def __init__(self) -> None:
        self.child, self._socket = worker.start()
        self.process = psutil.Process(self.child.pid)
        self.reusable = True
        self.warm: set[tuple[Source, bool]] = set()
        self._streams: tuple[asyncio.StreamReader, asyncio.StreamWriter] | None = None

    async def ask(self, job: Job) -> Answer | PlaceweaveError:
        try:
            if self._streams is None:
                self._streams = await asyncio.open_unix_connection(sock=self._socket, limit=2**22)
            reader, writer = self._streams
            writer.write(worker.framed(job))
            (size,) = worker.LENGTH.unpack(await reader.readexactly(worker.LENGTH.size))
            reply: Answer | PlaceweaveError = pickle.loads(await reader.readexactly(size))
        except (EOFError, OSError):
            self.reusable = False
            return LimitError(worker.CRASHED)
        return reply

    async def end(self) -> None:
        await asyncio.to_thread(worker.end, self.child)
        (self._streams[1] if self._streams else self._socket).close()


@dataclass
class _Turn:
    """One query's stay in the pool."""

    job: Job
    deadline: float
    gone: Gone
    lane: _Lane | None = None

    def move(self, lane: _Lane | None) -> None:
        if self.lane:
            self.lane.leave()
        self.lane = lane


class Pool:
    def __init__(self, settings: ServeSettings) -> None:
        self._settings = settings
        self._quick = _Lane(settings.workers, spare=_SPARE_PLACES)
        self._slow = _Lane(settings.slow_workers)
        self._idle = [_Worker() for _ in range(settings.workers)]
        self._ending: set[asyncio.Task[None]] = set()

    async def answer(self, source: Source, request: Request, gone: Gone) -> Answer:
        """Raises a QueryError, BusyError or GoneError, after stopping any work on the query."""
        timeout = self._settings.timeout
        # The worker's own alarm is for when this process is no longer there to stop it.
        turn = _Turn(Job(source, request, timeout + 5), _now() + timeout, gone)
        try:
            await self._enter(self._quick, turn)
            while (reply := await self._attempt(turn)) is None:
                turn.move(None)
                await self._enter(self._slow, turn)
        finally:
            turn.move(None)
        return worker.unwrapped(reply)

    async def close(self) -> None:
        while self._idle:
            self._end(self._idle.pop())
        await asyncio.gather(*self._ending)

    async def _enter(self, lane: _Lane, turn: _Turn) -> None:
        if lane.take():
            turn.lane = lane
            return
        if len(lane.waiting) >= self._settings.queue:
            raise BusyError(f"{len(lane.waiting)} queries are waiting already. Try again shortly.")
        place: asyncio.Future[None] = asyncio.get_running_loop().create_future()
        lane.waiting.append(place)
        try:
            while await _pending(place, turn):
                if lane.take(waited=True):
                    turn.lane = lane
                    return
                if _now() > turn.deadline:
                    limit = f"{self._settings.timeout:g} s"
                    raise BusyError(f"No worker came free in the limit of {limit}. Try again.")
        finally:
            if place.done():
                turn.lane = lane
            else:
                lane.waiting.remove(place)

    async def _attempt(self, turn: _Turn) -> Answer | PlaceweaveError | None:
        """The worker's reply, or None if the query was stopped to let others pass."""
        runner = self._take()
        reply = asyncio.ensure_future(runner.ask(turn.job))
        try:
            return await reply if await self._watch(runner, reply, turn) else None
        finally:
            runner.reusable &= not reply.cancel()
            self._put_back(runner)

    async def _watch(self, runner: _Worker, reply: asyncio.Future[Any], turn: _Turn) -> bool:
        spatial = is_spatial(turn.job.request.text)
        allowance = _QUICK_CPU_SECONDS
        if (turn.job.source, spatial) not in runner.warm:
            runner.warm.add((turn.job.source, spatial))
            allowance += _SPATIAL_START_CPU_SECONDS if spatial else _START_CPU_SECONDS
        started, cpu_at_first = _now(), None
        while await _pending(reply, turn):
            if _now() > turn.deadline:
                raise worker.too_slow(self._settings.timeout)
            with suppress(psutil.NoSuchProcess):
                cpu = sum(runner.process.cpu_times()[:2])
                cpu_at_first = cpu if cpu_at_first is None else cpu_at_first
                self._restrain(runner, cpu - cpu_at_first)
                slow = cpu - cpu_at_first > allowance or (
                    # It is waiting for another endpoint, and not just for a processor.
                    _now() - started > _QUICK_WAITING_SECONDS
                    and runner.process.status() == psutil.STATUS_SLEEPING
                )
                if slow and turn.lane is self._quick:
                    if self._slow.take():
                        turn.move(self._slow)
                    elif self._quick.crowded:
                        return False
        return True

    def _restrain(self, runner: _Worker, cpu_seconds: float) -> None:
        limit = self._settings.memory_mb
        megabytes = runner.process.memory_info().rss / 2**20
        if megabytes > limit:
            raise LimitError(f"The query was stopped at the limit of {limit:,} MB of memory.")
        # Neither memory nor priority comes back, so such a worker takes no further query.
        if megabytes > limit / 2:
            runner.reusable = False
        if cpu_seconds > _NICE_AFTER_CPU_SECONDS:
            runner.reusable = False
            runner.process.nice(19)

    def _take(self) -> _Worker:
        while self._idle:
            if (runner := self._idle.pop()).child.poll() is None:
                return runner
            self._end(runner)
        return _Worker()

    def _put_back(self, runner: _Worker) -> None:
        kept = self._settings.workers + self._settings.slow_workers
        if runner.reusable and len(self._idle) < kept:
            self._idle.append(runner)
            return
        self._end(runner)
        if len(self._idle) < self._settings.workers:
            # Started now, to be ready when needed; and taken last, as it has opened nothing yet.
            self._idle.insert(0, _Worker())

    def _end(self, runner: _Worker) -> None:
        runner.child.kill()
        self._ending.add(task := asyncio.create_task(runner.end()))
        task.add_done_callback(self._ending.discard)


def _now() -> float:
    return asyncio.get_running_loop().time()


async def _pending(future: asyncio.Future[Any], turn: _Turn) -> bool:
    """Wait for a tick at most. Raises if the client has left."""
    await asyncio.wait([future], timeout=_TICK)
    if not future.done() and await turn.gone():
        raise GoneError("The client left.")
    return not future.done()
