from pathlib import Path
from typing import Annotated

import typer

from placeweave.cli.output import JsonFlag, print_json, print_table
from placeweave.progress import log

app = typer.Typer()


@app.command("init")
def init_project(
    context: typer.Context,
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="The project's folder.")],
    files: Annotated[
        list[Path] | None,
        typer.Argument(metavar="[FILE...]", help="Tables, layers, extracts, rasters or folders."),
    ] = None,
    title: Annotated[str | None, typer.Option(help="The dataset's name.")] = None,
    base: Annotated[str | None, typer.Option(metavar="IRI", help="How every IRI starts.")] = None,
    crs: Annotated[
        str | None,
        typer.Option(metavar="CODE", help="For files that state none: EPSG:2263, GCJ-02, BD-09..."),
    ] = None,
    add: Annotated[bool, typer.Option("--add", help="Add to the project that is there.")] = False,
    as_json: JsonFlag = False,
) -> None:
    """Start a project, proposing kinds and columns for the files given."""
    from dataclasses import asdict
    from shlex import quote

    from placeweave.project import PROJECT_FILE
    from placeweave.workflows.init import init

    folder = context.obj / folder
    proposed = init(folder, files or (), title=title, base=base, crs=crs, add=add)
    if as_json:
        print_json({"sources": [asdict(source) for source in proposed]})
    elif proposed:
        print_table(
            ["source", "kind", "rows", "file"],
            (
                [s.name, "(commented out)" if s.obstacle else s.kind, s.rows, s.file]
                for s in proposed
            ),
        )
    for source in proposed:
        for remark in filter(None, [source.obstacle, *source.doubts]):
            log.warning("%s: %s", source.name, remark)
    elsewhere = "" if folder == Path() else f" -C {quote(str(folder))}"
    log.info("Check %s, then run: placeweave%s build", folder / PROJECT_FILE, elsewhere)
