"""Writes out what the ontology implies, since Oxigraph does not reason.

Every superclass is written. A superproperty or an inverse is written when the ontology declares
it as a property, so mere alignments, such as `pw:borders` to `geo:sfTouches`, cost no triples.
"""

from collections.abc import Iterator

import polars as pl

from placeweave.ontology import Ontology
from placeweave.triples import term
from placeweave.vocabulary import RDF


def entail(
    predicate: str, pairs: pl.DataFrame, ontology: Ontology
) -> Iterator[tuple[str, pl.DataFrame]]:
    """The predicates and their `s` and `o` that follow from one predicate's."""
    if predicate == term(RDF.type):
        superclasses = pl.DataFrame(
            [(term(c.iri), term(above)) for c in ontology.terms.values() for above in c.ancestors],
            schema={"o": pl.String, "above": pl.String},
            orient="row",
        )
        yield predicate, pairs.join(superclasses, on="o").with_columns(o="above").drop("above")
    for implied, is_reversed in _implied(predicate[1:-1], ontology):
        if is_reversed:
            resources = pairs.filter(~pl.col("o").str.starts_with('"'))
            yield term(implied), resources.with_columns(s="o", o="s")
        else:
            yield term(implied), pairs


def _implied(start: str, ontology: Ontology) -> list[tuple[str, bool]]:
    declared = {t.iri: t for t in ontology.properties}
    found = [(start, False)]
    for iri, is_reversed in found:
        if known := ontology.terms.get(iri):
            steps = [(above, is_reversed) for above in known.ancestors if above in declared]
            steps += [(inverse, not is_reversed) for inverse in known.inverses]
            found.extend(step for step in steps if step not in found)
    return found[1:]
