"""Validation in a build: each finding traced back to the file, row and column behind it."""

from collections.abc import Iterator, Mapping
from functools import cache
from textwrap import indent

import polars as pl

from placeweave import validation
from placeweave.errors import CheckError, listing
from placeweave.progress import log, quietly
from placeweave.sources import ROW, Table
from placeweave.text import counted
from placeweave.triples import term
from placeweave.validation.report import Cause
from placeweave.vocabulary import SH, compact, expand
from placeweave.workflows.build.context import Build, Fragment
from placeweave.workflows.build.reading import Reading
from placeweave.workflows.build.source import Source

REPORT = "shacl-report.ttl"
_SHOWN = 5


def check(build: Build, readings: Mapping[str, Reading]) -> None:
    """Validate all the parts together and save the report. A violation raises `CheckError`."""
    project, draft = build.project, build.draft
    shapes = validation.Shapes.load(project.all_files("shapes", ".ttl"))
    report = validation.validate(draft.quads(draft.parts.values()).select("s", "p", "o"), shapes)
    for notice in report.notices:
        if notice.file in project.own_files("shapes", ".ttl"):
            log.warning("%s: %s", notice.file, notice.message)

    rejected = project.releases / REPORT
    rejected.unlink(missing_ok=True)
    report.write(rejected if report.violations else draft.folder / REPORT)
    tracer = _Tracer(build, readings)
    account = "\n".join(line for cause in report.causes() for line in tracer.lines(cause))
    if report.violations:
        raise CheckError(
            f"{account}\nThe data breaks the shapes {counted(report.violations, 'time')}, so no "
            f"release was made. The whole report is {rejected}."
        )
    if account:
        log.warning("%s", account)


class _Tracer:
    def __init__(self, build: Build, readings: Mapping[str, Reading]) -> None:
        self._build, self._readings = build, readings
        self._reread = cache(self._read)

    def lines(self, cause: Cause) -> Iterator[str]:
        count = len(cause.findings)
        severity = cause.severity.strip("<>").removeprefix(SH.iri)
        yield f"{severity}, {counted(count, 'time')}: {cause.message}"
        shown = cause.findings.select("focus", "value").head(_SHOWN).rows()
        places = (self._place(focus, cause.path, value) for focus, value in shown)
        yield indent(listing(places, count), "  ")

    def _place(self, focus: str, path: str | None, value: str | None) -> str:
        predicate = expand((path or "").strip("<>"))
        holders = self._holders(focus, predicate)
        for name in filter(self._readings.__contains__, holders):
            if cell := self._cell(self._readings[name], focus.strip("<>"), predicate, value):
                return cell
        origin = holders[0] if holders else "the graph"
        if source := self._build.settings.sources.get(origin.removeprefix("source.")):
            origin = source.file
        return " ".join(filter(None, [f"{origin}:", focus, path and compact(predicate), value]))

    def _holders(self, focus: str, predicate: str) -> list[str]:
        """The parts that describe a node, those that give it the property first."""
        draft = self._build.draft
        found = {
            name: draft.quads([part]).filter(s=focus).select("p").collect()["p"]
            for name, part in draft.parts.items()
        }
        names = [name for name, predicates in found.items() if len(predicates)]
        return sorted(names, key=lambda name: term(predicate) not in found[name])

    def _cell(self, reading: Reading, iri: str, predicate: str, value: str | None) -> str | None:
        table, fragments = self._reread(reading.name)
        record = None
        for fragment in fragments:
            rows = fragment.frame.filter(iri=iri)
            if rows.height and record is None:
                record = table.where(rows[ROW][0])
            for column in self._feeding(fragment, predicate):
                cells = rows.filter(property=predicate) if "property" in rows else rows
                cells = cells.drop_nulls(column)
                given = cells.filter(
                    pl.lit(value or "").str.contains(pl.col(column).cast(str), literal=True)
                )
                if fragment.header and cells.height:
                    row, written = (given if given.height else cells).select(ROW, "written").row(0)
                    return f'{table.where(row, fragment.header)}: "{written}"'
        if record is None:
            return None
        mapped = (f for f in fragments if f.header and self._feeding(f, predicate))
        if header := next((f.header for f in mapped), None):
            return f'{record}, column "{header}": {value or "empty"}'
        return f"{record}: {value}" if value else record

    def _feeding(self, fragment: Fragment, predicate: str) -> list[str]:
        """The columns of a fragment that give a property, or one of its subproperties, values."""
        if fragment.table == "own-property":
            is_own = predicate in fragment.frame["property"]
            return [c for c in ("resource", "text", "typed") if is_own and c in fragment.frame]
        return [
            column
            for rules in self._build.mappings
            for narrower in sorted(self._build.ontology.descendants(predicate))
            for column in rules.columns(fragment.table, narrower)
            if column in fragment.frame and column != "language"
        ]

    def _read(self, name: str) -> tuple[Table, list[Fragment]]:
        """A source's fragments that know their rows. Its warnings have been shown already."""
        source = Source(self._build, name)
        with quietly():
            fragments = self._readings[source.part].fragments()
            return source.table, [f for f in fragments if ROW in f.frame and "iri" in f.frame]
