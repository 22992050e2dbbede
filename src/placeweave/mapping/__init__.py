"""RML and YARRRML mappings, run as Polars operations.

`read` turns a mapping file into rules, `run` turns the rules into triple frames, and `write`
saves their distinct triples.
"""

from placeweave.mapping.documents import SUFFIXES, read
from placeweave.mapping.execution import run, write
from placeweave.mapping.rules import Mapping

__all__ = ["SUFFIXES", "Mapping", "read", "run", "write"]
