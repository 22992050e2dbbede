"""Between what people type or read, and the IRIs that a model knows."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Protocol

import numpy as np
import polars as pl

from placeweave import triples
from placeweave.embedding.graph import Graph, Ids
from placeweave.errors import InputError, suggestion
from placeweave.ontology import Ontology
from placeweave.store.releases import Release
from placeweave.store.search import Search
from placeweave.text import fold
from placeweave.vocabulary import PW, compact

Suits = Callable[[str], bool]


class Names(Protocol):
    def resolve(self, text: str, *, suits: Suits | None = None) -> str:
        """The entity that the text stands for. Among namesakes, one that `suits` comes first."""

    def relation(self, text: str, among: Collection[str]) -> tuple[str, bool]:
        """The relation that the text stands for, and whether the text names its inverse."""

    def labels(self, iris: Sequence[str]) -> list[str]: ...

    def kinds(self, iris: Sequence[str]) -> dict[str, Ids]:
        """For each most specific class, the places in the list of the entities that have it."""


@dataclass(frozen=True)
class ReleaseNames:
    release: Release

    @cached_property
    def search(self) -> Search:
        return Search.of(self.release)

    @cached_property
    def ontology(self) -> Ontology:
        return self.release.ontology()

    def resolve(self, text: str, likely: str | None = None, *, suits: Suits | None = None) -> str:
        """Among namesakes, one of the `likely` class comes first, then one spelled as typed.

        A point of interest comes last, since a landmark is often mapped as one too.
        """
        if text.startswith(self.release.manifest.base):
            return self.search.resolve(text)
        for kind in dict.fromkeys([likely, None]):
            exact = [hit for hit in self.search.find(text, kind=kind, limit=1000).hits if hit.exact]
            exact = [hit for hit in exact if suits and suits(hit.iri)] or exact
            exact = [hit for hit in exact if hit.name == text] or exact
            if (
                len(chosen := [hit for hit in exact if hit.kind != PW.PointOfInterest] or exact)
                == 1
            ):
                return chosen[0].iri
        return self.search.resolve(text)

    def kind(self, iri: str) -> str:
        """The most specific class of an entity of the release."""
        return str(self.search.entities.find([iri])["kind"].item())

    def relation(self, text: str, among: Collection[str]) -> tuple[str, bool]:
        terms = self.ontology.terms
        learned = sorted(terms.keys() & among)
        inverses = {other: (iri, True) for iri in learned for other in terms[iri].inverses}
        wanted = fold(text.strip().removeprefix("<").removesuffix(">"))
        for iri, meaning in [*((iri, (iri, False)) for iri in learned), *inverses.items()]:
            short = compact(iri)
            if wanted in map(
                fold, (iri, short, short.partition(":")[2], *terms[iri].labels.values())
            ):
                return meaning
        advice = suggestion(text, map(compact, learned))
        raise InputError(f'The model has not learned a relation "{text}". {advice}')

    def labels(self, iris: Sequence[str]) -> list[str]:
        found = dict(self.search.entities.find(iris).select("term", "label").rows())
        base = self.release.manifest.base
        return [found.get(triples.term(iri)) or iri.removeprefix(base) for iri in iris]

    def kinds(self, iris: Sequence[str]) -> dict[str, Ids]:
        terms = pl.DataFrame({"iri": iris}).select(term=triples.iri(pl.col("iri"))).with_row_index()
        table = terms.join(self.search.entities.nodes.select("term", "kind"), on="term", how="left")
        groups = table.sort("index").partition_by("kind", as_dict=True)
        return {
            kind or "": group["index"].to_numpy().astype(int) for (kind,), group in groups.items()
        }


@dataclass(frozen=True)
class PlainNames:
    """In a folder of triples, a name is its own identifier, and candidates stand in for classes."""

    graph: Graph

    def resolve(self, text: str, *, suits: Suits | None = None) -> str:
        if text not in self.graph.entities:
            raise InputError(f'The triples have no entity "{text}".')
        return text

    def relation(self, text: str, among: Collection[str]) -> tuple[str, bool]:
        if text not in among:
            raise InputError(
                f'The triples have no relation "{text}". {suggestion(text, sorted(among))}'
            )
        return text, False

    def labels(self, iris: Sequence[str]) -> list[str]:
        return list(iris)

    def kinds(self, iris: Sequence[str]) -> dict[str, Ids]:
        pools = {str(number): pool for number, pool in enumerate(self.graph.pools)}
        return pools | {"": np.arange(len(iris))}
