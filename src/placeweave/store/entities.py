"""An index of a release's nodes and the links between them, for paging at any size.

A store can neither count nor sort 100,000 links within a page's time. Here each node has a number,
and links lie in memory-mapped tables, already in the order in which they are listed.
"""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, Self

import polars as pl
import pyarrow as pa

from placeweave import __version__, files, triples
from placeweave.ontology import Ontology
from placeweave.progress import progress
from placeweave.store.releases import Release
from placeweave.vocabulary import DCTERMS, FOAF, PW, RDF, RDFS, SCHEMA, SKOS

Direction = Literal["in", "out"]

LABELS = (
    SKOS.prefLabel,
    RDFS.label,
    SCHEMA.name,
    "http://schema.org/name",
    FOAF.name,
    DCTERMS.title,
    "http://purl.org/dc/elements/1.1/title",
)
"""The properties that name a thing, best first."""
OTHER_NAMES = (SKOS.altLabel, SCHEMA.alternateName, "http://schema.org/alternateName")

# Any vocabulary's terms that say by their own names that they name things, as the GND's do.
_LABEL = re.compile(r"[/#](name|label|authoritativeLabel|preferredName\w*)$")
_OTHER_NAME = re.compile(r"[/#](alternateName|variantLabel|variantName\w*)$")
_FORMAT = 1


def indexed(release: Release, name: str, build: Callable[[], pl.DataFrame]) -> pl.DataFrame:
    """A table that is derived from the release on first use, and kept in its cache."""
    path = release.cache_folder() / f"{name}-{__version__}-{_FORMAT}.arrow"
    if not path.exists():
        with progress(f"Indexing {name}, once for this release"), files.replacing(path) as draft:
            table = build().rechunk()
            table.write_ipc(draft, record_batch_size=max(len(table), 1))
    # Polars' own reader would copy the file into memory.
    return pl.DataFrame(pa.ipc.open_file(pa.memory_map(str(path))).read_all())


def label_properties(release: Release) -> list[str]:
    """Best first."""
    return list(
        dict.fromkeys([*LABELS, *sorted(filter(_LABEL.search, release.manifest.properties))])
    )


def name_properties(release: Release) -> list[str]:
    """Every property that gives a name by which to find a thing."""
    others = filter(_OTHER_NAME.search, release.manifest.properties)
    return [*label_properties(release), *OTHER_NAMES, SKOS.hiddenLabel, *others]


def having(facts: pl.LazyFrame, *properties: str) -> pl.LazyFrame:
    return facts.filter(pl.col("p").is_in([triples.term(iri) for iri in properties]))


@dataclass(frozen=True)
class Entities:
    nodes: pl.DataFrame
    """`node` (the row's number), `term`, `described`, `label`, `language`, `kind` and `links`."""
    _links: dict[Direction, pl.DataFrame]

    @classmethod
    def of(cls, release: Release) -> Self:
        facts = release.quads("facts", "ontology", "metadata")
        nodes = nodes_of(release)
        incoming = indexed(release, "incoming", lambda: _incoming(facts, nodes))
        outgoing = indexed(release, "outgoing", lambda: _reversed(incoming, nodes))
        return cls(nodes, {"in": incoming, "out": outgoing})

    @cached_property
    def kinds(self) -> frozenset[str]:
        """The classes that are some node's most specific one."""
        return frozenset(self.nodes["kind"].unique().drop_nulls())

    def find(self, iris: Iterable[str]) -> pl.DataFrame:
        """The rows of those IRIs that occur outside model results."""
        wanted = pl.Series([triples.term(iri) for iri in iris], dtype=pl.String)
        if self.nodes.is_empty():
            return self.nodes
        places = self.nodes["term"].search_sorted(wanted, "left")
        found = self.nodes[places.clip(upper_bound=len(self.nodes) - 1)]
        return found.filter(found["term"] == wanted)

    def starting_with(self, prefix: str) -> pl.DataFrame:
        bounds = pl.Series([f"<{prefix}", f"<{prefix}\U0010ffff"])
        start, end = self.nodes["term"].search_sorted(bounds, "left")
        return self.nodes[start:end]

    def links(self, iri: str, direction: Direction) -> dict[str, pl.Series]:
        """For each property, the numbers of the nodes at the other end, in order of their names."""
        links = self.links_of(self.find([iri])["node"], direction)
        groups = links.partition_by("property", as_dict=True)
        return {name: group["other"] for (name,), group in groups.items()}

    def links_of(self, nodes: pl.Series, direction: Direction) -> pl.DataFrame:
        """The `node`, `property` and `other` of every link that these nodes have."""
        table = self._links[direction]
        starts, ends = (table["node"].search_sorted(it, "left") for it in (nodes, nodes + 1))
        return table[pl.int_ranges(starts, ends, eager=True).explode().drop_nulls()]

    def members(self, *classes: str) -> pl.Series:
        """The numbers of the nodes that have any of these types, in order of name within each."""
        found = [self.links(iri, "in").get(RDF.type) for iri in classes]
        return joined(nodes for nodes in found if nodes is not None)


def nodes_of(release: Release) -> pl.DataFrame:
    """`Entities.nodes`, without the cost of indexing the links."""
    facts = release.quads("facts", "ontology", "metadata")
    return indexed(release, "nodes", lambda: _nodes(facts, release))


def joined(groups: Iterable[pl.Series]) -> pl.Series:
    """The numbers that are in any of the groups, each once."""
    return pl.concat([pl.Series(dtype=pl.UInt32), *groups]).unique(maintain_order=True)


def _nodes(facts: pl.LazyFrame, release: Release) -> pl.DataFrame:
    subjects = facts.select(term="s").unique().with_columns(described=True)
    objects = _linking(facts).group_by(term="o").agg(links=pl.len())
    return (
        subjects.join(objects, on="term", how="full", coalesce=True)
        .join(_labels(facts, release), on="term", how="left")
        .join(_kinds(facts, release.ontology()), on="term", how="left")
        .with_columns(pl.col("described").fill_null(False), pl.col("links").fill_null(0))
        .collect(engine="streaming")
        .sort("term")
        .with_row_index("node")
    )


def _linking(facts: pl.LazyFrame) -> pl.LazyFrame:
    return facts.filter(pl.col("o").str.starts_with("<") & ~pl.col("o").str.starts_with("<<"))


def _labels(facts: pl.LazyFrame, release: Release) -> pl.LazyFrame:
    """The label in the release's language, else without one, else in English, else in any."""
    language, properties = release.manifest.language or "en", label_properties(release)
    languages = dict.fromkeys([language.partition("-")[0].lower(), "", "en"])
    primary = pl.col("language").fill_null("").str.extract("^([^-]*)")
    return (
        having(facts, *properties)
        .filter(triples.is_literal(pl.col("o")))
        .with_columns(label=triples.value(pl.col("o")), language=triples.language(pl.col("o")))
        .filter(pl.col("label").str.contains(r"\S"))
        .sort(
            _place(primary, languages), _place(pl.col("p"), map(triples.term, properties)), "label"
        )
        .unique("s", keep="first")
        .select("label", "language", term="s")
    )


def _kinds(facts: pl.LazyFrame, ontology: Ontology) -> pl.LazyFrame:
    """The type that lies deepest in the ontology or, failing that, is rarest in the data."""
    depths = {triples.term(term.iri): len(term.ancestors) + 1 for term in ontology.classes}
    depth = pl.col("o").replace_strict(depths, default=0, return_dtype=pl.UInt16)
    types = _linking(having(facts, RDF.type))
    classes = types.group_by("o").len().sort(depth, "len", "o", descending=[True, False, False])
    order = classes.collect(engine="streaming")["o"]
    best = types.group_by(term="s").agg(kind=pl.col("o").cast(pl.Enum(order)).to_physical().min())
    iris = order.to_frame().select(triples.value(pl.col("o"))).to_series()
    return best.with_columns(kind=pl.lit(iris.cast(pl.Enum(iris))).gather("kind"))


def _place(values: pl.Expr, order: Iterable[str]) -> pl.Expr:
    places = {value: place for place, value in enumerate(order)}
    return values.replace_strict(places, default=len(places))


def _incoming(facts: pl.LazyFrame, nodes: pl.DataFrame) -> pl.DataFrame:
    names = _linking(facts).select(pl.col("p").unique().sort()).collect(engine="streaming")
    iris = names.select(triples.value(pl.col("p"))).to_series()
    properties = names.with_columns(property=iris.cast(pl.Enum(iris)))
    # Flows and shares have no names, so the largest come first.
    amounts = (
        having(facts, PW.count, PW.share)
        .group_by(term="s")
        .agg(amount=triples.value(pl.col("o")).cast(pl.Float64, strict=False).max())
    )
    listed = _in_order(nodes.lazy().join(amounts, on="term", how="left"), -pl.col("amount"))
    links = (
        _linking(facts)
        .join(nodes.lazy().select("node", o="term"), on="o")
        .join(listed.select("place", s="term", other="node"), on="s")
        .join(properties.lazy(), on="p")
    )
    return _sorted(links)


def _reversed(incoming: pl.DataFrame, nodes: pl.DataFrame) -> pl.DataFrame:
    links = incoming.lazy().select("property", node="other", other="node")
    return _sorted(links.join(_in_order(nodes.lazy()).select("place", other="node"), on="other"))


def _in_order(nodes: pl.LazyFrame, *then: pl.Expr) -> pl.LazyFrame:
    name = pl.col("label").str.normalize("NFKD").str.replace_all(r"\p{M}|^\W+", "")
    return nodes.sort(name.str.to_lowercase(), *then, "node", nulls_last=True).with_row_index(
        "place"
    )


def _sorted(links: pl.LazyFrame) -> pl.DataFrame:
    table = links.select("node", "property", "other", "place").collect(engine="streaming")
    key = pl.col("node").cast(pl.UInt64) * 2**32 + pl.col("place")
    parts = table.partition_by("property") or [table]
    once = (part.sort(key).filter(key.diff().ne_missing(0)).drop("place") for part in parts)
    return pl.concat(once).sort("node", maintain_order=True)
