"""Runs the benchmarks and prints their figures as Markdown rows.

python -m benchmarks                     every part, small and then large
python -m benchmarks mapping --size large
python -m benchmarks --size tenfold      building and serving 62M triples
"""

import argparse
from compileall import compile_dir
from importlib import import_module
from typing import get_args

from benchmarks.harness import ROOT, Figure, Size

PARTS = (
    "sources",
    "mapping",
    "validation",
    "building",
    "query",
    "serving",
    "soak",
    "pages",
    "export",
    "linking",
    "reconciliation",
    "embedding",
    "morphology",
)


TENFOLD = ("building", "query", "serving", "pages")


def row(figure: Figure) -> str:
    def amount(value: float) -> str:
        return f"{value:,.0f}" if value >= 1000 else f"{value:.3g}"

    memory = f"{figure.megabytes:,.0f} MB" if figure.megabytes else ""
    peer = f"{figure.peer}: {amount(figure.peer_value)}" if figure.peer_value is not None else ""
    measured = f"{amount(figure.value)} {figure.unit}"
    return f"| {figure.work} | {figure.interface} | {measured} | {memory} | {peer} |"


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks")
    parser.add_argument("parts", nargs="*", metavar="PART", help=", ".join(PARTS))
    parser.add_argument("--size", choices=get_args(Size))
    options = parser.parse_args()
    if unknown := set(options.parts) - set(PARTS):
        parser.error(f"there is no part called {', '.join(unknown)}")
    # Installing a wheel compiles its source, as it does the peers'. An editable install does not.
    compile_dir(ROOT / "src", quiet=1)
    tenfold = options.size == "tenfold"
    if tenfold and set(options.parts) - set(TENFOLD):
        parser.error(f"the size tenfold is for {', '.join(TENFOLD)}")
    for part in options.parts or (TENFOLD if tenfold else PARTS):
        for size in [options.size] if options.size else ["small", "large"]:
            print(
                f"\n{part}, {size}\n\n| Work | Through | Measured | Memory | Peer |\n{'|---' * 5}|"
            )
            for figure in import_module(f"benchmarks.{part}").run(size):
                print(row(figure), flush=True)


main()
