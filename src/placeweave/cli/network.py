from dataclasses import asdict
from typing import Annotated

import typer

from placeweave.cli.output import JsonFlag, print_rows

app = typer.Typer()


@app.command("network")
def network(
    context: typer.Context,
    sample: Annotated[
        int, typer.Option(min=1, help="How many entities' closeness is measured.")
    ] = 256,
    as_json: JsonFlag = False,
) -> None:
    """Show each layer's instances per class, mean degree and closeness."""
    from placeweave.workflows.network import network

    figures = network(context.obj, sample=sample)
    print_rows("layers", [asdict(layer) for layer in figures], as_json=as_json)
