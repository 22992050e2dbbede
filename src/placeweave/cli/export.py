from pathlib import Path
from typing import Annotated

import typer

from placeweave.progress import log

app = typer.Typer()


@app.command("export")
def export(
    context: typer.Context,
    output: Annotated[
        Path,
        typer.Option(
            "-o",
            "--output",
            help="Its ending picks the format: .nq, .nt, .ttl, .trig, .jsonld, .rdf, "
            ".csv, .tsv, .xlsx, .geojson, .gpkg or .lpf.json (Linked Places).",
        ),
    ],
    format: Annotated[
        str | None,
        typer.Option(
            metavar="NAME",
            help="crm for the CIDOC CRM view in RDF, or neo4j for a folder of import files. "
            "Also rdf, table, geojson, geopackage and linked-places.",
        ),
    ] = None,
    classes: Annotated[
        list[str] | None,
        typer.Option("--class", metavar="CLASS", help="Only its members, such as Person or Cell."),
    ] = None,
    predictions: Annotated[
        bool, typer.Option("--predictions", help="Add model results to RDF, in named graphs.")
    ] = False,
    release: Annotated[
        str | None, typer.Option(metavar="ID", help="A release other than the current one.")
    ] = None,
) -> None:
    """Write the release as RDF, a table, a GIS file, Linked Places, CIDOC CRM or for Neo4j."""
    from placeweave.publish import exports
    from placeweave.store.releases import Releases

    releases = Releases.of(context.obj)
    chosen = releases.get(release) if release else releases.current()
    summary = exports.export(
        chosen, output, format=format, classes=classes or (), predictions=predictions
    )
    log.info("Wrote %s to %s.", summary, output)
