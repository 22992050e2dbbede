"""The graph to learn from: a release's stated links, sorted into layers by its ontology."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from placeweave import triples
from placeweave.embedding.graph import TRAIN, Graph, Ids, Relation, distinct, share_pools
from placeweave.embedding.layers import CONTEMPORARY, HISTORICAL, SPATIAL
from placeweave.embedding.splits import split
from placeweave.errors import InputError
from placeweave.ontology import Ontology, Terms
from placeweave.store.entities import having
from placeweave.store.releases import Release
from placeweave.vocabulary import PW, RDF

_LAYERS = (SPATIAL, CONTEMPORARY, HISTORICAL)
_LAYER_NUMBERS = {PW.SpatialLayer: 0, PW.ContemporaryLayer: 1, PW.HistoricalLayer: 2}


@dataclass(frozen=True)
class _Kinds:
    """Entities with the same classes are of one kind."""

    classes: list[Terms]
    """Of each kind, the most specific."""
    of: Ids
    """The kind of each entity."""


def read_graph(
    release: Release,
    *,
    shares: Sequence[float] = (8, 1, 1),
    seed: int = 0,
    form_types: pl.DataFrame | None = None,
) -> Graph:
    """Every stated link whose property has a layer, split for training.

    Entailed copies, literals, provenance and model results are left out. `form_types` is a triple
    frame of `pw:formType` links. They are a model's output, so they are never scored.
    """
    ontology = release.ontology()
    layers = {term.iri: term.layer for term in ontology.properties if term.layer in _LAYER_NUMBERS}
    links = (
        having(release.triples(), *layers)
        .filter(~pl.col("entailed"), ~triples.is_literal(pl.col("o")))
        .select("s", "p", "o")
    )
    if form_types is not None:
        layers[PW.formType] = PW.ContemporaryLayer
        links = pl.concat([links, form_types.lazy().select("s", "p", "o")])
    terms, kinds = _entities(links, release, ontology)
    if terms.is_empty():
        raise InputError(
            f"Release {release.id} has no links between entities. Add sources, and build."
        )

    properties = sorted(layers)
    entity, verb = pl.Enum(terms), pl.Enum([triples.term(iri) for iri in properties])
    numbered = links.cast({"s": entity, "p": verb, "o": entity})
    table = numbered.select(pl.all().to_physical().cast(pl.Int32)).collect(engine="streaming")
    rows = _one_way(table.to_numpy(order="c", writable=True), properties, ontology)

    # A spatial link belongs to the layer of what it locates: a shop's cell is no part of history.
    class_layers = np.array([_layer(classes, ontology) for classes in kinds.classes])[kinds.of]
    own = np.array([_LAYER_NUMBERS[layers[iri]] for iri in properties])[rows[:, 1]]
    layer = np.where(own > 0, own, class_layers[rows[:, [0, 2]]].max(axis=1))
    variants, rows[:, 1] = np.unique(rows[:, 1] * len(_LAYERS) + layer, return_inverse=True)
    relations = [
        _relation(properties[variant // len(_LAYERS)], _LAYERS[variant % len(_LAYERS)], ontology)
        for variant in variants.tolist()
    ]

    parts = split(rows, layer, shares, seed)
    candidates = _candidates(rows, parts, layer, relations, kinds, ontology)
    pools, pool_of = share_pools(candidates)
    return Graph(
        entities=terms.to_frame("term").select(triples.value(pl.col("term"))).to_series().to_list(),
        relations=relations,
        triples=rows,
        parts=parts,
        pools=pools,
        pool_of=pool_of,
    )


def _entities(
    links: pl.LazyFrame, release: Release, ontology: Ontology
) -> tuple[pl.Series, _Kinds]:
    """The terms at the ends of the links, with those of one kind together."""
    ends = pl.concat([links.select("s").unique(), links.select(s="o").unique()]).unique()
    types = (
        having(release.triples("facts", "ontology"), RDF.type)
        .filter(pl.col("o").is_in([triples.term(term.iri) for term in ontology.classes]))
        .join(ends, on="s", how="semi")
        .group_by("s")
        .agg(pl.col("o").unique().sort().str.join(" "))
    )
    table = ends.join(types, on="s", how="left").fill_null("").collect(engine="streaming")
    table = table.sort("o", "s")
    classes = [
        frozenset(ontology.most_specific(term[1:-1] for term in key.split()))
        for key in table["o"].unique(maintain_order=True)
    ]
    return table["s"], _Kinds(classes, table["o"].rle_id().to_numpy())


def _one_way(rows: Ids, properties: list[str], ontology: Ontology) -> Ids:
    """Distinct, sorted rows, in which a link stated both ways round stands once."""
    counts = np.bincount(rows[:, 1], minlength=len(properties))
    for number in np.flatnonzero(counts).tolist():
        chosen, term = rows[:, 1] == number, ontology.terms[properties[number]]
        inverses = [properties.index(iri) for iri in term.inverses if iri in properties]
        commonest = max([number, *inverses], key=lambda other: (counts[other], other))
        if term.is_symmetric:
            chosen &= rows[:, 0] > rows[:, 2]
        elif commonest == number:
            continue
        rows[chosen] = rows[chosen, ::-1]
        rows[chosen, 1] = commonest
    return distinct(rows)


def _layer(classes: Terms, ontology: Ontology) -> int:
    return max(
        (_LAYER_NUMBERS.get(ontology.terms[iri].layer or "", 0) for iri in classes), default=0
    )


def _relation(iri: str, layer: str, ontology: Ontology) -> Relation:
    unscored = {PW.formType, *ontology.descendants(PW.borders), *ontology.descendants(PW.near)}
    scored = layer != SPATIAL and iri not in unscored
    return Relation(iri, layer, ontology.terms[iri].is_symmetric, scored)


def _candidates(
    rows: Ids, parts: Ids, layer: Ids, relations: list[Relation], kinds: _Kinds, ontology: Ontology
) -> list[Ids]:
    """For each question, the entities that may answer it.

    They lie in the property's range (or domain), and share a class with one of its answers in
    training, so flows between zones are never predicted between cells. They come from the
    relation's own layer and the spatial one, so each model that has it ranks the same candidates.
    """
    present = np.zeros((len(_LAYERS), len(kinds.of)), bool)
    present[layer[:, None], rows[:, [0, 2]]] = True
    present |= present[_LAYERS.index(SPATIAL)]
    train = rows[parts == TRAIN]
    candidates: list[Ids] = []
    for number, relation in enumerate(relations):
        term, own = ontology.terms[relation.name], train[train[:, 1] == number]
        for side, declared in ((2, term.range), (0, term.domain)):
            answers = own[:, [0, 2] if relation.symmetric else [side]]
            seen = {kinds.classes[kind] for kind in np.unique(kinds.of[answers]).tolist()}
            allowed = {iri for name in declared for iri in ontology.descendants(name)}
            wanted = frozenset().union(*seen) & allowed if declared else frozenset().union(*seen)
            fits = np.array([bool(classes & wanted) for classes in kinds.classes])
            members = fits[kinds.of] & present[_LAYERS.index(relation.layer)]
            members[answers] = True
            candidates.append(np.flatnonzero(members))
    return candidates
