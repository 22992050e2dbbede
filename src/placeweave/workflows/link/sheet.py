"""Linking a sheet of names to an authority."""

import gc
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from placeweave.authority.records import Kind
from placeweave.authority.results import Match
from placeweave.errors import InputError
from placeweave.files import digest
from placeweave.sources import header_key
from placeweave.workflows.link import history
from placeweave.workflows.link.names import Sheet, read_sheet
from placeweave.workflows.link.worklist import DECISIONS, Subject, Worklist, open_authority

_ROWS = "urn:placeweave:row:"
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
    if output.resolve() == Path(authority).resolve():
        raise InputError(f"{output.name} is the authority. Give the output another name.")
    earlier = history.recall(path).get("decisions") or _beside(path)
    known = (_beside(output), _beside(path), Path(earlier))
    decisions = next(filter(Path.exists, known), known[0])
    matches = _worklist(sheet, authority, decisions).matches()
    sheet.write(matches, output)

    how = {
        "authority": history.located(authority),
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
    worklist = _worklist(sheet, authority, Path(how.get("decisions") or _beside(path)))
    yield worklist
    # It is read again, since its owner may have edited it during the review.
    if worklist.can_undo and set(sheet.outputs) <= set(sheet.table.columns):
        sheet = read_sheet(sheet.path, **options)
        sheet.write(_worklist(sheet, authority, worklist.file).matches(), sheet.path)


def _beside(path: Path) -> Path:
    return path.parent / "links" / DECISIONS


def _worklist(sheet: Sheet, authority: str | Path, decisions: Path) -> Worklist:
    own = [column for column in sheet.table.columns if column not in sheet.outputs]
    ids = [c for c in sheet.columns.having("id") if sheet.table.frame[c].is_unique().all()]
    headers = {column: header_key(column) for column in own}
    subjects = []
    for query, row in zip(sheet.queries, sheet.table.frame.select(own).iter_rows(), strict=True):
        facts = [(column, cell) for column, cell in zip(own, row, strict=True) if cell]
        # Without the apostrophe that a CSV file gets before a cell that looks like a formula.
        cells = {column: f"{headers[column]}={cell.lstrip(chr(39))}" for column, cell in facts}
        key = (
            [query.name.lstrip("'"), cells[ids[0]]]
            if ids and ids[0] in cells
            else sorted(cells.values())
        )
        subjects.append(
            Subject(_ROWS + digest(key)[:16], query, facts, cells=frozenset(cells.values()))
        )
    return Worklist(sheet.path.name, subjects, open_authority(authority), decisions)
