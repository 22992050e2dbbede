from pathlib import Path
from typing import Annotated

import typer

app = typer.Typer()


@app.command("serve")
def serve(
    context: typer.Context,
    files: Annotated[
        list[Path] | None,
        typer.Argument(metavar="[RDF_FILE]...", help="Serve these files, with no project."),
    ] = None,
    port: Annotated[int | None, typer.Option(help="8000 by default; 0 takes a free one.")] = None,
    host: Annotated[
        str | None, typer.Option(help="127.0.0.1 by default; 0.0.0.0 lets other machines in.")
    ] = None,
    timeout: Annotated[
        float | None, typer.Option(metavar="SECONDS", help="The limit on a query; 30 by default.")
    ] = None,
    prefix: Annotated[
        str | None, typer.Option(metavar="PATH", help="The path that a proxy serves it under.")
    ] = None,
    service: Annotated[
        list[str] | None, typer.Option(metavar="URL", help="An endpoint that SERVICE may call.")
    ] = None,
    authority: Annotated[
        str | None,
        typer.Option(metavar="FILE", help="Reconcile against this file. It needs no project."),
    ] = None,
) -> None:
    """Publish the current release, or RDF files, as a read-only site with /sparql."""
    from placeweave.project import PROJECT_FILE, Project
    from placeweave.project.serving import ServeSettings
    from placeweave.store.releases import Releases
    from placeweave.web import server

    options = {"port": port, "host": host, "timeout": timeout, "prefix": prefix}
    alone = ServeSettings().changed(**options, services=service, authority=authority)
    if files:
        server.serve_files(files, alone)
    elif authority and not Path(context.obj, PROJECT_FILE).exists():
        server.serve_authority(alone)
    else:
        project = Project.open(context.obj)
        if not authority and (own := project.settings.serve.authority):
            authority = str(project.authority_path(own))
        settings = project.settings.serve.changed(**options, services=service, authority=authority)
        server.serve(Releases(project.releases), settings)
