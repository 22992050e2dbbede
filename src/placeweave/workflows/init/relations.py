"""What one file needs from another: a table to be joined to, or the zones that it names."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import product

from placeweave.workflows.init import words
from placeweave.workflows.init.proposal import MOSTLY, NUMBER, Proposal

_MOST_MEASURES = 12
_FEWEST_KEYS = 3


def join_details(details: Proposal, proposals: Sequence[Proposal]) -> bool:
    """Join a table without positions to the places that it says more about, if there are any."""
    matches = {
        (places, own, theirs): _coverage(places, own, details, theirs)
        for places in proposals
        if places.dimension is not None and (places.kind or "").startswith(("historic", "poi"))
        for own, theirs in product(_keys(places), _keys(details))
        # Any two files count from 1, so plain numbers have to go by the same name.
        if places.share(own, NUMBER) < 1
        or (words.words(own) == words.words(theirs) and len(words.words(own)) > 1)
    }
    if not matches or max(matches.values()) < 1 / 2:
        return False
    places, own, theirs = max(matches, key=matches.__getitem__)
    join = {"file": str(details.path), **details.settings, "on": {own: theirs}}
    places.doubts.append(
        f'{details.path.name} has no positions, and is joined to it by its column "{theirs}".'
    )
    if details.variety(theirs) < 1:
        join["several"] = "first"
        places.doubts.append(f"Where {details.path.name} repeats a key, its first row is used.")
    places.add("join", join)
    places.reload()
    return True


def find_zones(proposal: Proposal, proposals: Sequence[Proposal]) -> None:
    """Name the columns of zone ids in a table that is counted by region and has no positions."""
    is_flow = proposal.kind in ("flow", "commuting")
    ends = {end: proposal.candidates(end) for end in ("origin", "destination")}
    wanted = ends if is_flow else {"region": [c for c in proposal.unused if words.says(c, "zone")]}
    for zones in (other for other in proposals if other.kind == "zone" and not other.obstacle):
        for key in _zone_keys(zones, proposals):
            found = {
                field: column
                for field, columns in wanted.items()
                for column in reversed(columns)
                if _coverage(proposal, column, zones, key) > MOSTLY
            }
            if len({*found.values()}) == len(wanted):
                if key not in _keys_in_use(zones):
                    zones.columns["id"] = key
                proposal.columns |= found
                proposal.used.update(found.values())
                proposal.settings["zones"] = zones.name
                return
    proposal.obstacle = (
        "Its rows have no position. Name x and y, or join a table that has them, or add a source "
        'of kind "zone" and name the columns that hold its ids.'
    )


def figures_of(zones: Proposal) -> Proposal | None:
    """A second source over a layer of zones, for the measurements that it holds."""
    if zones.obstacle or not (keys := _keys_in_use(zones)):
        return None
    if not (measures := choose_measures(zones)):
        return None
    zones.used.update(measures)
    placing = ("x", "y", "wkt", "crs", "duplicates")
    settings = {key: value for key, value in zones.settings.items() if key not in placing}
    return replace(
        zones,
        kind="indicator",
        settings=settings | {"zones": zones.name, "measures": measures},
        columns={"region": keys[0]},
        used={*zones.table.columns},
        doubts=[],
    )


def choose_measures(proposal: Proposal) -> dict[str, object]:
    """The columns of numbers that are named like measurements, else all that are not codes."""
    numeric = [column for column in proposal.unused if proposal.is_numeric(column)]
    chosen = words.matching(numeric, "measure")
    if not chosen and proposal.kind == "indicator":
        chosen = [column for column in numeric if not words.says(column, "code")]
    return {
        column: {"column": column, "combine": "sum"} if words.says(column, "total") else column
        for column in chosen[:_MOST_MEASURES]
    }


def _keys(proposal: Proposal) -> list[str]:
    return [
        column
        for column in proposal.unused
        if proposal.variety(column) > MOSTLY and len(proposal.values(column)) >= _FEWEST_KEYS
    ]


def _keys_in_use(zones: Proposal) -> list[str]:
    """Its id, and its names if no two zones share one."""
    names = [name for name in zones.headers("name") if zones.values(name).is_unique().all()]
    return zones.headers("id") + names


def _zone_keys(zones: Proposal, proposals: Sequence[Proposal]) -> list[str]:
    """The id can still be changed for another unique column while no source relies on it."""
    if any(other.settings.get("zones") == zones.name for other in proposals):
        return _keys_in_use(zones)
    return _keys_in_use(zones) + [column for column in zones.unused if zones.variety(column) == 1]


def _coverage(one: Proposal, column: str, other: Proposal, key: str) -> float:
    """The share of a column's distinct values that the other table's column has."""
    values = one.values(column).unique()
    return int(values.is_in(other.values(key).implode()).sum()) / len(values)
