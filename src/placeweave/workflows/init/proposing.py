"""From files to proposed sources."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

import polars as pl

from placeweave import sources
from placeweave.progress import recording_warnings
from placeweave.project.kinds import KINDS
from placeweave.sources import osm
from placeweave.text import counted
from placeweave.workflows.init import relations
from placeweave.workflows.init.fields import choose_fields
from placeweave.workflows.init.kinds import choose_kind
from placeweave.workflows.init.positions import find_position
from placeweave.workflows.init.proposal import FOOTPRINTS, NUMBER, Proposal
from placeweave.workflows.init.systems import settle_systems

_NULL_MARKERS = ["NULL", "null", "<Null>", "N/A", "n/a", "#N/A", "NaN", "nan", "\\N", "-", "--"]
_LONGEST_NAME = 40
_FULL_ROW = 4
_OPENSTREETMAP = {
    "publisher": "OpenStreetMap contributors",
    "licence": "https://opendatacommons.org/licenses/odbl/1-0/",
}


def read_proposals(path: Path) -> Iterator[Proposal]:
    """A proposal for each sheet or layer of a file that has rows, with its position columns."""
    for options in sources.list_tables(path):
        with recording_warnings() as doubts:
            table = sources.read_table(path, expect=(), **options)
        if len(table):
            proposal = Proposal(path, table, {**options}, doubts=doubts)
            _leave_hidden(proposal)
            _doubt_headings(proposal)
            _find_nulls(proposal)
            find_position(proposal)
            yield proposal


def complete(proposals: list[Proposal], *, crs: str | None, taken: set[str]) -> list[Proposal]:
    """Give each its name, kind and columns. A table that is joined to another is left out."""
    settle_systems(proposals, crs)
    for proposal in proposals:
        proposal.kind = choose_kind(proposal)
    proposals = [
        proposal
        for proposal in proposals
        if not (_may_be_details(proposal) and relations.join_details(proposal, proposals))
    ]
    for proposal in proposals:
        proposal.name = source_name(proposal.part or proposal.title, taken)
        if proposal.kind == FOOTPRINTS:
            _choose_heights(proposal)
        elif proposal.kind:
            choose_fields(proposal)
            if missing := [f for f in KINDS[proposal.kind].needs if f not in proposal.columns]:
                proposal.obstacle = f'Name the column of its "{missing[0]}".'
            if {*proposal.path.suffixes} & {*osm.SUFFIXES}:
                proposal.settings |= _OPENSTREETMAP
        elif not proposal.obstacle:
            proposal.obstacle = f"Say what its rows are: set kind to one of {', '.join(KINDS)}."
    return [each for proposal in proposals for each in _by_region(proposal, proposals, taken)]


def source_name(title: str, taken: set[str]) -> str:
    """A name for a source that is not yet in `taken`, and is added to it."""
    stem = "-".join(re.findall(r"[^\W_]+", title.lower()))
    if len(stem) > _LONGEST_NAME:
        stem = stem[: _LONGEST_NAME + 1].rsplit("-", 1)[0]
    name, number = stem or "source", 1
    while name in taken:
        number += 1
        name = f"{stem or 'source'}-{number}"
    taken.add(name)
    return name


def _leave_hidden(proposal: Proposal) -> None:
    if hidden := [column for column in proposal.unused if column in proposal.table.hidden]:
        proposal.used.update(hidden)
        proposal.doubts.append(f"Hidden columns are not used: {', '.join(hidden)}.")


def _doubt_headings(proposal: Proposal) -> None:
    """A row of one cell, among full ones, may head a section."""
    frame = proposal.table.frame
    filled = frame.select(pl.sum_horizontal(pl.exclude(sources.ROW).is_not_null())).to_series()
    lone = frame[sources.ROW].filter(filled == 1)
    if proposal.table.header_row and len(lone) and (filled >= _FULL_ROW).sum() > len(lone):
        proposal.doubts.append(
            f"{counted(len(lone), 'row')} of one cell, from row {lone[0]} on, may be headings or "
            "notes. If so, drop the rows where another column has present = false."
        )


def _find_nulls(proposal: Proposal) -> None:
    found: set[str] = set()
    for column in proposal.unused:
        values = proposal.values(column)
        found.update(values.filter(values.is_in(_NULL_MARKERS)).unique())
        # Among words, NA may be Namibia.
        if "NA" in values and 0 < proposal.share(column, NUMBER) == proposal.share(column, "[^NA]"):
            found.add("NA")
    if found:
        proposal.set("nulls", sorted(found), "Cells that mean no value")
        proposal.reload()


def _may_be_details(proposal: Proposal) -> bool:
    is_place = proposal.kind is None or proposal.kind.startswith(("historic", "indicator"))
    return is_place and proposal.dimension is None and not proposal.obstacle


def _choose_heights(proposal: Proposal) -> None:
    for key in ("floors", "height"):
        if columns := [c for c in proposal.candidates(key) if proposal.is_numeric(c)]:
            proposal.settings[key] = columns[0]
            proposal.used.add(columns[0])
    if "height" in proposal.settings:
        proposal.set("floor-height", 3, "For heights in metres; 10 if they are in feet")


def _by_region(
    proposal: Proposal, proposals: Sequence[Proposal], taken: set[str]
) -> Iterator[Proposal]:
    """The proposal, tied to its zones. Zones that hold measurements are followed by those."""
    yield proposal
    if proposal.kind == "zone" and (figures := relations.figures_of(proposal)):
        figures.name = source_name(f"{proposal.name} figures", taken)
        yield figures
    if not ((kind := KINDS.get(proposal.kind or "")) and kind.by_region):
        return
    if proposal.dimension is None and not proposal.obstacle:
        relations.find_zones(proposal, proposals)
    if proposal.kind == "indicator":
        proposal.settings["measures"] = measures = relations.choose_measures(proposal)
        proposal.used.update(measures)
        if not measures:
            proposal.obstacle = "It has neither names nor measurements. Set its kind and columns."
