"""The first paper's network figures, for each layer of a release."""

from dataclasses import dataclass
from pathlib import Path

import polars as pl

from placeweave import triples
from placeweave.embedding.layers import MODELS, layers_of, subgraph
from placeweave.embedding.network import mean_closeness
from placeweave.store.facts import Facts
from placeweave.store.releases import Releases
from placeweave.vocabulary import RDF
from placeweave.workflows.embed.graphs import read_graph


@dataclass(frozen=True)
class Network:
    """One layer, with the regions and the links between them that all layers share."""

    layer: str
    entities: int
    links: int
    """As stated: a link and its inverse count once."""
    classes: int
    """The most specific classes of its entities."""
    instances_per_class: float
    mean_degree: float
    mean_closeness: float
    sampled: bool
    """Whether closeness is the mean of a sample of the entities."""


def network(folder: str | Path = ".", *, sample: int = 256, seed: int = 0) -> list[Network]:
    """Figures for the contemporary layer, the historical layer and both, in the current release."""
    release = Releases.of(folder).current()
    whole, ontology = read_graph(release), release.ontology()
    declared = [term.iri for term in ontology.classes]
    types = (
        Facts(release.triples())
        .pairs(RDF.type)
        .select(triples.value(pl.col(c)).alias(c) for c in "so")
    )
    types = types.filter(pl.col("o").is_in(declared)).group_by("s").agg(pl.col("o").sort())

    figures = []
    for layer in MODELS:
        graph = subgraph(whole, layers_of(layer))
        if not (entities := len(graph.entities)):
            continue
        kinds = types.filter(pl.col("s").is_in(list(graph.entities)))["o"].unique()
        classes = len({name for kind in kinds for name in ontology.most_specific(kind)})
        links = graph.triples[:, [0, 2]]
        figures.append(
            Network(
                layer=layer,
                entities=entities,
                links=len(links),
                classes=classes,
                instances_per_class=entities / max(classes, 1),
                mean_degree=2 * len(links) / entities,
                mean_closeness=mean_closeness(links, entities, sample=sample, seed=seed),
                sampled=entities > sample,
            )
        )
    return figures
