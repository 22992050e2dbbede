"""The command line. Each command imports its work when it runs, so that `--help` is quick."""

import io
import logging
import sys
from importlib import import_module
from pathlib import Path
from typing import Annotated

import typer

from placeweave import __version__
from placeweave.errors import PlaceweaveError
from placeweave.progress import log

_GROUPS = (
    "demo",
    "init",
    "build",
    "query",
    "serve",
    "link",
    "review",
    "map",
    "validate",
    "export",
    "push",
    "releases",
    "network",
    "embed",
    "explore",
    "morph",
)

app = typer.Typer(no_args_is_help=True, add_completion=False, rich_markup_mode=None)
for _group in _GROUPS:
    app.add_typer(import_module(f"placeweave.cli.{_group}").app)


def _print_version(wanted: bool) -> None:
    if wanted:
        print(f"placeweave {__version__}")
        raise typer.Exit


@app.callback()
def _options(
    context: typer.Context,
    folder: Annotated[Path, typer.Option("-C", metavar="DIR", help="The project folder.")] = Path(),
    _version: Annotated[
        bool,
        typer.Option("--version", callback=_print_version, is_eager=True, help="Show the version."),
    ] = False,
) -> None:
    """Build, link, publish and learn from a city's heritage knowledge graph."""
    context.obj = folder


class _StandardError(logging.Handler):
    # Looks the stream up for each message, since a progress bar replaces it while it shows.
    def emit(self, record: logging.LogRecord) -> None:
        print(self.format(record), file=sys.stderr)


def main(arguments: list[str] | None = None) -> None:
    # Results are data, so their encoding must not depend on the locale.
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")
    log.handlers = [_StandardError()]
    log.setLevel(logging.INFO)
    log.propagate = False
    try:
        typer.main.get_command(app)(arguments, prog_name="placeweave")
    except PlaceweaveError as error:
        log.error("%s", error)
        sys.exit(error.exit_status)
    except OSError as error:
        log.error("%s", f"{error.filename}: {error.strerror}." if error.filename else error)
        sys.exit(PlaceweaveError.exit_status)
