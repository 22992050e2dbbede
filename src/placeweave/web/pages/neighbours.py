"""The layout of the small graph on an entity's page: neighbours fan out to both sides."""

import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate, chain, zip_longest

from placeweave.web.pages.catalogue import Link
from placeweave.web.pages.values import Row

_MOST = 12
_LINE = 38
_LABEL_WIDTH = 24


@dataclass(frozen=True)
class Neighbour:
    link: Link
    label: str
    relation: str
    side: int
    """-1 for the left, 1 for the right."""
    y: float


@dataclass(frozen=True)
class Graph:
    neighbours: list[Neighbour]
    height: int


def layout(outgoing: Sequence[Row], incoming: Sequence[Row]) -> Graph:
    """A few neighbours by each property, so that no one property fills the graph."""
    groups = [
        [(position, value.link, row) for value in row.values if value.link and value.link.labelled]
        for position, row in enumerate([*incoming, *outgoing])
    ]
    in_turn = (entry for entry in chain.from_iterable(zip_longest(*groups)) if entry)
    once = {entry[1].iri: entry for entry in in_turn if entry[1].href}
    chosen = sorted(list(once.values())[:_MOST], key=lambda entry: entry[0])
    half = len(chosen) // 2
    neighbours = []
    for side, column in ((-1, chosen[:half]), (1, chosen[half:])):
        for line, (position, link, row) in enumerate(column):
            # The arrow points the way that the link runs.
            arrow = "→" if (position < len(incoming)) == (side < 0) else "←"
            words = _shortened(row.property.label.lower())
            relation = f"{words} {arrow}" if side < 0 else f"{arrow} {words}"
            y = (line - (len(column) - 1) / 2) * _LINE
            neighbours.append(Neighbour(link, _shortened(link.label), relation, side, y))
    return Graph(neighbours, height=(len(chosen) - half) * _LINE + 8)


def _shortened(text: str) -> str:
    widths = accumulate(2 if unicodedata.east_asian_width(c) in "WF" else 1 for c in text[:99])
    fitting = sum(width <= _LABEL_WIDTH for width in widths)
    return text if fitting == len(text) else f"{text[: fitting - 1].rstrip()}…"
