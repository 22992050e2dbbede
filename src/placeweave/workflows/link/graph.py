"""A graph's persons, groups and places in the form that the matcher takes."""

from collections import defaultdict
from collections.abc import Sequence

import polars as pl
import shapely

from placeweave import triples
from placeweave.authority import identifiers
from placeweave.authority.records import Kind, Record
from placeweave.store.facts import Facts, shapes
from placeweave.store.releases import Release
from placeweave.vocabulary import DCTERMS, LA, OWL, PW, RDFS, SKOS

KINDS: dict[str, Kind] = {
    PW.Person: "person",
    PW.Group: "organisation",
    PW.Brand: "organisation",
    PW.HistoricPlace: "place",
}
# A work in one of these roles was made in its maker's lifetime.
_MAKERS = {PW.architect: "architect", PW.sculptor: "sculptor", PW.builder: "builder"}


def records(release: Release, classes: Sequence[str] = tuple(KINDS)) -> list[Record]:
    """The named instances of some of `KINDS`. Each record's id is its IRI."""
    return described(Facts(release.triples()), classes)


def described(facts: Facts, classes: Sequence[str]) -> list[Record]:
    kinds = {term: KINDS[name] for name in reversed(classes) for term in facts.instances(name)}
    terms = pl.Series(sorted(kinds, key=lambda term: term[1:-1]), dtype=pl.String)

    def said(*predicates: str) -> defaultdict[str, list[str]]:
        return _by_subject(*(facts.values(predicate, of=terms) for predicate in predicates))

    names, births, deaths = said(RDFS.label, SKOS.altLabel), said(PW.born, PW.date), said(PW.died)
    places, same = said(PW.birthplace), said(LA.equivalent, OWL.sameAs)
    roles, years = _works(facts)
    context = said(PW.occupation, DCTERMS.description, PW.address)
    outlines = facts.outlines(terms)
    centres = zip(outlines["s"], shapely.point_on_surface(shapes(outlines)), strict=True)
    points = {term: (centre.x, centre.y) for term, centre in centres if centre}
    return [
        Record(
            id=term[1:-1],
            name=names[term][0],
            variants=tuple(names[term][1:]),
            kind=kinds[term],
            birth="".join(births[term][:1]),
            death="".join(deaths[term][:1]),
            active=min(years[term], key=int, default=""),
            places=tuple(places[term]),
            context="; ".join([*roles[term], *context[term]]),
            identifiers=identifiers.recognised(same[term]),
            point=points.get(term),
        )
        for term in terms
        if names[term]
    ]


def works(facts: Facts) -> defaultdict[str, list[tuple[str, str]]]:
    """For each agent's IRI, the IRI and the name of each thing that it is known for."""
    known_for = facts.pairs(PW.knownFor)
    labels = _by_subject(facts.values(RDFS.label, of=known_for["o"]))
    found = defaultdict(list)
    for agent, work in known_for.rows():
        found[agent[1:-1]].append((work[1:-1], next(iter(labels[work]), work[1:-1])))
    return found


def _works(facts: Facts) -> tuple[defaultdict[str, list[str]], defaultdict[str, list[str]]]:
    """For each maker, its roles, and the years of its works."""
    made = pl.concat(
        facts.pairs(role).select(s="o", work="s", o=pl.lit(word)) for role, word in _MAKERS.items()
    )
    years = facts.pairs(PW.earliestYear, of=made["work"])
    years = years.select(work="s", o=triples.value(pl.col("o"))).filter(
        pl.col("o").str.contains(r"^\d+$")
    )
    return _by_subject(made), _by_subject(made.drop("o").join(years, on="work"))


def _by_subject(*frames: pl.DataFrame) -> defaultdict[str, list[str]]:
    pairs = pl.concat(frame.select("s", "o") for frame in frames).unique(maintain_order=True)
    return defaultdict(list, pairs.group_by("s").agg("o").rows())
