"""Columns of dates, as EDTF, wording and year bounds."""

from collections.abc import Iterator
from typing import Any

import polars as pl

from placeweave import dates
from placeweave.dates.date import UNKNOWN, between
from placeweave.errors import InputError
from placeweave.progress import log
from placeweave.sources import ROW
from placeweave.text import counted
from placeweave.vocabulary import PW, RDFS, SKOS
from placeweave.workflows.build.context import Build, Fragment
from placeweave.workflows.build.identity import Records
from placeweave.workflows.build.source import Source

_MEANING = {"edtf": pl.String, "earliest": pl.Int64, "latest": pl.Int64}
_YEAR = pl.when(pl.col("earliest") == pl.col("latest")).then("earliest")
# What each field gives beside its EDTF and its wording.
_BOUNDS = {
    "born": [pl.col("earliest")],
    "died": [pl.col("latest")],
    "designated": [_YEAR.alias("designation-year")],
    "date": [pl.col("earliest"), pl.col("latest")],
}


def periods(build: Build) -> pl.DataFrame:
    """Each `name` of the periods `s` that have an `earliest` and a `latest` year."""
    facts = build.facts
    spans = year_bounds(build, facts.instances(PW.Period))
    names = pl.concat(facts.values(label, of=spans["s"]) for label in (RDFS.label, SKOS.altLabel))
    return spans.join(names.rename({"o": "name"}), on="s", maintain_order="left_right")


def year_bounds(build: Build, of: pl.Series) -> pl.DataFrame:
    earliest, latest = (
        build.facts.values(predicate, of=of).select(
            "s", pl.col("o").cast(int, strict=False).alias(name)
        )
        for name, predicate in (("earliest", PW.earliestYear), ("latest", PW.latestYear))
    )
    return earliest.join(latest, on="s", maintain_order="left").drop_nulls()


class Dating:
    def __init__(self, source: Source, records: Records, known_periods: pl.DataFrame) -> None:
        self._source, self._records = source, records
        spans = known_periods.select("name", "earliest", "latest").rows()
        self._periods = {name: (earliest, latest) for name, earliest, latest in spans}

    def fragments(self) -> Iterator[Fragment]:
        for field, bounds in _BOUNDS.items():
            has_end = field == "date" and bool(self._source.columns("end"))
            if self._source.columns(field) or has_end:
                read = self._spans() if has_end else self._read(field)
                wording = pl.col("written").alias(f"{field}-wording")
                frame = read.select("iri", ROW, "written", wording, *bounds, **{field: "edtf"})
                yield Fragment(frame, header=self._header(field))

    def _header(self, field: str) -> str | None:
        columns = self._source.columns(field)
        return self._source.header(self._records.table, columns[0]) if columns else None

    def _read(self, field: str) -> pl.DataFrame:
        """Each record's first date in a field: its `written` form and its meaning."""
        source, settings, table = self._source, self._source.settings, self._records.table
        values = table.frame.select(ROW, iri=self._records.iris, written=source.cells(table, field))
        values = values.drop_nulls("written").unique("iri", keep="first", maintain_order=True)
        read = dates.parse_column(
            # Rows outside the area help to tell days from months.
            source.cells(source.table, field).unique(maintain_order=True),
            periods=self._periods,
            order=settings.date_order,
            century=settings.date_century,
            hyphen=settings.date_hyphen,
        )
        place = table.where(column=self._header(field))
        for notice in read.notices:
            log.warning("%s: %s", place, notice)
        if (faulty := values.filter(pl.col("written").is_in(list(read.problems)))).height:
            if settings.unreadable_dates == "refuse":
                problems = (read.problems[cell] for cell in faulty["written"])
                advice = (
                    'To keep such cells as wording alone, set unreadable-dates = "keep-wording".'
                )
                raise table.error_at(self._header(field), faulty, problems, advice)
            example = faulty["written"][0]
            log.warning(
                '%s: kept %s as wording alone, such as "%s".',
                place,
                counted(len(faulty), "date"),
                example,
            )
        meanings = pl.DataFrame(
            [(text, date.edtf, date.earliest, date.latest) for text, date in read.dates.items()],
            schema={"written": pl.String} | _MEANING,
            orient="row",
        )
        return values.join(meanings, on="written", how="left", maintain_order="left")

    def _spans(self) -> pl.DataFrame:
        """`date` and `end` as one date. A record with no end keeps its start as it is."""
        starts = {row["iri"]: row for row in self._read("date").iter_rows(named=True)}
        spans = dict(starts)
        for end in (ends := self._read("end")).iter_rows(named=True):
            start = starts.get(end["iri"], {})
            try:
                span = between(_date(start), _date(end))
            except dates.DateError as error:
                where = self._records.table.where(end[ROW], self._header("end"))
                raise InputError(
                    f'{where}: "{start["written"]}–{end["written"]}" {error}'
                ) from None
            wording = "–".join(dict.fromkeys([start.get("written", ""), end["written"]]))
            meaning = {"edtf": span.edtf, "earliest": span.earliest, "latest": span.latest}
            spans[end["iri"]] = end | meaning | {"written": wording}
        return pl.DataFrame(list(spans.values()), schema=ends.schema)


def _date(row: dict[str, Any]) -> dates.Date:
    return dates.Date(row["edtf"], row["earliest"], row["latest"]) if row.get("edtf") else UNKNOWN
