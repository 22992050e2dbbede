"""Splitting triples so that no held-out triple can be read off a training one."""

from collections.abc import Sequence

import numpy as np

from placeweave.embedding.graph import TRAIN, Ids


def split(triples: Ids, layers: Ids, shares: Sequence[float], seed: int) -> Ids:
    """TRAIN, VALID or TEST for each triple, in about these shares. `layers` numbers its layer.

    All triples between two entities go to one part, whatever their relation or direction. That
    keeps a triple with its reverse, its inverse and its super-properties. A pair goes to training
    where one of its entities would otherwise have no training triple in that layer.
    """
    ends = triples[:, [0, 2]].astype(np.int64)
    entities = ends.max(initial=0) + 1
    pairs, pair_of = np.unique(ends.min(axis=1) * entities + ends.max(axis=1), return_inverse=True)
    chances = np.divide(shares, sum(shares))
    parts = np.random.default_rng(seed).choice(3, len(pairs), p=chances).astype(np.int8)

    members = ends + layers[:, None] * entities
    trained = np.zeros(members.max(initial=0) + 1, bool)
    trained[members[parts[pair_of] == TRAIN]] = True
    parts[pair_of[~trained[members].all(axis=1)]] = TRAIN
    return parts[pair_of]
