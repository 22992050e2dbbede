"""Parts: sorted N-Quads files, each with a Parquet twin that Polars can scan by predicate."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import pairwise
from pathlib import Path

import numpy as np
import polars as pl

from placeweave import files, triples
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
    blocks = (
        pairs.with_columns(p=pl.lit(predicate)).select(*_SCHEMA)
        for predicate in sorted(groups)
        for pairs in groups.pop(predicate)
    )
    part = _sorted_distinct(pl.concat([pl.DataFrame(schema=_SCHEMA), *blocks]))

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


def _sorted_distinct(quads: pl.DataFrame) -> pl.DataFrame:
    """Each predicate's rows sorted by subject, object and graph, keeping the first of equal ones.

    IRIs share long prefixes, so comparing their ranks is ten times quicker than comparing them.
    """
    key = _ranks(quads["s"]) << 32 | _ranks(quads["o"])
    if quads["g"].count():
        key = np.unique(key, return_inverse=True)[1] << 32 | _ranks(quads["g"].fill_null(""))
    edges = [0, *quads["p"].rle().struct["len"].cum_sum()]
    kept = (
        start + np.unique(key[start:end], return_index=True)[1] for start, end in pairwise(edges)
    )
    return quads[np.concatenate([np.empty(0, int), *kept])]


def _ranks(terms: pl.Series) -> np.ndarray:
    return terms.cast(pl.Enum(terms.unique().sort())).to_physical().to_numpy().astype(np.int64)
