import os
from typing import Annotated

import typer

from placeweave.cli.output import JsonFlag, print_json
from placeweave.progress import log

app = typer.Typer()


@app.command("push")
def push(
    context: typer.Context,
    graph_store: Annotated[str, typer.Argument(metavar="URL", help="The Graph Store's URL.")],
    endpoint: Annotated[
        str | None,
        typer.Option(metavar="URL", help="Its query URL; by default, `backend` in [serve]."),
    ] = None,
    user: Annotated[
        str | None, typer.Option(help="The login. Its password is $PLACEWEAVE_PASSWORD.")
    ] = None,
    as_json: JsonFlag = False,
) -> None:
    """Load the current release into another SPARQL store, then point that store to it."""
    from placeweave.workflows.push import push

    login = (user, os.environ.get("PLACEWEAVE_PASSWORD", "")) if user else None
    copy = push(context.obj, graph_store, endpoint=endpoint, login=login)
    log.info("The store now points to %s. Its facts are in <%s>.", copy.release, copy.default)
    if as_json:
        print_json({"release": copy.release, "default": copy.default, "named": list(copy.named)})
