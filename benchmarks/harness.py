"""What every benchmark uses: timing in a process of its own, peers' environments, and figures."""

import os
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryFile
from typing import Literal

ROOT = Path(__file__).parent.parent
SHARED = ROOT.parent / "shared"
WORK = Path(os.environ.get("PLACEWEAVE_BENCHMARK_WORK", ROOT / "benchmarks" / "work"))

PLACEWEAVE = [sys.executable, "-m", "placeweave"]

Size = Literal["small", "large"]


@dataclass(frozen=True)
class Figure:
    """One measurement, and the peer's from the same run in the same unit."""

    work: str
    interface: Literal["command line", "Python", "HTTP"]
    value: float
    unit: str
    megabytes: float | None = None
    peer: str | None = None
    peer_value: float | None = None


@dataclass(frozen=True)
class Timing:
    seconds: float
    megabytes: float
    output: str


def command(arguments: Sequence[object], *, cwd: Path | None = None) -> Timing:
    """Wall time, peak memory and standard output of a command, which must succeed."""
    with TemporaryFile("w+") as output:
        start = time.perf_counter()
        process = subprocess.Popen([str(part) for part in arguments], stdout=output, cwd=cwd)
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
        process.returncode = os.waitstatus_to_exitcode(status)
        if process.returncode:
            raise subprocess.CalledProcessError(process.returncode, process.args)
        output.seek(0)
        return Timing(seconds, usage.ru_maxrss / 1024, output.read())


def seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def work_folder(name: str) -> Path:
    """A folder for generated inputs, kept between runs."""
    folder = WORK / name
    folder.mkdir(parents=True, exist_ok=True)
    return folder


def peer_python(*requirements: str) -> Path:
    """The interpreter of an environment that holds a peer, made on first use."""
    folder = WORK / "peers" / requirements[0].split("=")[0].split("[")[0]
    python = folder / "bin" / "python"
    if not (ready := folder / "ready").exists():
        subprocess.run([sys.executable, "-m", "venv", "--clear", folder], check=True)
        subprocess.run([python, "-m", "pip", "install", "--quiet", *requirements], check=True)
        ready.touch()
    return python
