"""Checks a project's current release with pySHACL itself: python -m benchmarks.conformance DIR"""

import sys

import pyshacl
from rdflib import Graph

from placeweave import Releases

if __name__ == "__main__":
    release = Releases.of(sys.argv[1]).current()
    data, shapes = Graph(), Graph()
    for file in release.part_files("facts", "ontology", "metadata"):
        data.parse(file, format="nt")
    for file in release.shape_files():
        shapes.parse(file)
    conforms, _, report = pyshacl.validate(data, shacl_graph=shapes, inplace=True)
    print(f"{len(data):,} triples\n{report}")
    sys.exit(not conforms)
