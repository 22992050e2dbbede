import os
import re
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from placeweave.cli.output import JsonFlag, print_json, print_rows, print_table
from placeweave.errors import InputError
from placeweave.progress import log

if TYPE_CHECKING:
    from placeweave.store.results import Result
    from placeweave.workflows.query import Connection

app = typer.Typer()

_SHOWN_GEOMETRY = 50

Format = Literal[
    "table", "csv", "tsv", "json", "xml", "geojson",
    "turtle", "ntriples", "rdfxml", "jsonld", "nquads", "trig",
]  # fmt: skip


@app.command("query")
def query(
    context: typer.Context,
    source: Annotated[
        str | None,
        typer.Argument(
            metavar="[TEXT_OR_FILE_OR_NAME]",
            help="SPARQL, a file of it, - for standard input, or a stored query's name. "
            "Leave it out to list the stored queries.",
        ),
    ] = None,
    arguments: Annotated[
        list[str] | None,
        typer.Argument(metavar="[NAME=VALUE]...", help="Values for the query's parameters."),
    ] = None,
    format: Annotated[
        Format, typer.Option(help="How to print the answer. A table cuts outlines short.")
    ] = "table",
    endpoint: Annotated[
        str | None, typer.Option(metavar="URL", help="Ask this SPARQL endpoint instead.")
    ] = None,
    release: Annotated[str | None, typer.Option(metavar="ID", help="Ask this release.")] = None,
    timeout: Annotated[
        float | None, typer.Option(metavar="SECONDS", help="Stop the query after this long.")
    ] = None,
    service: Annotated[
        list[str] | None, typer.Option(metavar="URL", help="An endpoint that SERVICE may call.")
    ] = None,
    as_json: JsonFlag = False,
) -> None:
    """Run SPARQL on the current release, or on a remote endpoint."""
    from placeweave.workflows.query import connect

    if as_json and format != "table":
        raise InputError("Give --json or --format, not both.")
    with connect(
        context.obj, endpoint=endpoint, release=release, timeout=timeout, services=service or ()
    ) as connection:
        if source is None:
            _list(connection, as_json=as_json)
            return
        text = _bound(connection, source, _pairs(arguments or []))
        if format == "table":
            _show(connection.query(text), as_json=as_json)
        elif format == "geojson":
            print(connection.query(text).to_geopandas().to_json(drop_id=True, ensure_ascii=False))
        else:
            sys.stdout.buffer.write(connection.serialized(text, format))


def _pairs(arguments: list[str]) -> dict[str, str]:
    pairs = {}
    for argument in arguments:
        name, equals, value = argument.partition("=")
        if not equals:
            raise InputError(
                f'"{argument}" is not NAME=VALUE. Quote SPARQL, and any parameter with a space in '
                'it: "person=Ann Lee". To see the parameters, run: placeweave query'
            )
        if name in pairs:
            raise InputError(f'"{name}" is given twice. Give each parameter once.')
        pairs[name] = value
    return pairs


def _bound(connection: "Connection", source: str, arguments: dict[str, str]) -> str:
    from placeweave.store.queries import StoredQuery

    # Path.is_file fails on text that is too long to be a file's name.
    if os.path.isfile(source):  # noqa: PTH113
        found = StoredQuery.read(Path(source))
    elif source == "-":
        found = StoredQuery.parse(sys.stdin.read().removeprefix("\ufeff"), Path("The query"))
    elif re.search(r"[{<]|^\s*(describe|select|ask|construct)\s", source, re.IGNORECASE):
        found = StoredQuery.parse(source, Path("The query"))
    else:
        found = connection.stored_query(source)
    return found.bound(arguments, base=connection.base)


def _list(connection: "Connection", *, as_json: bool) -> None:
    rows = [
        {
            "name": stored.name,
            "parameters": " ".join(
                name if parameter.required else f"[{name}]"
                for name, parameter in stored.parameters.items()
            ),
            "summary": stored.summary,
        }
        for stored in connection.stored_queries().values()
    ]
    print_rows("queries", rows, as_json=as_json)


def _show(result: "Result", *, as_json: bool) -> None:
    if result.form == "boolean":
        print_json({"boolean": bool(result)}) if as_json else print(str(bool(result)).lower())
    elif as_json:
        print_json({"columns": result.columns, "rows": result.rows()})
    elif result.form == "graph":
        sys.stdout.buffer.write(result.serialize("turtle"))
    else:
        print_table(result.columns, (list(map(_cell, row.values())) for row in result.terms()))
        if not result:
            log.info("No rows.")


def _cell(term: object) -> object:
    """As text, so that no number is rounded. An outline would fill the screen, and is cut short."""
    from placeweave.vocabulary import GEO

    text = getattr(term, "value", term)
    is_geometry = getattr(getattr(term, "datatype", None), "value", None) == GEO.wktLiteral
    if is_geometry and len(wkt := str(text)) > _SHOWN_GEOMETRY:
        return f"{wkt[:_SHOWN_GEOMETRY]}..."
    return text
