"""A sheet of names: read as queries, and handed back with its results."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import polars as pl

from placeweave.authority import columns as roles
from placeweave.authority import tables
from placeweave.authority.columns import Columns
from placeweave.authority.positions import with_positions
from placeweave.authority.records import Kind, Query
from placeweave.authority.results import Match
from placeweave.errors import InputError
from placeweave.progress import log
from placeweave.sources import ROW, Table, read_table
from placeweave.sources.writing import check_suffix, write_table

RESULTS = pl.Schema(
    {
        "match_id": pl.String,
        "match_name": pl.String,
        "probability": pl.Float64,
        "status": pl.String,
        "evidence": pl.String,
    }
)
_WORKBOOKS = (".xlsx", ".xlsm")


@dataclass(frozen=True)
class Sheet:
    path: Path
    table: Table
    columns: Columns
    queries: Sequence[Query]
    """One for each row."""
    outputs: Sequence[str]
    """The headers under which the results go."""

    @property
    def has_results(self) -> bool:
        return set(self.outputs) <= set(self.table.columns)

    def shows(self, matches: Sequence[Match]) -> bool:
        """Whether these have the statuses that stand in the sheet."""
        status = dict(zip(RESULTS, self.outputs, strict=True))["status"]
        return self.table.frame[status].to_list() == [match.status for match in matches]

    def check_output(self, path: Path) -> None:
        """Refuse a path before any work is done for it."""
        if self._extends_to(path):
            return
        check_suffix(path)
        if path.exists() and path.samefile(self.path) and self.table.header_row != 1:
            raise InputError(
                f"{path.name} has rows above its header, which writing over it would lose. "
                "Give the output another name."
            )

    def write(self, matches: Sequence[Match], path: Path) -> None:
        """The sheet as it came, with the results. Those of an earlier run are replaced."""
        self.check_output(path)
        schema = dict(zip(self.outputs, RESULTS.dtypes(), strict=True))
        results = pl.DataFrame([_cells(match) for match in matches], schema, orient="row")
        if self._extends_to(path):
            self._extend_workbook(results, path)
            return
        table = self.table
        header, cells = table.as_written()
        added = [name for name in self.outputs if name not in table.columns]
        write_table(cells.with_columns(results), path, header=[*header, *added])

    def _extends_to(self, path: Path) -> bool:
        return path.suffix.lower() == self.path.suffix.lower() and path.suffix.lower() in _WORKBOOKS

    def _extend_workbook(self, results: pl.DataFrame, path: Path) -> None:
        from placeweave.sources.extending import Cells, Worksheet

        table = self.table
        if table.sheet is None or table.header_row is None:
            raise InputError(f"{self.path.name} is not a workbook. Is its extension right?")
        sheet = Worksheet(self.path, table.sheet)
        added = [name for name in self.outputs if name not in table.columns]
        positions = {**table.positions, **{n: at for at, n in enumerate(added, sheet.width() + 1)}}
        places = [positions[name] for name in self.outputs]
        rows: dict[int, Cells] = {table.header_row: {positions[name]: name for name in added}}
        for number, cells in zip(table.frame[ROW], results.iter_rows(), strict=True):
            rows[number] = dict(zip(places, cells, strict=True))
        sheet.save(path, rows, header_row=table.header_row)


def read_sheet(
    path: Path,
    *,
    name: str | None = None,
    context: Sequence[str] = (),
    columns: Mapping[str, str] | None = None,
    kind: Kind | None = None,
    worksheet: str | None = None,
) -> Sheet:
    """A table of names. `columns` gives roles by column, and all others are guessed."""
    chosen = {**(columns or {}), **({name: "name"} if name else {})}
    expected = [*chosen, *context] if name else [*chosen, *context, *roles.EXPECTED]
    table = read_table(path, expect=expected, sheet=worksheet, layer=worksheet)
    outputs = _outputs(table)
    own = replace(table, frame=table.frame.drop(outputs, strict=False))
    own, found = with_positions(own, roles.guess(own, chosen=chosen, context=context, kind=kind))
    table = table.with_columns(*own.frame)
    log.info("%s: %s.", table.name, found)
    if found.having("longitude") and not (found.kind or found.having("kind")):
        log.info("A name with a position is read as a place's. For persons, add --kind person.")
    if unused := [column for column in own.columns if column not in found.roles]:
        log.info('Not used: "%s". To use one, link with --column COL=ROLE.', '", "'.join(unused))
    return Sheet(path, table, found, tables.queries(own, found), outputs)


def _outputs(table: Table) -> list[str]:
    """The results' headers. A column of the user's own that has one of them keeps it."""
    taken = table.columns
    linked = {"match_id", "match_name", "probability", "status"} <= {*taken}
    outputs = []
    for usual in RESULTS:
        spellings = ["match_" * times + usual for times in range(len(taken) + 1)]
        free = next(at for at, name in enumerate(spellings) if name not in taken)
        # In a sheet that was linked before, the last spelling in use is that run's.
        outputs.append(spellings[free - 1 if linked and free else free])
        if outputs[-1] != usual:
            log.warning('%s has its own "%s": see "%s" instead.', table.name, usual, outputs[-1])
    return outputs


def _cells(match: Match) -> tuple[str | float | None, ...]:
    best = match.best
    # Rounded down, so that what reads 0.95 is accepted.
    probability = int(match.candidates[0].probability * 10_000) / 10_000 if match.candidates else 0
    shown = None if match.status == "error" else probability
    if best is None:
        return None, None, shown, match.status, match.note or None
    evidence = "; ".join(filter(None, (match.note, best.explanation)))
    return best.record.id, best.record.name, shown, match.status, evidence
