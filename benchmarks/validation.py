"""`validate` from a file, beside pySHACL and PyPI's `shacl`, on a synthetic graph with faults."""

import json
import random
import sys
from collections.abc import Iterator
from pathlib import Path

import pyoxigraph as ox

from benchmarks.harness import PLACEWEAVE, Figure, Size, command, peer_python, seconds, work_folder
from placeweave import validation
from placeweave.vocabulary import PREFIXES

SHAPES = Path(__file__).with_suffix(".ttl")
TRIPLES = {"small": 20_000, "large": 1_000_000}
NAMESPACES = {name: PREFIXES[name] for name in ("geo", "rdfs", "xsd")} | {
    "ex": "https://example.org/terms#",
    "cell": "https://example.org/city/cell/",
    "place": "https://example.org/city/place/",
}
# Each peer prints its number of findings, and the seconds that it took after its imports.
PEER = """
import sys, time, {module}
data, shapes = sys.argv[1:]
start = time.perf_counter()
print({findings}, time.perf_counter() - start)
"""
PYSHACL = "pyshacl.validate(data, shacl_graph=shapes)[2].count('Source Shape:')"
SHACL = "len(shacl.Shapes.from_file(shapes).validate_file(data))"


def run(size: Size) -> Iterator[Figure]:
    peers = {
        "shacl 0.3.4": (peer_python("shacl==0.3.4"), PEER.format(module="shacl", findings=SHACL)),
        "pySHACL": (sys.executable, PEER.format(module="pyshacl", findings=PYSHACL)),
    }
    for syntax, data in graph_files(TRIPLES[size]).items():
        work = f"validate, {TRIPLES[size]:,} triples of {syntax}"
        ours = command(
            [*PLACEWEAVE, "validate", data, "--shapes", SHAPES, "--json", "--allow-warnings"]
        )
        findings = json.loads(ours.output)["findings"]
        in_python = seconds(lambda data=data: validation.validate_files([data], [SHAPES]))
        for name, (python, script) in peers.items():
            theirs = command([python, "-c", script, data, SHAPES])
            count, inside = theirs.output.split()
            if int(count) != findings:
                raise AssertionError(f"{name} has {count} findings, and Placeweave {findings}.")
            yield Figure(
                work, "command line", ours.seconds, "s", ours.megabytes, name, theirs.seconds
            )
            yield Figure(work, "Python", in_python, "s", None, name, float(inside))


def graph_files(triples: int) -> dict[str, Path]:
    """The same graph in two syntaxes, as Oxigraph writes them."""
    folder = work_folder("validation")
    files = {"N-Triples": folder / f"{triples}.nt", "Turtle": folder / f"{triples}.ttl"}
    for file in files.values():
        if not file.exists():
            header = "".join(f"@prefix {name}: <{iri}> .\n" for name, iri in NAMESPACES.items())
            quads = ox.parse(header + "".join(_turtle(triples // 50)), ox.RdfFormat.TURTLE)
            ox.serialize(quads, file, prefixes=NAMESPACES)
    return files


def _turtle(cells: int) -> Iterator[str]:
    """Ten triples for each cell and eight for each of its five places. One in 1,000 fails."""
    chance = random.Random(0)
    for cell in range(cells):
        neighbours = ", ".join(f"cell:c{(cell + step) % cells}" for step in range(1, 9))
        level = chance.choice(["Low", "Middle", "High"])
        yield f"cell:c{cell} a ex:Cell ; ex:level ex:{level} ; ex:borders {neighbours} .\n"
    for place in range(cells * 5):
        opened = 1700 if place % 1000 == 0 else chance.randint(1800, 1950)
        point = f"POINT({chance.uniform(113, 114):.6f} {chance.uniform(23, 24):.6f})"
        yield (
            f'place:p{place} a ex:Place ; rdfs:label "Place {place}"@en, "地点{place}"@zh ; '
            f'ex:code "P{place}" ; ex:inCell cell:c{chance.randrange(cells)} ; '
            f"ex:opened {opened} ; ex:closed {opened + chance.randint(1, 70)} ; "
            f'geo:asWKT "{point}"^^geo:wktLiteral .\n'
        )
