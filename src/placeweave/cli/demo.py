"""`demo`: the sample project, from its files to a running site."""

import shlex
from pathlib import Path
from typing import Annotated

import typer

from placeweave.progress import log

app = typer.Typer()


@app.command("demo")
def demo(
    context: typer.Context,
    folder: Annotated[
        Path, typer.Argument(metavar="[DIR]", help="A new or empty folder, or an earlier demo.")
    ] = Path("placeweave-demo"),
    no_serve: Annotated[bool, typer.Option("--no-serve", help="Stop before serving.")] = False,
    port: Annotated[int | None, typer.Option(help="8000 by default; 0 takes a free one.")] = None,
) -> None:
    """Write a sample project on Guangzhou, run every installed stage on it, and serve it."""
    from placeweave.project import Project
    from placeweave.store.releases import Releases
    from placeweave.workflows.demo.running import run_demo

    folder = context.obj / folder
    run_demo(folder)
    if no_serve:
        log.info("To see it: placeweave -C %s serve", shlex.quote(str(folder)))
        return

    from placeweave.web.server import serve

    project = Project.open(folder)
    serve(Releases(project.releases), project.settings.serve.changed(port=port))
