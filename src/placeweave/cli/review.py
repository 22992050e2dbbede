from pathlib import Path
from typing import Annotated

import typer

app = typer.Typer()


@app.command("review")
def review(
    context: typer.Context,
    sheet: Annotated[
        Path | None,
        typer.Argument(help="A sheet that link read or wrote. Without one, the project's persons."),
    ] = None,
    authority: Annotated[
        str | None,
        typer.Option(metavar="FILE_OR_SERVICE", help="By default, the one that link last used."),
    ] = None,
    reviewer: Annotated[
        str | None, typer.Option(metavar="NAME", help="Who decides. By default, your login name.")
    ] = None,
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 takes any free port.")] = 0,
    browser: Annotated[bool, typer.Option(help="Open the page in a browser.")] = True,
) -> None:
    """Decide doubtful links on a local page."""
    from placeweave.web.review import review

    review(
        sheet,
        folder=context.obj,
        authority=authority,
        reviewer=reviewer,
        port=port,
        browser=browser,
    )
