"""Degree and closeness of a graph whose links are taken as undirected."""

import numpy as np
from scipy.sparse import coo_array, csr_array

from placeweave.arrays import Floats
from placeweave.embedding.graph import Ids

_SEARCHES_AT_ONCE = 64


def mean_closeness(links: Ids, nodes: int, *, sample: int, seed: int = 0) -> float:
    """The mean closeness of all nodes or, if there are more than `sample`, of that many.

    A node's closeness is the inverse of its mean distance to the nodes that it reaches, scaled by
    the share of all nodes that it reaches (Wasserman and Faust).
    """
    both_ways = np.concatenate([links, links[:, ::-1]])
    neighbours = coo_array((np.ones(len(both_ways), bool), both_ways.T), (nodes, nodes)).tocsr()
    starts = np.random.default_rng(seed).permutation(nodes)[:sample]
    batches = np.split(starts, range(_SEARCHES_AT_ONCE, len(starts), _SEARCHES_AT_ONCE))
    return float(np.concatenate([_closeness(neighbours, batch) for batch in batches]).mean())


def _closeness(neighbours: csr_array, starts: Ids) -> Floats:
    """Searches breadth first from every start at once, with one bit of a word for each."""
    nodes = neighbours.shape[0]
    frontier = np.zeros(nodes, "<u8")
    frontier[starts] = np.uint64(1) << np.arange(len(starts), dtype=np.uint64)
    seen = frontier.copy()
    linked = np.flatnonzero(np.diff(neighbours.indptr))
    reached, distances = np.zeros(len(starts)), np.zeros(len(starts))

    distance = 0
    while frontier.any():
        distance += 1
        arriving = np.zeros_like(frontier)
        arriving[linked] = np.bitwise_or.reduceat(
            frontier[neighbours.indices], neighbours.indptr[linked]
        )
        frontier = arriving & ~seen
        seen |= frontier
        bits = np.unpackbits(frontier[frontier > 0].view(np.uint8), bitorder="little")
        found = bits.reshape(-1, _SEARCHES_AT_ONCE).sum(axis=0)[: len(starts)]
        reached += found
        distances += distance * found
    return np.asarray(reached**2 / (np.maximum(distances, 1) * max(nodes - 1, 1)))
