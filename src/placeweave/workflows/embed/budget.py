"""One time budget for several models."""

import time


class Budget:
    """Shares what is left of the time among the work that is left."""

    def __init__(self, seconds: float | None) -> None:
        self._end = None if seconds is None else time.monotonic() + seconds
        self.work = 1

    def share(self, work: int) -> float | None:
        """The deadline for the next piece of work."""
        part, self.work = work / max(self.work, 1), self.work - work
        now = time.monotonic()
        return None if self._end is None else now + part * (self._end - now)
