"""What every page works with: the release's indexes, names and links for IRIs, and the frame."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cache, cached_property
from pathlib import Path
from typing import Annotated, Any
from urllib.parse import unquote

import polars as pl
from fastapi import Depends
from fastapi.responses import HTMLResponse

from placeweave import triples
from placeweave.ontology import Ontology
from placeweave.store.engine import IRI, Dataset
from placeweave.store.entities import Entities
from placeweave.store.manifest import RunEntry
from placeweave.store.releases import Release
from placeweave.store.results import Result
from placeweave.store.search import Search
from placeweave.vocabulary import PROV, RDF, SEMAPV, SKOS, SOSA, SSSOM, compact, is_iri
from placeweave.web.pages import places
from placeweave.web.pages.addresses import address, addresses
from placeweave.web.pages.rendering import is_web_address, render
from placeweave.web.site import CurrentSite, Site

# Other vocabularies' terms that a build uses, and whose own names would puzzle a reader.
_WORDS = {
    PROV.wasDerivedFrom: "source",
    RDF.type: "class",
    SEMAPV.CompositeMatching: "accepted by the matcher",
    SEMAPV.ManualMappingCuration: "decided by a reviewer",
    SKOS.prefLabel: "name",
    SOSA.hasFeatureOfInterest: "observed in",
    SOSA.hasSimpleResult: "value",
    SOSA.observedProperty: "indicator",
    SSSOM.mapping_justification: "justification",
    SSSOM.object_label: "heading",
    SSSOM.object_source_version: "authority's version",
    SSSOM.subject_label: "spelling",
}


@dataclass(frozen=True)
class Indexes:
    search: Search
    places: places.Places
    ontology: Ontology


def prepare(release: Release) -> Indexes:
    """Open the release's indexes, building those that its cache lacks."""
    search = Search.of(release)
    return Indexes(search, places.Places.of(release, search.entities), release.ontology())


@dataclass(frozen=True)
class Link:
    """A node as a page shows it. Only a blank node has no `href`."""

    iri: str
    label: str
    href: str | None
    language: str | None = None
    kind: str = ""
    """The name of its most specific class."""
    labelled: bool = False
    external: bool = False
    pictures: tuple[str, ...] = ()


class Catalogue:
    """One request's view of the release."""

    def __init__(self, site: CurrentSite) -> None:
        indexes = site.shared(prepare)
        self.site: Site = site
        self.search: Search = indexes.search
        self.entities: Entities = indexes.search.entities
        self.places: places.Places = indexes.places
        self.ontology: Ontology = indexes.ontology
        self._language = site.release.manifest.language or "en"
        self._links: dict[str, Link] = {}

    @cached_property
    def runs(self) -> dict[str, RunEntry]:
        """By IRI, newest first."""
        return {run.iri: run for run in reversed(self.site.release.manifest.runs)}

    def navigation(self) -> list[tuple[str, str]]:
        located = [] if self.places.table.is_empty() else [("/map", "Map")]
        trained = any(run.id.startswith("embed-") for run in self.runs.values())
        located += [("/explore", "Explore")] * trained
        return [("/browse", "Browse"), *located, ("/query", "Query"), ("/ontology", "Ontology")]

    def page(self, template: str, /, *, status: int = 200, **values: object) -> HTMLResponse:
        """A page from a template that extends `base.html`."""
        frame = {"site": self.site, "navigation": self.navigation()}
        return render(template, root=self.site.prefix, status=status, **frame, **values)

    def ask(self, query: str, /, graphs: Iterable[str] = (), **values: object) -> Result:
        """Run one of the files in `queries/`, on the default graph unless others are named."""
        dataset = Dataset(default=chosen) if (chosen := tuple(graphs)) else None
        return self.site.engine.query(query_text(query), values, dataset=dataset)

    def name(self, iri: str) -> Link:
        return self._links.get(iri) or self.named([iri])[iri]

    def named(self, iris: Iterable[str]) -> dict[str, Link]:
        """A link for each IRI, whether or not the release knows it."""
        wanted = list(dict.fromkeys(iris))
        if new := [iri for iri in wanted if iri not in self._links]:
            self._remember(self.entities.find(new))
        if unknown := [iri for iri in new if iri not in self._links]:
            self._links |= {iri: self._link(iri, described=False) for iri in unknown}
            self._name_results(unknown)
        return {iri: self._links[iri] for iri in wanted}

    def term(self, iri: str) -> Link:
        """A class or property, in words even where no ontology gives it a label."""
        link = self.name(iri)
        return replace(link, label=_in_words(link))

    def definition(self, iri: str) -> str | None:
        term = self.ontology.terms.get(iri)
        return term.definitions.get("en") if term else None

    def numbered(self, nodes: pl.Series) -> list[Link]:
        """A link for each of the index's node numbers."""
        return self._remember(self.entities.nodes[nodes])

    def run_file(self, iri: str) -> Path | None:
        """The file that a run published under this IRI."""
        run_iri, _, name = iri.partition("/file/")
        if run := self.runs.get(run_iri):
            folder = self.site.release.run_folder(run.id).resolve()
            if not self.entities.find([iri]).is_empty():
                path = (folder / unquote(name)).resolve()
                return path if path.is_relative_to(folder) and path.is_file() else None
        return None

    def features(self, marks: Mapping[str, Mapping[str, Any]]) -> str:
        """GeoJSON of those IRIs that have a place, each with the properties that map.js draws."""
        schema = {"note": pl.String, "role": pl.String, "colour": pl.String, "weight": pl.Float64}
        given = pl.DataFrame([dict(mark) for mark in marks.values()], schema=schema)
        given = given.with_columns(term=pl.Series(map(triples.term, marks), dtype=pl.String))
        marked = self.entities.find(marks).select("node", "term").join(given, on="term")
        table = self.places.among(marked["node"]).join(marked.drop("term"), on="node")
        properties = {name: pl.col(name) for name in schema}
        properties["role"] = pl.col("role").fill_null("related")
        return places.collection([self.drawn(table, places.geometry(), **properties)])

    def drawn(self, table: pl.DataFrame, shape: pl.Expr, **properties: pl.Expr) -> pl.Series:
        """Rows of `places.table` as GeoJSON features that name and link their entities."""
        nodes = self.entities.nodes.select("term", "label", "kind")[table["node"]]
        kinds = {kind: self.term(kind).label for kind in nodes["kind"].drop_nulls().unique()}
        iri = pl.col("term").str.extract("^<(.*)>$")
        captions = {
            "label": pl.coalesce("label", iri.str.strip_prefix(self.site.base)),
            "note": pl.col("kind").cast(pl.String).replace(kinds),
            "href": addresses(self.site, iri),
        }
        return places.features(table.hstack(nodes), shape, **(captions | properties))

    def _remember(self, nodes: pl.DataFrame) -> list[Link]:
        kinds = self.entities.find(nodes["kind"].drop_nulls().unique())
        kind_names = {link.iri: _in_words(link) for link in map(self._indexed, kinds.to_dicts())}
        links = [self._indexed(row, kind_names.get(row["kind"], "")) for row in nodes.to_dicts()]
        self._links |= {link.iri: link for link in links}
        return links

    def _indexed(self, row: Mapping[str, Any], kind: str = "") -> Link:
        link = Link(row["term"], "An unnamed node", None)
        if row["term"].startswith("<"):
            link = self._link(row["term"][1:-1], described=row["described"])
        if row["label"]:
            link = replace(link, label=row["label"], language=row["language"], labelled=True)
        return replace(link, kind=kind)

    def _link(self, iri: str, *, described: bool) -> Link:
        if not described and (term := self.ontology.terms.get(iri)) and term.labels:
            href = f"{self.site.url('/ontology')}#{compact(iri)}"
            return Link(iri, term.label(self._language), href, labelled=True)
        ours = iri.startswith(self.site.base)
        if not described and not ours and is_web_address(iri):
            return Link(iri, _WORDS.get(iri) or compact(iri), iri, external=True)
        label = unquote(iri.removeprefix(self.site.base)) if ours else compact(iri)
        return Link(iri, label or iri, address(self.site, iri))

    def _name_results(self, iris: list[str]) -> None:
        """Form types and their like are named only in their run's graph, which has no index."""
        if iris := [iri for iri in iris if iri.startswith(tuple(self.runs)) and is_iri(iri)]:
            for row in self.ask(
                "result-names", node=list(map(IRI, iris)), language=self._language
            ).rows():
                link = replace(self._links[row["node"]], label=str(row["label"]), labelled=True)
                if row["picture"] and self.run_file(row["picture"]):
                    pictures = {*link.pictures, address(self.site, row["picture"])}
                    link = replace(link, pictures=tuple(sorted(pictures)))
                self._links[link.iri] = link


CurrentCatalogue = Annotated[Catalogue, Depends(Catalogue)]


def _in_words(term: Link) -> str:
    label = term.label if term.labelled else _WORDS.get(term.iri) or _tail(term.iri)
    return label[:1].upper() + label[1:]


def _tail(iri: str) -> str:
    """`was derived from`, for `http://www.w3.org/ns/prov#wasDerivedFrom`."""
    name = unquote(re.split("[/#:]", iri.rstrip("/#"))[-1]).replace("_", " ")
    return re.sub("(?<=[a-z])[A-Z](?=[a-z])", lambda capital: f" {capital[0].lower()}", name) or iri


@cache
def query_text(name: str) -> str:
    return (Path(__file__).parent / "queries" / f"{name}.rq").read_text("utf-8")
