"""Bulk look-ups in a triple frame: instances, a property's pairs, and geometries."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from placeweave import triples
from placeweave.arrays import Bounds, Geometries
from placeweave.triples import term
from placeweave.vocabulary import GEO, RDF


@dataclass(frozen=True)
class Facts:
    """Cells are N-Triples terms, as in any triple frame. Rows are distinct, in a fixed order."""

    frame: pl.LazyFrame

    def pairs(self, predicate: str, *, of: pl.Series | None = None) -> pl.DataFrame:
        """The `s` and `o` of a property, for all subjects or for some."""
        found = self.frame.filter(pl.col("p") == term(predicate)).select("s", "o")
        if of is not None:
            found = found.join(of.to_frame("s").lazy(), on="s", how="semi", maintain_order="left")
        return found.unique(maintain_order=True).collect()

    def values(self, predicate: str, *, of: pl.Series | None = None) -> pl.DataFrame:
        """As `pairs`, with the text of each literal in `o`."""
        return self.pairs(predicate, of=of).with_columns(o=triples.value(pl.col("o")))

    def instances(self, *classes: str) -> pl.Series:
        typed = (pl.col("p") == term(RDF.type)) & pl.col("o").is_in([term(c) for c in classes])
        return (
            self.frame.filter(typed).select(pl.col("s").unique(maintain_order=True)).collect()["s"]
        )

    def outlines(self, of: pl.Series | None = None) -> pl.DataFrame:
        """Each subject `s` that has a geometry, with its WKT literal in `o`."""
        nodes = self.pairs(GEO.hasGeometry, of=of)
        literals = self.pairs(GEO.asWKT, of=nodes["o"]).rename({"s": "node"})
        return (
            nodes.select("s", node="o")
            .join(literals, on="node", maintain_order="left")
            .drop("node")
        )

    def bounds(self) -> Bounds | None:
        """The box in CRS84 around all geometries."""
        import shapely

        boxes = shapely.bounds(shapes(self.pairs(GEO.asWKT)))
        boxes = boxes[np.isfinite(boxes).all(axis=1)]
        if not len(boxes):
            return None
        (west, south), (east, north) = boxes[:, :2].min(axis=0), boxes[:, 2:].max(axis=0)
        return float(west), float(south), float(east), float(north)


def shapes(outlines: pl.DataFrame) -> Geometries:
    """The WKT literals in `o` as Shapely geometries in CRS84, or None where unreadable."""
    from placeweave.store.geo import literals

    texts = outlines.select(triples.value(pl.col("o")))["o"].to_list()
    return literals.shapes(texts, [GEO.wktLiteral] * len(texts))
