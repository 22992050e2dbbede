from pathlib import Path
from typing import Annotated

import typer

from placeweave.progress import log
from placeweave.text import counted

app = typer.Typer()


@app.command("map")
def map_sources(
    path: Annotated[Path, typer.Argument(metavar="MAPPING", help="YARRRML (.yml) or RML (.ttl).")],
    output: Annotated[
        Path,
        typer.Option("-o", "--output", help="An RDF file: .nq, .nt, .ttl, .trig, .jsonld or .rdf."),
    ],
    base: Annotated[
        str | None,
        typer.Option(metavar="IRI", help="Goes before relative IRIs, if the mapping has no base."),
    ] = None,
    strict: Annotated[
        bool, typer.Option("--strict", help="Stop at an invalid IRI instead of skipping it.")
    ] = False,
) -> None:
    """Run an RML or YARRRML mapping over the CSV and JSON files beside it."""
    from placeweave import mapping

    count = mapping.write(mapping.read(path), output, base=base, strict=strict)
    log.info("Wrote %s to %s.", counted(count, "triple"), output)
