"""Putting the spatial index behind the standard functions, by rewriting the query.

Where a filter keeps only the geometries near some anchors, the triple patterns that bind those
geometries are made to start from the index's candidates. The filter stays, and has the last word,
so a rewrite can change how long a query takes and never its rows.
"""

import math
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import product
from typing import Any

import numpy as np
import pyoxigraph as ox
from numpy.typing import NDArray

from placeweave.store import tokens
from placeweave.store.geo import conditions, groups, measures
from placeweave.store.geo.conditions import Condition, Expression
from placeweave.store.geo.functions import METRES
from placeweave.store.geo.groups import HIDDEN, Group, Run, Triple, spelled
from placeweave.store.geo.index import SERIALIZATIONS, SpatialIndex, bounds
from placeweave.store.tokens import Edit
from placeweave.vocabulary import PREFIXES

# Either side of a condition may be the small one, so both are asked for a few anchors first.
_ANCHOR_LIMITS = (50, 50_000)
_FEW_CANDIDATES = 2500
_MAX_CANDIDATE_BYTES = 48 * 2**20


def indexed(text: str, index: Callable[[], SpatialIndex], run: Callable[[str], Any]) -> str:
    """The query, rewritten where the index helps. `run` evaluates the planner's own queries."""
    planner = _Planner(text, index, run)
    edits: list[Edit] = []
    for braces in groups.independent(planner.tree):
        with suppress(groups.UnreadError):
            edits += planner.plan(groups.read(braces))
    return tokens.edited(text, edits)


@dataclass(frozen=True)
class _Search:
    """A way to use one condition: find `target` near each value that `anchor` takes."""

    condition: Condition
    anchor: Expression
    target: str
    given: list[str]
    """The variables that the anchor and the radius depend on."""
    anchor_pattern: str
    target_pattern: str


class _Planner:
    def __init__(
        self, text: str, index: Callable[[], SpatialIndex], run: Callable[[str], Any]
    ) -> None:
        self.tree = tokens.parse(text)
        self._index, self._run = index, run
        self._prefixes = PREFIXES | tokens.declared_prefixes(self.tree)
        self._prologue = text[: next((it.start for it in self.tree if it.key in tokens.FORMS), 0)]
        self._dataset = " ".join(
            f"FROM {graph.text}"
            for keyword, graph in zip(self.tree, self.tree[1:], strict=False)
            if keyword.key == "FROM" and graph.key != "NAMED"
        )

    def plan(self, group: Group) -> Iterator[Edit]:
        for run in group.runs:
            searches = list(self._searches(group, run))
            for limit, search in product(_ANCHOR_LIMITS, searches):
                if (anchors := self._anchors(search, limit)) is None:
                    continue
                if (found := self._candidates(search, anchors)) is not None:
                    first, *others = run.spans
                    yield Edit(*first, self._rewritten(run, search, anchors, found))
                    yield from (Edit(*span, " ") for span in others)
                break

    def _searches(self, group: Group, run: Run) -> Iterator[_Search]:
        start = run.spans[0][0]
        earlier = [it for other in group.runs if other.spans[0][0] <= start for it in other.triples]
        values = [spelled(block) for block in group.values if block[0].start < start]
        geometries = {triple.object for triple in run.triples if self._binds_geometry(triple)}
        conjuncts = conditions.conjuncts(group)

        def pattern(triples: list[Triple]) -> str:
            return " ".join([*values, *(str(triple) for triple in earlier if triple in triples)])

        def filters(triples: list[Triple]) -> str:
            bound = _variables(triples)
            tests = [it for it in conjuncts if conditions.is_plain(it) and _names(it) <= bound]
            return "".join(f" FILTER({spelled(it)})" for it in tests)

        for condition in conditions.nearness(conjuncts, self._prefixes):
            sides = condition.first, condition.second
            for side, anchor in (sides, sides[::-1]):
                target = spelled(side)
                given = _names([*anchor, *condition.radius, *condition.unit])
                around = groups.connected(given, earlier)
                if target in geometries and target not in given | _variables(around):
                    anchors = pattern(around) + filters(around)
                    targets = pattern(groups.connected([target], earlier))
                    yield _Search(condition, anchor, target, sorted(given), anchors, targets)

    def _binds_geometry(self, triple: Triple) -> bool:
        *before, last = triple.path
        return (
            triple.object.startswith("?")
            and conditions.resolved(last, self._prefixes) in SERIALIZATIONS
            and (not before or (before[-1] == "/" and "|" not in before))
        )

    def _select(self, columns: str, pattern: str, limit: int) -> list[tuple[Any, ...]]:
        query = f"{self._prologue} SELECT {columns} {self._dataset} {{ {pattern} }} LIMIT {limit}"
        return [tuple(solution) for solution in self._run(query)]

    def _anchors(self, search: _Search, limit: int) -> list[tuple[Any, ...]] | None:
        """Rows of anchor, radius, unit and the given variables; None if not all can be listed."""
        computed = (search.anchor, search.condition.radius, search.condition.unit)
        columns = [f"({spelled(it)} AS {HIDDEN}c{n})" for n, it in enumerate(computed)]
        selected = " ".join(["DISTINCT", *columns, *search.given])
        rows = self._select(selected, search.anchor_pattern, limit + 1)
        listable = all(isinstance(it, ox.NamedNode | ox.Literal) for row in rows for it in row[3:])
        return rows if listable and len(rows) <= limit else None

    def _candidates(
        self, search: _Search, anchors: list[tuple[Any, ...]]
    ) -> list[NDArray[np.intp]] | None:
        """What the index finds for each anchor; None if starting from that would be slower."""
        index, found, size = self._index(), [], 0
        shapes = [it if isinstance(it, ox.Literal) else ox.Literal("?") for it, *_ in anchors]
        for box, (_, radius, unit, *_) in zip(bounds(shapes), anchors, strict=True):
            try:
                metres = float(radius.value) * METRES[unit.value]
            except (AttributeError, KeyError, ValueError):
                return None
            found.append(index.search(measures.widened(box, max(metres, 0) + 0.01)))
            size += index.size(found[-1])
            if size > _MAX_CANDIDATE_BYTES or not math.isfinite(metres):
                return None
        each = sum(map(len, found)) // max(len(found), 1)
        if each > _FEW_CANDIDATES and (
            each > len(index) // 2
            or len(self._select(f"{HIDDEN}none", search.target_pattern, each // 2)) < each // 2
        ):
            return None
        return found

    def _rewritten(
        self,
        run: Run,
        search: _Search,
        anchors: list[tuple[Any, ...]],
        found: list[NDArray[np.intp]],
    ) -> str:
        # The tables join on a number, so that a large anchor is not written once per candidate.
        number = f"{HIDDEN}anchor"
        candidates = " ".join(
            f"({n} {term})" for n, hits in enumerate(found) for term in self._index().terms(hits)
        )
        given = " ".join(f"({n} {' '.join(map(str, row[3:]))})" for n, row in enumerate(anchors))
        # Oxigraph orders joins without statistics. LATERAL holds it to the order written.
        chain = groups.connected([search.target, *search.given], run.triples)
        shown = {search.target, *search.given} | _variables(run.triples)
        return (
            f"{{ SELECT {' '.join(sorted(it for it in shown if not it.startswith(HIDDEN)))} {{"
            f" VALUES ({number} {search.target}) {{ {candidates} }}"
            f" VALUES ({number} {' '.join(search.given)}) {{ {given} }}"
            f" {' '.join(f'LATERAL {{ {triple} }}' for triple in chain)}"
            f" {' '.join(str(triple) for triple in run.triples if triple not in chain)} }} }}"
        )


def _names(expression: Expression) -> set[str]:
    return {f"?{name}" for name in tokens.variables(expression)}


def _variables(triples: Iterable[Triple]) -> set[str]:
    return {name for triple in triples for name in triple.variables}
