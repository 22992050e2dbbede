"""Deciding what a table's rows are."""

from placeweave.project.kinds import KINDS
from placeweave.workflows.init import words
from placeweave.workflows.init.proposal import FOOTPRINTS, Proposal

_POLYGONS = 2
_SIGNS_OF_HISTORY = ("architect", "sculptor", "designated", "style", "period", "about-heritage")
_NAMED_ANYWHERE = ("time-honoured-brand", "business-area", "event")
_NAMED_NOWHERE = ("period", "tag", "group", "brand", "person")


def choose_kind(proposal: Proposal) -> str | None:
    """By the name of the file, the shape of its geometries, and the columns that it has."""
    is_named = bool(proposal.candidates("name") or proposal.candidates("surname"))
    has_ends = proposal.candidates("origin") and proposal.candidates("destination")
    if "origin-x" in proposal.columns or (has_ends and not is_named and proposal.dimension is None):
        headers = " ".join(proposal.candidates("origin") + list(proposal.columns.values()))
        is_commuting = proposal.is_about("commuting") or words.says(headers, "about-commuting")
        return "commuting" if is_commuting else "flow"
    for kind in ("check-in", "land-use", "visit"):
        is_placed = kind == "land-use" or not proposal.dimension
        if (
            is_placed
            and proposal.is_about(kind)
            and all(map(proposal.candidates, KINDS[kind].needs))
        ):
            return kind
    if is_named and (named := next(filter(proposal.is_about, _NAMED_ANYWHERE), None)):
        return named
    if proposal.dimension is not None:
        return _kind_of_place(proposal, is_named)
    has_lives = proposal.candidates("born") or proposal.candidates("died")
    if not is_named:
        of_people = proposal.candidates("trade") and (has_lives or proposal.is_about("person"))
        return "person" if of_people else "indicator"
    if has_lives:
        return "person"
    if (
        _is_historic(proposal)
        and not proposal.is_about("person")
        and not proposal.is_about("period")
    ):
        return _kind_of_place(proposal, is_named)
    return next(filter(proposal.is_about, _NAMED_NOWHERE), None)


def _is_historic(proposal: Proposal) -> bool:
    return proposal.is_about("heritage") or any(map(proposal.candidates, _SIGNS_OF_HISTORY))


def _kind_of_place(proposal: Proposal, is_named: bool) -> str | None:
    is_historic = _is_historic(proposal)
    is_building = proposal.is_about("buildings")
    if proposal.is_about("poi"):
        return "poi"
    if proposal.dimension == _POLYGONS:
        has_height = proposal.candidates("floors") or proposal.candidates("height")
        if proposal.is_about("footprints") or (has_height and not is_historic):
            return FOOTPRINTS
        if is_historic and proposal.is_about("districts"):
            return "historic-district"
        if not (is_historic or is_building):
            return "zone"
    if not (is_historic or is_building or (is_named and proposal.candidates("date"))):
        if proposal.candidates("category"):
            return "poi"
        if proposal.dimension == 0 and (proposal.candidates("measure") or not is_named):
            return "indicator"
    return "historic-building" if is_building else "historic-site"
