"""Splitting and merging persons, by rewriting the parts that mention them."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial

import polars as pl

from placeweave import files, triples
from placeweave.authority.links import Link
from placeweave.progress import log
from placeweave.store.facts import Facts
from placeweave.store.manifest import Part
from placeweave.triples import term
from placeweave.vocabulary import PROV, PW, RDF, RDFS, SKOS
from placeweave.workflows.build.context import Build

_LIFE = [
    term(PW[name])
    for name in (
        "born",
        "bornAsWritten",
        "died",
        "diedAsWritten",
        "date",
        "dateAsWritten",
        "earliestYear",
        "latestYear",
    )
]
_OF_A_NAMESAKE = [term(RDF.type), term(RDFS.label), term(PROV.wasDerivedFrom)]


def about(facts: Facts, agents: pl.Series) -> pl.DataFrame:
    """The triples of some agents, and of the things that they are known for."""
    things = pl.concat([agents, facts.pairs(PW.knownFor, of=agents)["o"]])
    return facts.frame.filter(pl.col("s").is_in(things.implode())).collect()


def split(build: Build, decisions: Sequence[Link]) -> None:
    """Give each decision's work to a new person, of the same name as its subject."""
    if not decisions:
        return
    base = build.settings.base
    rows = [
        (term(it.subject), work, term(f"{it.subject}-{files.digest(key)[:8]}"))
        for it, work in _with_works(build.facts, decisions)
        for key in [it.target.removeprefix(base)]
    ]
    moves = pl.DataFrame(rows, dict.fromkeys(["o", "s", "namesake"], pl.String), orient="row")
    moves = moves.unique(["o", "s"], keep="first", maintain_order=True)

    def move(frame: pl.DataFrame) -> pl.DataFrame:
        moved = frame.join(moves, on=["s", "o"], how="left").with_columns(
            o=pl.coalesce("namesake", "o")
        )
        own = frame.filter(pl.col("p").is_in(_OF_A_NAMESAKE))
        copied = own.join(moves.select("namesake", s="o"), on="s").with_columns(s="namesake")
        return pl.concat([moved, copied]).drop("namesake")

    _rewrite(build, moves["o"], [moves], move)


def _with_works(facts: Facts, decisions: Sequence[Link]) -> Iterator[tuple[Link, str]]:
    """A work whose source was renamed is known by the end of its IRI and by its name."""
    credited = facts.pairs(PW.associatedWith)
    credited = credited.filter(pl.col("o").is_in([term(link.subject) for link in decisions]))
    names = set(facts.values(RDFS.label, of=credited["s"]).rows())
    for link in decisions:
        works = credited.filter(o=term(link.subject))["s"].to_list()
        ending = f"/{link.target.rpartition('/')[2]}>"
        found = [work for work in works if work == term(link.target)] or [
            work for work in works if work.endswith(ending) and (work, link.target_label) in names
        ]
        if len(found) == 1:
            yield link, found[0]
        elif works:
            log.warning(
                'A reviewer gave "%s" to a namesake of %s, but no source credits them with %s now.',
                *(link.target_label, link.subject_label, link.target),
            )


def merge(build: Build, kept: dict[str, str]) -> None:
    """Replace each old term by the one that is kept.

    A person has one label in a language and one set of dates. The kept person's win: other labels
    become other names, and other dates stay with the old IRI.
    """
    if not kept:
        return
    everyone = pl.Series(sorted({*kept, *kept.values()}))
    is_label = pl.col("p") == term(RDFS.label)
    single = build.facts.frame.filter(
        pl.col("s").is_in(everyone.implode()), is_label | pl.col("p").is_in(_LIFE)
    )
    ranked = single.collect().with_columns(person=pl.col("s").replace(kept))
    ranked = ranked.sort(pl.col("s") != pl.col("person"), "s", "p", "o")
    winner = pl.first("o").over("person", "p", triples.language(pl.col("o")))
    losers = ranked.filter(pl.col("o") != winner).select("s", "p", "o", lost=True).unique()

    def rename(frame: pl.DataFrame) -> pl.DataFrame:
        lost = pl.col("lost").is_not_null()
        return frame.join(losers, on=["s", "p", "o"], how="left").select(
            s=pl.when(lost & ~is_label).then("s").otherwise(pl.col("s").replace(kept)),
            p=pl.when(lost & is_label).then(pl.lit(term(SKOS.altLabel))).otherwise("p"),
            o=pl.col("o").replace(kept),
        )

    _rewrite(build, pl.Series(list(kept)), [kept, losers], rename)


def _rewrite(
    build: Build,
    terms: pl.Series,
    inputs: list[object],
    change: Callable[[pl.DataFrame], pl.DataFrame],
) -> None:
    """Replace each part that mentions one of the terms."""

    def changed(part: Part) -> Iterator[pl.DataFrame]:
        yield change(
            build.facts_in([part]).frame.filter(~pl.col("entailed")).drop("entailed").collect()
        )

    mentions = pl.any_horizontal(pl.col("s", "o").is_in(terms.implode()))
    for part in build.draft.having("facts"):
        if build.facts_in([part]).frame.filter(mentions).head(1).collect().height:
            build.add(part.name, [part.key, *inputs], partial(changed, part))
