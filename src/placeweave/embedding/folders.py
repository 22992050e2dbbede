"""Graphs from the field's usual three files: `train.txt`, `valid.txt` and `test.txt`."""

from array import array
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from placeweave.embedding.graph import TRAIN, Graph, Ids, Relation, distinct, share_pools
from placeweave.errors import InputError

FILES = ("train.txt", "valid.txt", "test.txt")


def read_folder(folder: Path) -> Graph:
    """The graph in a folder of tab-separated triples, split as its files are.

    Candidates are inferred from the training triples alone.
    """
    entities: dict[str, int] = {}
    relations: dict[str, int] = {}
    files = []
    for name in FILES:
        numbers = array("i")
        for head, relation, tail in _lines(folder / name):
            numbers.append(entities.setdefault(head, len(entities)))
            numbers.append(relations.setdefault(relation, len(relations)))
            numbers.append(entities.setdefault(tail, len(entities)))
        if not numbers:
            raise InputError(f"{folder / name} has no triples.")
        files.append(distinct(np.array(numbers, np.int32).reshape(-1, 3)))
    triples = np.concatenate(files)

    types, answer_types = _infer_types(files[TRAIN], len(entities), len(relations))
    # Entities of one type lie together, so that their vectors are a slice and need no copying.
    order = np.argsort(types, kind="stable")
    triples[:, [0, 2]] = np.argsort(order)[triples[:, [0, 2]]]
    pools, pool_of = share_pools([np.flatnonzero(types[order] == kind) for kind in answer_types])
    names = list(entities)
    return Graph(
        entities=[names[entity] for entity in order],
        relations=[Relation(name) for name in relations],
        triples=triples,
        parts=np.repeat(np.arange(3, dtype=np.int8), [len(file) for file in files]),
        pools=pools,
        pool_of=pool_of,
    )


def _lines(path: Path) -> Iterator[list[str]]:
    if not path.is_file():
        raise InputError(f"{path} is missing. A folder of triples holds {', '.join(FILES)}.")
    try:
        with path.open(encoding="utf-8-sig") as file:
            for number, line in enumerate(file, 1):
                if line.isspace():
                    continue
                fields = [field.strip() for field in line.rstrip().split("\t")]
                if len(fields) != 3 or not all(fields):
                    raise InputError(
                        f"{path}, line {number}: write a head, a relation and a tail, "
                        "with a tab between them."
                    )
                yield fields
    except UnicodeDecodeError:
        raise InputError(f"{path} is not UTF-8 text. Save it as UTF-8.") from None


def _infer_types(train: Ids, entities: int, relations: int) -> tuple[Ids, Ids]:
    """The type of each entity, and of each question's answers.

    Two questions have answers of one type when any entity answers both.
    """
    head, relation, tail = train.T
    questions = entities + np.concatenate([2 * relation, 2 * relation + 1])
    size = entities + 2 * relations
    links = coo_array((np.ones(len(questions)), (np.r_[tail, head], questions)), (size, size))
    _, types = connected_components(links, directed=False)
    return types[:entities], types[entities:]
