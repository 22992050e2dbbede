from typing import Annotated

import typer

from placeweave.cli.output import JsonFlag, print_json, print_table

app = typer.Typer()


@app.command("build")
def build(
    context: typer.Context,
    full: Annotated[bool, typer.Option("--full", help="Reuse nothing of earlier builds.")] = False,
    as_json: JsonFlag = False,
) -> None:
    """Build the sources into a validated release."""
    from placeweave.workflows.build import build

    release = build(context.obj, full=full)
    manifest = release.manifest
    if as_json:
        print_json({"release": release.id, **manifest.model_dump(mode="json")})
        return
    print_table(["part", "triples"], ((part.name, f"{part.triples:,}") for part in manifest.parts))
    print(f"\nRelease {release.id}: {manifest.entities:,} entities, {manifest.triples:,} triples.")
