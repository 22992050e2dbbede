import sys
from typing import TYPE_CHECKING, Annotated

import typer

from placeweave.cli.output import JsonFlag, print_json, print_rows
from placeweave.errors import InputError
from placeweave.progress import log

if TYPE_CHECKING:
    from placeweave.store.releases import Release, Releases

app = typer.Typer()
releases = typer.Typer(invoke_without_command=True)
app.add_typer(releases, name="releases")


@releases.callback()
def _default(context: typer.Context, as_json: JsonFlag = False) -> None:
    """List, compare, roll back and prune releases."""
    if context.invoked_subcommand is None:
        list_(context, as_json)


@releases.command("list")
def list_(context: typer.Context, as_json: JsonFlag = False) -> None:
    """List the releases, oldest first."""
    found = _releases(context)
    rows = [
        {
            "id": release.id,
            "created": release.manifest.created.isoformat(timespec="seconds"),
            "triples": release.manifest.triples,
            "entities": release.manifest.entities,
            "runs": len(release.manifest.runs),
            "current": release.id == found.current_id(),
        }
        for release in found.all()
    ]
    if not rows:
        log.info("There is no release yet. Run: placeweave build")
    print_rows("releases", rows, as_json=as_json)


@releases.command()
def diff(
    context: typer.Context,
    old: Annotated[str | None, typer.Argument(help="By default, the one before NEW.")] = None,
    new: Annotated[str | None, typer.Argument(help="By default, the current one.")] = None,
    show_triples: Annotated[
        bool, typer.Option("--triples", help="Print each change, as an RDF Patch.")
    ] = False,
    as_json: JsonFlag = False,
) -> None:
    """Count the triples that were added and removed, by property."""
    from placeweave import triples
    from placeweave.store.difference import difference

    found = _releases(context)
    after = found.get(new) if new else found.current()
    before = found.get(old) if old else _previous(found, after)
    change = difference(before, after)
    added, removed = change.added.height, change.removed.height
    log.info("From %s to %s: %d triples added, %d removed.", before.id, after.id, added, removed)
    if show_triples:
        for mark, frame in (("D ", change.removed), ("A ", change.added)):
            triples.write(frame.with_columns(s=mark + frame["s"]), sys.stdout.buffer)
    elif as_json:
        summary = {"old": before.id, "new": after.id, "added": added, "removed": removed}
        print_json(summary | {"properties": change.by_property()})
    else:
        print_rows("properties", change.by_property(), as_json=False)


@releases.command()
def rollback(
    context: typer.Context,
    release: Annotated[
        str | None, typer.Argument(help="By default, the one before the current one.")
    ] = None,
    as_json: JsonFlag = False,
) -> None:
    """Make another release the current one, until the next `build`. A running server follows."""
    from placeweave.project import Project

    found = _releases(context)
    with found.locked():
        current = found.roll_back(release or _previous(found, found.current()).id)
    log.info("%s is the current release. The next build starts from your files again.", current.id)
    if Project.open(context.obj).settings.serve.backend:
        log.warning("The back end serves what was last pushed, until you run: placeweave push")
    if as_json:
        print_json({"current": current.id})


@releases.command()
def prune(
    context: typer.Context,
    keep: Annotated[int, typer.Option(min=0, help="How many of the newest to keep.")] = 3,
    as_json: JsonFlag = False,
) -> None:
    """Delete old releases, but never the current one or one that is being served."""
    deleted = _releases(context).prune(keep)
    log.info("Deleted %s.", ", ".join(deleted) or "nothing")
    if as_json:
        print_json({"deleted": deleted})


def _releases(context: typer.Context) -> "Releases":
    from placeweave.store.releases import Releases

    return Releases.of(context.obj)


def _previous(found: "Releases", release: "Release") -> "Release":
    if not (earlier := [other for other in found.all() if other.id < release.id]):
        raise InputError(f"No release is older than {release.id}.")
    return earlier[-1]
