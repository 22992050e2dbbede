"""Finding entities by any part of any of their names, whatever the case, accents or script.

>>> search = Search.of(release)
>>> search.find("dvorak").hits[0].label
'Antonín Dvořák'
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self

import polars as pl

from placeweave import triples
from placeweave.errors import InputError, listing
from placeweave.store.entities import Entities, having, indexed, name_properties
from placeweave.store.releases import Release
from placeweave.text import fold
from placeweave.vocabulary import PW, compact, expand

LONGEST_TEXT = 300


@dataclass(frozen=True)
class Hit:
    iri: str
    label: str
    name: str
    """The name that matched, which may be another than the label."""
    kind: str | None
    """The entity's most specific class."""
    exact: bool


@dataclass(frozen=True)
class Found:
    hits: list[Hit]
    total: int
    kinds: Mapping[str, int]
    """How many entities of each class match, whichever class was asked for. Largest first."""


@dataclass(frozen=True)
class Search:
    """A release's entities by name, whatever the case, accents or Chinese script."""

    base: str
    entities: Entities
    _names: pl.DataFrame

    @classmethod
    def of(cls, release: Release) -> Self:
        entities = Entities.of(release)
        names = indexed(release, "names", lambda: _names(release, entities.nodes))
        return cls(release.manifest.base, entities, names)

    def find(
        self, text: str, *, kind: str | None = None, limit: int = 20, offset: int = 0
    ) -> Found:
        """The entities with a name that holds every word of the text, of one class or of any.

        Whole names come first, then whole words, then beginnings of words, then other parts. Among
        equals, the historical layer comes first, and then the entity with more incoming links.
        """
        if len(text) > LONGEST_TEXT:
            raise InputError(f"A search can have at most {LONGEST_TEXT} characters.")
        key = pl.select(_key(pl.lit(fold(text)))).item()
        words = sorted(set(key.split()), key=len, reverse=True)
        names = self._names.select("key", "row", "node", "kind") if words else self._names.clear()
        for word in words:
            names = names.filter(_holds(word))
        closeness = (
            pl.when(pl.col("key") == key)
            .then(0)
            .when(_holds(key))
            .then(1)
            .when(pl.all_horizontal(True, *(_holds(f" {word}") for word in words)))
            .then(2)
            .otherwise(3)
        )
        matches = (
            names.select("row", "node", "kind", closeness=closeness.cast(pl.UInt8))
            .sort("closeness", maintain_order=True)
            .unique("node", keep="first", maintain_order=True)
        )
        kinds = matches.drop_nulls("kind").group_by("kind").len()
        if kind:
            matches = matches.filter(pl.col("node").is_in(self.entities.members(kind).implode()))
        return Found(
            hits=self._hits(matches.slice(offset, limit)),
            total=len(matches),
            kinds=dict(kinds.sort("len", "kind", descending=[True, False]).rows()),
        )

    def resolve(self, text: str, *, kind: str | None = None) -> str:
        """The IRI that a person means by an IRI, a path below the base IRI, or a name.

        A name must be a whole name, and that of one entity. Otherwise the error lists candidates.
        """
        for iri in (expand(text.strip().removeprefix("<").removesuffix(">")), self.base + text):
            if not self.entities.find([iri]).is_empty():
                return iri
        found = self.find(text, kind=kind, limit=1000)
        exact = [hit for hit in found.hits if hit.exact]
        if len(exact) == 1:
            return exact[0].iri
        choices = listing(f"  {hit.label}  {hit.iri}" for hit in exact or found.hits)
        if exact:
            raise InputError(f'Several entities are called "{text}". Give an IRI:\n{choices}')
        problem = f'No {compact(kind) if kind else "entity"} is called "{text}".'
        raise InputError(f"{problem} The nearest are:\n{choices}" if choices else problem)

    def _hits(self, matches: pl.DataFrame) -> list[Hit]:
        names = self._names["name"].gather(matches["row"])
        columns = self.entities.nodes[matches["node"]].select(
            "kind",
            iri=triples.value(pl.col("term")),
            label=pl.col("label").fill_null(pl.lit(names)),
            name=names,
            exact=matches["closeness"] == 0,
        )
        return [Hit(**row) for row in columns.iter_rows(named=True)]


def _holds(part: str) -> pl.Expr:
    return pl.col("key").str.contains(part, literal=True)


def _key(folded: pl.Expr) -> pl.Expr:
    """The words, with one space between them and at each end."""
    padded = pl.lit(" ") + folded.str.replace_all("'", "", literal=True) + " "
    return padded.str.replace_all(r"[\W_]+", " ")


def _names(release: Release, nodes: pl.DataFrame) -> pl.DataFrame:
    """Each name of each entity, in the order in which equally close matches are listed."""
    historical = [c.iri for c in release.ontology().classes if c.layer == PW.HistoricalLayer]
    names = (
        having(release.quads("facts"), *name_properties(release))
        .filter(triples.is_literal(pl.col("o")) & pl.col("s").str.starts_with("<"))
        .select(term="s", name=triples.value(pl.col("o")))
        .unique()
        .join(nodes.lazy(), on="term")
        .sort(
            ~pl.col("kind").cast(pl.String).is_in(historical).fill_null(False),
            -pl.col("links").cast(pl.Int64),
            pl.col("name") != pl.col("label"),
            pl.col("name").str.len_chars(),
            "name",
            "node",
        )
        .select("node", "kind", "name")
        .collect(engine="streaming")
    )
    folded = pl.Series([fold(name) for name in names["name"]], dtype=pl.String)
    return names.with_columns(key=_key(pl.lit(folded))).with_row_index("row")
