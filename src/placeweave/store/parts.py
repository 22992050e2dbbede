"""Parts: sorted N-Quads files, each with a Parquet twin that Polars can scan by predicate."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

import numpy as np
import polars as pl

from placeweave import files, triples
from placeweave.arrays import Integers
from placeweave.ontology import Ontology
from placeweave.store.entailment import entail

_SCHEMA = triples.SCHEMA | {"g": pl.String, "entailed": pl.Boolean}
_ROW_GROUP = 100_000


def twin(part_file: Path) -> Path:
    return part_file.with_suffix(".parquet")


def write(frames: Iterable[pl.DataFrame], part_file: Path, ontology: Ontology | None) -> int:
    """Write the distinct triples and what they entail, in one fixed order. Returns how many."""
    groups = _by_predicate(frames)
    if ontology:
        _add_entailments(groups, ontology)
    part = pl.concat([pl.DataFrame(schema=_SCHEMA), *_sorted_blocks(groups)])
    triples.write(part if part["g"].count() else part.drop("g"), part_file)
    part.lazy().sink_parquet(twin(part_file), compression_level=1, row_group_size=_ROW_GROUP)
    files.flush(part_file)
    files.flush(twin(part_file))
    return part.height


def scan(part_files: Sequence[Path]) -> pl.LazyFrame:
    if not part_files:
        return pl.LazyFrame(schema=_SCHEMA)
    return pl.scan_parquet([twin(file) for file in part_files], glob=False, hive_partitioning=False)


def default_graph(quads: pl.LazyFrame) -> pl.LazyFrame:
    return quads.filter(pl.col("g").is_null()).drop("g")


def _by_predicate(frames: Iterable[pl.DataFrame]) -> dict[str, list[pl.DataFrame]]:
    groups = defaultdict(list)
    for frame in frames:
        graph = pl.col("g") if "g" in frame.columns else pl.lit(None, pl.String)
        quads = frame.select("s", "p", "o", g=graph, entailed=False)
        for (predicate,), pairs in quads.partition_by("p", as_dict=True, include_key=False).items():
            groups[predicate].append(pairs)
    return groups


def _add_entailments(groups: dict[str, list[pl.DataFrame]], ontology: Ontology) -> None:
    asserted = {predicate: pl.concat(pairs) for predicate, pairs in groups.items()}
    for predicate, pairs in asserted.items():
        for implied, copies in entail(predicate, pairs, ontology):
            groups[implied].append(copies.with_columns(entailed=True))


def _sorted_blocks(groups: dict[str, list[pl.DataFrame]]) -> Iterator[pl.DataFrame]:
    """Each predicate's rows sorted by subject, object and graph, each once.

    IRIs share long prefixes, so comparing their ranks is ten times quicker than comparing them.
    Each group is taken out of `groups` in turn, so that memory never holds the part twice.
    """
    predicates = sorted(groups)
    subjects = _ranks(rows["s"] for predicate in predicates for rows in groups[predicate])
    for predicate in predicates:
        rows = pl.concat(groups.pop(predicate))
        key, subjects = subjects[: len(rows)].astype(np.int64), subjects[len(rows) :]
        # Most predicates give a subject one value, and their objects need no ranks.
        if np.bincount(key).max(initial=0) > 1:
            key = key << 31 | _ranks([rows["o"]])
            if rows["g"].count():
                places = np.unique(key, return_inverse=True)[1]
                key = places << 31 | _ranks([rows["g"].fill_null("")])
        # Of a stated triple and an entailed one, the stated one comes first, and stays.
        order = np.argsort(key << 1 | rows["entailed"].to_numpy())
        kept = rows[order[np.diff(key[order], prepend=-1) != 0]]
        yield kept.with_columns(p=pl.lit(predicate)).select(*_SCHEMA)


def _ranks(columns: Iterable[pl.Series]) -> Integers:
    """The place of each term of the columns, one after another, among the distinct ones."""
    terms = pl.concat([pl.Series(dtype=pl.String), *columns])
    distinct = terms.to_frame().lazy().unique().collect(engine="streaming").to_series()
    return terms.cast(pl.Enum(distinct.sort())).to_physical().to_numpy()
