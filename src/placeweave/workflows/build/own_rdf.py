"""RDF that the project brings: files of it, and mappings of its own. It all becomes facts."""

from collections.abc import Iterable, Iterator
from pathlib import Path

import polars as pl

from placeweave import files, mapping, triples
from placeweave.triples import term
from placeweave.vocabulary import PROV, PW, RDF
from placeweave.workflows.build import keys
from placeweave.workflows.build.context import Build, Fragment
from placeweave.workflows.build.source import Source


def add_file(source: Source) -> None:
    def make() -> Iterator[pl.DataFrame]:
        yield from source.build.mapped([source.provenance()])
        path = source.build.project.path(source.settings.file)
        with triples.parsing(path, base=source.build.settings.base) as quads:
            frame = triples.from_quads(quads)
        yield from _as_facts([frame], source.build, source.iri)

    source.build.add(source.part, source.inputs, make)


def add_mapping(build: Build, path: Path) -> None:
    rules = mapping.read(path)
    key = keys.of_id(pl.Series([path.name]))[0]
    iri = build.iri(f"source/mapping/{key}")

    def make() -> Iterator[pl.DataFrame]:
        record = pl.DataFrame({"iri": iri, "type": PW.Source, "title": f"Mapping {path.name}"})
        yield from build.mapped([Fragment(record, "source")])
        yield from _as_facts(mapping.run(rules, base=build.settings.base), build, iri)

    checksums = [files.sha256(file) for file in (path, *rules.files()) if file.exists()]
    build.add(f"mapping.{path.name}", checksums, make)


def _as_facts(frames: Iterable[pl.DataFrame], build: Build, source: str) -> Iterator[pl.DataFrame]:
    """In the default graph, with IRIs for blank nodes, and each typed thing tied to its source."""
    frame = pl.concat(
        [pl.DataFrame(schema=triples.SCHEMA), *(f.select("s", "p", "o") for f in frames)]
    )
    nodes = pl.concat([frame["s"], frame["o"]])
    # Numbered as they first appear, since a parser names them at random.
    blank = nodes.filter(nodes.str.starts_with("_:")).unique(maintain_order=True)
    prefix = build.iri(f".well-known/genid/{source.rpartition('/')[2]}/")
    names = [term(f"{prefix}{number}") for number in range(1, len(blank) + 1)]
    frame = frame.with_columns(pl.col("s", "o").replace(blank, pl.Series(names, dtype=pl.String)))
    yield frame
    typed = frame.filter(p=term(RDF.type))
    yield typed.select("s", p=pl.lit(term(PROV.wasDerivedFrom)), o=pl.lit(term(source)))
