"""`validate`: SHACL on its own."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from placeweave.cli.output import JsonFlag, print_json, print_table
from placeweave.errors import CheckError, InputError
from placeweave.progress import log
from placeweave.text import counted

if TYPE_CHECKING:
    from placeweave.validation import Cause

app = typer.Typer()

EXAMPLES = 3
LONGEST_VALUE = 80


@app.command("validate")
def validate(
    data: Annotated[list[Path], typer.Argument(help="RDF files, checked as one graph.")],
    shapes: Annotated[list[Path], typer.Option(help="A SHACL file. May be repeated.")],
    ontology: Annotated[
        list[Path] | None, typer.Option(help="A file of subclass axioms. May be repeated.")
    ] = None,
    report: Annotated[
        Path | None, typer.Option(metavar="OUT.ttl", help="Save a SHACL report of every finding.")
    ] = None,
    allow_warnings: Annotated[
        bool, typer.Option("--allow-warnings", help="Succeed if there are only warnings.")
    ] = False,
    as_json: JsonFlag = False,
) -> None:
    """Check RDF files against SHACL shapes."""
    from placeweave import triples, validation

    if report:
        triples.format_of(report)
        if report.resolve() in {file.resolve() for file in (*data, *shapes, *(ontology or ()))}:
            raise InputError(f"{report} is also an input. Give the report another name.")
    outcome = validation.validate_files(data, shapes, ontology=ontology or ())
    if report:
        outcome.write(report)
    for notice in outcome.notices:
        log.info("Notice: %s: %s", notice.file, notice.message)

    causes = outcome.causes()
    if as_json:
        print_json(
            {
                "conforms": outcome.conforms,
                "findings": outcome.findings.height,
                "violations": outcome.violations,
                "causes": [_summary(cause) for cause in causes],
                "notices": [notice.message for notice in outcome.notices],
            }
        )
    elif causes:
        header = ("severity", "count", "problem", "for example", "value")
        print_table(header, (row for cause in causes for row in _rows(cause)))
    else:
        print("The data conforms.")
    if outcome.violations if allow_warnings else causes:
        count = outcome.findings.height
        raise CheckError(f"The data does not conform: {counted(count, 'finding')}.")


def _summary(cause: "Cause") -> dict[str, object]:
    examples = cause.findings.head(EXAMPLES).select("focus", "value").to_dicts()
    return vars(cause) | {"findings": cause.findings.height, "examples": examples}


def _rows(cause: "Cause") -> list[tuple[object, ...]]:
    from placeweave.validation.shapes import short

    heading = (short(cause.severity).removeprefix("sh:"), cause.findings.height, cause.message)
    rows: list[tuple[object, ...]] = []
    for focus, value in cause.findings.head(EXAMPLES).select("focus", "value").iter_rows():
        shown = value if value is None or value.startswith("<") else short(value)[:LONGEST_VALUE]
        rows.append((*(("",) * len(heading) if rows else heading), focus, shown))
    return rows
