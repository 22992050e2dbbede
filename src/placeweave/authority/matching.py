"""From candidates to probabilities.

The candidates and "nobody in this authority" share a probability of one, in proportion to the odds
that their evidence gives. So namesakes split it, and a weak lone candidate does not get it all.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import islice
from math import exp

from placeweave.authority.clues import CLUES, WEIGHTS, Weights, total
from placeweave.authority.evidence import Finding, findings, in_words
from placeweave.authority.names import headings
from placeweave.authority.names.rarity import Rarity
from placeweave.authority.profiles import Profile, profile
from placeweave.authority.records import Authority, AuthorityError, Query, Record
from placeweave.authority.results import Candidate, Match, Status
from placeweave.authority.spreading import spread
from placeweave.progress import progress

ACCEPTED = 0.95
ABSENT = 0.98
"""How probable it must be that none of the candidates is meant."""
IN_DOUBT = 0.9
"""The most that a candidate gets when a clue calls for a person to look."""
KEPT_CANDIDATES = 10

_BATCH = 500
_NEGLIGIBLE = 0.01
_SPIRIT = "(Spirit)"
_DOUBTS = frozenset(name for name, clue in CLUES.items() if clue.doubt)
# An identifier settles a difference in names, unless they have nothing in common.
_DOUBTS_DESPITE_IDENTIFIER = frozenset(
    name for name in _DOUBTS if CLUES[name].field != "name" or name == "unlike"
)
_SETTLED_BY_A_YEAR = frozenset({"generation", "family spelling", "distant death"})
_OTHER_NAME = (_DOUBTS - _SETTLED_BY_A_YEAR) | {"ending"}

Case = tuple[Record, list[Finding]]
"""A candidate and its evidence."""


def match(queries: Sequence[Query], authority: Authority) -> list[Match]:
    """The result for each query. None depends on the others, and equal ones are asked once."""
    results = _results(queries, authority)
    members = {
        query: [Query(name=name, kind=query.kind, active=query.active) for name in names]
        for query, found in results.items()
        if found.status in ("review", "absent") and (names := headings.several(query.name))
    }
    if members:
        each = _results([member for listed in members.values() for member in listed], authority)
        for query, listed in members.items():
            results[query] = _together(results[query], [each[member] for member in listed])
    return [results[query] for query in queries]


def _together(whole: Match, members: Sequence[Match]) -> Match:
    """A cell of several names is not absent if one of them is there, and is never accepted."""
    if failed := [member for member in members if member.status == "error"]:
        return replace(failed[0], query=whole.query)
    if not (found := [member.best for member in members if member.best]):
        return whole
    doubted = (replace(it, probability=min(it.probability, IN_DOUBT)) for it in found)
    by_id = {it.record.id: it for it in (*whole.candidates, *doubted)}
    ranked = sorted(by_id.values(), key=lambda it: -it.probability)[:KEPT_CANDIDATES]
    note = f"the cell has {len(members)} names: give each a row of its own"
    return Match(whole.query, "review", tuple(ranked), note)


def _results(queries: Sequence[Query], authority: Authority) -> dict[Query, Match]:
    distinct = list(dict.fromkeys(queries))
    results = {}
    with progress("Matching names", len(distinct)) as advance:
        for found in spread(_matches, distinct, authority):
            results[found.query] = found
            advance(1)
    return results


def _matches(queries: Sequence[Query], authority: Authority) -> Iterator[Match]:
    for query, cases in zip(queries, gather(queries, authority), strict=True):
        if isinstance(cases, AuthorityError):
            yield Match(query, "error", note=str(cases))
        else:
            yield conclude(query, cases)


def weigh(query: Query, records: Sequence[Record], authority: Authority) -> Match:
    """The result among these records alone. Each is kept, however unlike it is."""
    cases = _cases(profile(query), records, Rarity(authority))
    alike = {record.id for record, _ in cases}
    cases += [
        (record, [Finding({"unlike": 1}, query.name, record.name)])
        for record in records
        if record.id not in alike
    ]
    return conclude(query, cases, keep_all=True)


def may_be_headed(record: Record, heading: str, authority: Authority) -> bool:
    """Whether the record can be the one that had this heading, with nothing to raise a doubt."""
    if heading.split() == record.name.split():
        return True
    found = findings(profile(Query(name=heading)), Profile(record), Rarity(authority))
    return bool(found) and _ceiling(found) == 1


def gather(queries: Sequence[Query], authority: Authority) -> Iterator[list[Case] | AuthorityError]:
    """Each query's candidates with their evidence, not yet weighed."""
    rarity = Rarity(authority)
    answers = authority.candidates(queries)
    for start in range(0, len(queries), _BATCH):
        batch = [profile(query) for query in queries[start : start + _BATCH]]
        names = (name for ours in batch for name in ours.names(ours.is_person))
        words = {w for n in names for w in ("".join(n.words) if n.cjk else n.words)}
        rarity.learn(words - rarity.keys())
        for ours, found in zip(batch, islice(answers, len(batch)), strict=True):
            yield found if isinstance(found, AuthorityError) else _cases(ours, found, rarity)


def conclude(
    query: Query, cases: Sequence[Case], weights: Weights = WEIGHTS, *, keep_all: bool = False
) -> Match:
    odds = [exp(sum([total(finding.clues, weights) for finding in found])) for _, found in cases]
    whole = 1 + sum(odds)
    ranked = sorted(zip(odds, cases, strict=True), key=lambda pair: (-pair[0], pair[1][0].id))
    if not keep_all:
        ranked[1:] = [pair for pair in ranked[1:KEPT_CANDIDATES] if pair[0] > _NEGLIGIBLE]
    candidates = tuple(
        Candidate(record, min(share / whole, _ceiling(found)), tuple(map(in_words, found)))
        for share, (record, found) in ranked
    )
    status: Status = "absent" if 1 / whole >= ABSENT else "review"
    if candidates and candidates[0].probability >= ACCEPTED:
        status = "accepted"
    named = candidates or profile(query).heading.names
    return Match(query, status, candidates, "" if named else "no name to look up")


def _ceiling(found: list[Finding]) -> float:
    clues = {clue for finding in found for clue in finding.clues}
    if "same birth" in clues or "same death" in clues:
        clues -= _SETTLED_BY_A_YEAR
    doubts = _DOUBTS_DESPITE_IDENTIFIER if "same identifier" in clues else _DOUBTS
    return 1.0 if clues.isdisjoint(doubts) else IN_DOUBT


def _cases(ours: Profile, records: Iterable[Record], rarity: Rarity) -> list[Case]:
    # A medium's works stand under a second heading, with the person's own name and dates.
    alike = (r for r in records if _SPIRIT not in r.name or _SPIRIT in ours.source.name)
    distinct = {record.id: record for record in alike}.values()
    cases = [(r, found) for r in distinct if (found := findings(ours, Profile(r), rarity))]
    bearers = [record for record, found in cases if _OTHER_NAME.isdisjoint(found[0].clues)]
    any_dated = any(record.birth or record.death for record in bearers)
    # A missing fact counts only where other records show that the authority does give it.
    period_expected = ours.periods and any(record.periods for record in distinct)
    of_period = [r for r, found in cases if any("same period" in f.clues for f in found)]
    for record, found in cases:
        dated = record.birth or record.death
        # Short Chinese names have many bearers, so how well each is known counts for more.
        chinese = "characters" in found[0].clues
        # Where a name has one bearer in the authority, it has few outside.
        sole = chinese and len(bearers) == 1 and record is bearers[0]
        standing = {
            "sole": sole,
            "sole of period": not sole and len(of_period) == 1 and record is of_period[0],
            "honoured": chinese and dated and any(name.title for name in ours.heading.names),
            "undated": any_dated and not (dated or chinese),
            "no period": period_expected and not (dated or record.periods),
            "undifferentiated": record.undifferentiated,
        }
        if clues := {clue: 1.0 for clue, holds in standing.items() if holds}:
            found.append(Finding(clues))
    return cases
