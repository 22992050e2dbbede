"""Linking a sheet of names to an authority."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from placeweave.authority.formats import open_file
from placeweave.authority.matching import match
from placeweave.authority.records import Authority, Kind
from placeweave.authority.results import Match
from placeweave.errors import InputError
from placeweave.workflows.sheets import read_sheet


def open_authority(authority: str | Path) -> Authority:
    """An authority file, which is indexed the first time."""
    return open_file(Path(authority))


def link_sheet(
    path: Path,
    authority: str | Path,
    output: Path,
    *,
    name: str | None = None,
    context: Sequence[str] = (),
    columns: Mapping[str, str] | None = None,
    kind: Kind | None = None,
    worksheet: str | None = None,
) -> list[Match]:
    """Write the sheet to `output` with each row's match, and give the matches.

    `name` and `context` are the columns of names and of free text, and `columns` gives the role of
    any other. What they leave open is guessed from the headers.
    """
    sheet = read_sheet(
        path, name=name, context=context, columns=columns, kind=kind, worksheet=worksheet
    )
    sheet.check_output(output)
    if output.resolve() == Path(authority).resolve():
        raise InputError(f"{output.name} is the authority. Give the output another name.")
    matches = match(sheet.queries, open_authority(authority))
    sheet.write(matches, output)
    return matches
