from collections import Counter
from pathlib import Path
from shlex import quote
from typing import Annotated, Literal

import typer

from placeweave.cli.output import JsonFlag, print_json, print_table
from placeweave.errors import CheckError, InputError
from placeweave.progress import log
from placeweave.text import counted

app = typer.Typer()


@app.command("link")
def link(
    project: typer.Context,
    sheet: Annotated[
        Path | None,
        typer.Argument(help="A table of names. Without one, the project's persons and groups."),
    ] = None,
    authority: Annotated[
        str | None,
        typer.Option(
            metavar="FILE_OR_SERVICE",
            help="Where to look the names up: a file, a service's name, or a reconciliation URL.",
        ),
    ] = None,
    output: Annotated[
        Path | None,
        typer.Option("-o", "--output", metavar="OUT", help="A .csv, .tsv or .xlsx to write."),
    ] = None,
    name: Annotated[str | None, typer.Option(metavar="COL", help="The column of names.")] = None,
    context: Annotated[
        list[str] | None,
        typer.Option(metavar="COL", help="A column of free text. May be repeated."),
    ] = None,
    column: Annotated[
        list[str] | None,
        typer.Option(
            metavar="COL=ROLE",
            help="What a column holds, such as Geboren=birth or Notes=unused. May be repeated.",
        ),
    ] = None,
    kind: Annotated[
        Literal["person", "organisation", "place"] | None,
        typer.Option(help="What the names are of, if all are of one kind."),
    ] = None,
    worksheet: Annotated[
        str | None,
        typer.Option(
            "--sheet", "--layer", metavar="NAME", help="Which sheet of a workbook, or GIS layer."
        ),
    ] = None,
    as_json: JsonFlag = False,
) -> None:
    """Match names against an authority, with a probability and the evidence for each."""
    if sheet is None:
        if any((output, name, context, column, kind, worksheet)):
            raise InputError("Those options describe a sheet. Name one: placeweave link SHEET")
        from placeweave.workflows.link.project import link_project

        matches = list(link_project(project.obj, authority).values())
        log.info("Next: placeweave review, and placeweave build to publish the links.")
    else:
        if authority is None:
            raise InputError("Say where to look the names up: --authority FILE_OR_SERVICE")
        if output is None:
            raise InputError("Name the file to write, such as: -o linked.xlsx")
        from placeweave.workflows.link.sheet import link_sheet

        matches = link_sheet(
            sheet,
            authority,
            output,
            name=name,
            context=context or (),
            columns=dict(map(_role, column or ())),
            kind=kind,
            worksheet=worksheet,
        )
        log.info("Wrote %s. To check its rows: placeweave review %s", output, quote(str(output)))
    found = Counter(match.status for match in matches)
    counts = {status: found[status] for status in ("accepted", "review", "absent", "error")}
    if as_json:
        print_json(counts)
    else:
        print_table(["status", "rows"], counts.items())
    if failed := [match for match in matches if match.status == "error"]:
        raise CheckError(
            f"{counted(len(failed), 'name')} could not be looked up: {failed[0].note}\n"
            "Run the same command again to retry only those."
        )


def _role(option: str) -> tuple[str, str]:
    column, equals, role = option.rpartition("=")
    if not equals:
        raise InputError(f'--column "{option}": write the column, "=" and its role: Geboren=birth.')
    return column, role.strip().lower()
