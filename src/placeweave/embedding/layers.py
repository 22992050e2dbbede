"""The three models' shares of a graph, and how much each layer weighs in training."""

from collections import Counter
from collections.abc import Collection

import numpy as np

from placeweave.embedding.graph import TRAIN, Graph, share_pools

HISTORICAL, CONTEMPORARY, SPATIAL = "historical", "contemporary", "spatial"
COMBINED = "combined"

MODELS = {CONTEMPORARY: "M1", HISTORICAL: "M2", COMBINED: "M3"}

_HEAVIEST = 8
_ADJACENCY_SHARE = 0.25


def layers_of(model: str) -> set[str]:
    return {SPATIAL, *((HISTORICAL, CONTEMPORARY) if model == COMBINED else (model,))}


def subgraph(graph: Graph, layers: Collection[str]) -> Graph:
    """Some layers of a graph. Triples keep their parts, and questions their candidates."""
    kept = np.array([relation.layer in layers for relation in graph.relations])
    chosen = kept[graph.triples[:, 1]]
    triples = graph.triples[chosen]
    present = np.zeros(len(graph.entities), bool)
    present[triples[:, [0, 2]]] = True
    number = present.cumsum(dtype=np.int32) - 1
    triples[:, [0, 2]] = number[triples[:, [0, 2]]]
    triples[:, 1] = kept.cumsum()[triples[:, 1]] - 1
    candidates = (graph.pools[pool] for pool in graph.pool_of[kept.repeat(2)])
    pools, pool_of = share_pools([number[pool[present[pool]]] for pool in candidates])
    return Graph(
        entities=[graph.entities[entity] for entity in np.flatnonzero(present).tolist()],
        relations=[relation for relation in graph.relations if relation.layer in layers],
        triples=triples,
        parts=graph.parts[chosen],
        pools=pools,
        pool_of=pool_of,
    )


def sizes(graph: Graph, part: int = TRAIN) -> Counter[str]:
    """How many triples of a part each layer has."""
    counts = np.bincount(graph.part(part)[:, 1], minlength=len(graph.relations))
    total: Counter[str] = Counter()
    for relation, count in zip(graph.relations, counts.tolist(), strict=True):
        total[relation.layer] += count
    return total


def visits(graph: Graph, history_weight: float | None = None) -> dict[str, float]:
    """How often training sees each layer's triples in an epoch.

    By default history is repeated until it fills as much of an epoch as the present does. The
    spatial layer is sampled down, or vectors would say little more than where a cell lies.
    """
    size = sizes(graph)
    if not (size[HISTORICAL] and size[CONTEMPORARY]):
        history_weight = 1.0
    elif history_weight is None:
        history_weight = float(np.clip(size[CONTEMPORARY] / size[HISTORICAL], 1, _HEAVIEST))
    room = _ADJACENCY_SHARE * (size[HISTORICAL] + size[CONTEMPORARY])
    return {HISTORICAL: history_weight, SPATIAL: min(room / max(size[SPATIAL], 1), 1.0)}
