"""Linking a sheet of names to an authority."""

import gc
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from placeweave.authority import sssom
from placeweave.authority.records import Kind
from placeweave.authority.results import Match
from placeweave.errors import InputError
from placeweave.files import keep_apart
from placeweave.project.outputs import check_output
from placeweave.workflows.link import history
from placeweave.workflows.link.names import Sheet, read_sheet
from placeweave.workflows.link.rows import Rows
from placeweave.workflows.link.worklist import DECISIONS, Subject, Worklist, open_authority

_OBJECTS_BETWEEN_COLLECTIONS = 500_000


@contextmanager
def _seldom_collecting() -> Iterator[None]:
    """Matching makes many small objects and no cycles, so looking for those only takes time."""
    usual = gc.get_threshold()
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    try:
        yield
    finally:
        gc.set_threshold(*usual)


@_seldom_collecting()
def link_sheet(
    path: str | Path,
    authority: str | Path,
    output: str | Path,
    *,
    name: str | None = None,
    context: Sequence[str] = (),
    columns: Mapping[str, str] | None = None,
    kind: Kind | None = None,
    worksheet: str | None = None,
) -> list[Match]:
    """Write the sheet to `output` with each row's match, and give the matches.

    `name` and `context` are the columns of names and of free text, and `columns` gives the role of
    any other. What they leave open is guessed from the headers. Decisions in the folder `links`
    beside the output, or else beside the sheet, overrule the matcher.
    """
    path, output = Path(path), Path(output)
    options: dict[str, Any] = {"name": name, "context": context, "columns": columns, "kind": kind}
    sheet = read_sheet(path, worksheet=worksheet, **options)
    sheet.check_output(output)
    keep_apart(output, Path(authority))
    earlier = history.recall(path)
    # A linked sheet may well be a project's source, and be linked again.
    if str(output.resolve()) not in (str(path.resolve()), earlier.get("output")):
        check_output(output)
    is_relinked = earlier.get("output") == str(path.resolve()) and not worksheet
    origin = earlier.get("origin", sheet.table.name) if is_relinked else sheet.table.name
    known = (_beside(output), _beside(path), Path(earlier.get("decisions") or _beside(path)))
    decisions = next(filter(Path.exists, known), known[0])
    worklist = _worklist(sheet, origin, authority, decisions)
    worklist.warn_of_unplaced()
    matches = worklist.matches()
    sheet.write(matches, output)

    how = {
        "authority": history.located(authority),
        "origin": origin,
        "output": output.resolve(),
        "decisions": decisions.resolve(),
        "options": options | {"worksheet": worksheet if output.suffix == path.suffix else None},
    }
    for file in (path, output):
        history.remember(file, how)
    return matches


@contextmanager
def reviewing_sheet(path: Path, authority: str | None = None) -> Iterator[Worklist]:
    """The worklist of a sheet that `link` read or wrote. Afterwards its results are up to date."""
    how = history.recall(path)
    if not (authority := authority or how.get("authority")):
        raise InputError(f"{path.name} has not been linked here. Run link, or give --authority.")
    output = Path(how.get("output", path))
    options = how.get("options", {})
    sheet = read_sheet(output if output.exists() else path, **options)
    origin = how.get("origin", sheet.table.name)
    worklist = _worklist(sheet, origin, authority, Path(how.get("decisions") or _beside(path)))
    if not how and sheet.has_results and not sheet.shows(worklist.matches()):
        raise InputError(
            f"{path.name} has other results than its guessed columns give now. "
            "Run link on it first, with the options that it was linked with."
        )
    worklist.warn_of_unplaced()
    yield worklist
    # It is read again, since its owner may have edited it during the review.
    if worklist.can_undo and sheet.has_results:
        sheet = read_sheet(sheet.path, **options)
        sheet.write(_worklist(sheet, origin, authority, worklist.file).matches(), sheet.path)


def _beside(path: Path) -> Path:
    return path.parent / "links" / DECISIONS


def _worklist(sheet: Sheet, origin: str, authority: str | Path, decisions: Path) -> Worklist:
    rows = Rows(sheet, origin)
    subjects = [
        Subject(iri, query, list(cells.items()))
        for iri, query, cells in zip(rows.iris, sheet.queries, rows.cells, strict=True)
    ]
    opened = open_authority(authority, sssom.read(decisions))
    return Worklist(sheet.path.name, subjects, opened, decisions, rows)
