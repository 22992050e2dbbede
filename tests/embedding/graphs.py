"""Small synthetic graphs with a pattern to learn."""

import numpy as np

from placeweave.embedding.graph import Graph, Relation, share_pools
from placeweave.embedding.splits import split

PEOPLE, CLUBS, TOWNS = 120, 24, 6


def clubs(*, typed=True):
    """People join clubs, live and make friends in their own town, which is their number mod 6."""
    random = np.random.default_rng(0)
    people, first_club, first_town = np.arange(PEOPLE), PEOPLE, PEOPLE + CLUBS
    rows = {(person, 0, first_town + person % TOWNS) for person in people}
    for person in people:
        town = person % TOWNS
        rows |= {(person, 1, first_club + town + TOWNS * k) for k in random.choice(4, 3)}
        friends = town + TOWNS * random.choice(PEOPLE // TOWNS, 6)
        rows |= {(min(person, f), 2, max(person, f)) for f in friends if f != person}
    triples = np.array(sorted(rows), np.int32)
    everyone = np.arange(first_town + TOWNS)
    candidates = [everyone[first_town:], people, everyone[first_club:first_town], *[people] * 3]
    pools, pool_of = share_pools(candidates if typed else [everyone] * 6)
    return Graph(
        entities=[f"e{number}" for number in everyone],
        relations=[
            Relation("livesIn", "contemporary"),
            Relation("memberOf", "historical"),
            Relation("knows", "contemporary", symmetric=True),
        ],
        triples=triples,
        parts=split(triples, np.zeros(len(triples), int), (8, 1, 1), seed=0),
        pools=pools,
        pool_of=pool_of,
    )


def write_folder(graph, folder):
    folder.mkdir(exist_ok=True)
    for part, name in enumerate(("train", "valid", "test")):
        lines = (
            f"{graph.entities[h]}\t{graph.relations[r].name}\t{graph.entities[t]}\n"
            for h, r, t in graph.part(part)
        )
        (folder / f"{name}.txt").write_text("".join(lines))
    return folder
