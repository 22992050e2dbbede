"""Runs the benchmarks and prints their figures as Markdown rows.

python -m benchmarks                     every part, small and then large
python -m benchmarks mapping --size large
"""

import argparse
from importlib import import_module

from benchmarks.harness import Figure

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
    parser.add_argument("--size", choices=["small", "large"])
    options = parser.parse_args()
    if unknown := set(options.parts) - set(PARTS):
        parser.error(f"there is no part called {', '.join(unknown)}")
    for part in options.parts or PARTS:
        for size in [options.size] if options.size else ["small", "large"]:
            print(
                f"\n{part}, {size}\n\n| Work | Through | Measured | Memory | Peer |\n{'|---' * 5}|"
            )
            for figure in import_module(f"benchmarks.{part}").run(size):
                print(row(figure), flush=True)


main()
