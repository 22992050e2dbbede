"""What every benchmark uses: timing in a process of its own, peers' environments, and figures."""

import os
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

ROOT = Path(__file__).parent.parent
SHARED = ROOT.parent / "shared"
WORK = Path(os.environ.get("PLACEWEAVE_BENCHMARK_WORK", ROOT / "benchmarks" / "work"))

PLACEWEAVE = [sys.executable, "-m", "placeweave"]

Size = Literal["small", "large", "tenfold"]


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
    launcher = [sys.executable, "-m", "benchmarks.launcher", str(cwd or Path.cwd())]
    done = subprocess.run(
        [*launcher, *map(str, arguments)], stdout=subprocess.PIPE, text=True, check=True, cwd=ROOT
    )
    output, _, figures = done.stdout.rpartition("\n")
    elapsed, megabytes = map(float, figures.split())
    return Timing(elapsed, megabytes, output)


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


def typical(arguments: Sequence[object]) -> Timing:
    """The middle of three runs, for a command that is over too soon to be timed by one."""
    return sorted((command(arguments) for _ in range(3)), key=lambda run: run.seconds)[1]
