"""What a release is, for harvesters: VoID, DCAT and schema.org."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any, Self

import polars as pl
import shapely

from placeweave import mapping, triples
from placeweave.publish import dumps
from placeweave.store.entities import having
from placeweave.store.releases import Release
from placeweave.vocabulary import LA, OWL, SKOS, is_iri

VOID_PATH = "/.well-known/void"
LINKS: tuple[str, ...] = (LA.equivalent, OWL.sameAs, SKOS.exactMatch, SKOS.closeMatch)
"""The properties that tie an entity to its record elsewhere."""

Url = Callable[[str], str]
"""Gives the absolute URL of a path on the site."""

_MEDIA_TYPES = "https://www.iana.org/assignments/media-types/"


@dataclass(frozen=True)
class Description:
    release: Release
    linksets: pl.DataFrame
    """The `count` of links by each property (`term`) into each host (`space`)."""

    @classmethod
    def of(cls, release: Release) -> Self:
        target = triples.value(pl.col("o"))
        linksets = (
            having(release.triples(), *LINKS)
            .filter(
                ~triples.is_literal(pl.col("o")), ~target.str.starts_with(release.manifest.base)
            )
            .unique(["s", "p", "o"])
            .group_by(term=triples.value(pl.col("p")), space=target.str.extract("^(https?://.+?/)"))
            .len("count")
            .drop_nulls()
            .sort("space", "term")
        )
        return cls(release, linksets.collect())

    def triples(self, url: Url, dump_folder: Path | None = None) -> pl.DataFrame:
        """VoID and DCAT. With the folder of the finished dumps, also their sizes and checksums."""
        manifest, document = self.release.manifest, url(VOID_PATH)

        def numbered(name: str, rows: pl.DataFrame) -> pl.DataFrame:
            iri = pl.format("{}#{}-{}", pl.lit(document), pl.lit(name), pl.int_range(pl.len()) + 1)
            return rows.with_columns(iri=iri, dataset=pl.lit(f"{document}#dataset"))

        host = pl.col("space").rank("dense").cast(pl.String)
        linksets = self.linksets.with_columns(target=f"{document}#target-" + host)
        tables = {
            "dataset": pl.DataFrame([_dataset(self.release, url)]),
            "creators": numbered("creator", pl.DataFrame({"name": manifest.creators})),
            "classes": numbered("class", _counts(manifest.classes.items())),
            "properties": numbered("property", _counts(manifest.properties.items())),
            "linksets": numbered("linkset", linksets),
            "dumps": numbered("dump", pl.DataFrame(_dumps(self.release, url, dump_folder))),
        }
        frames = mapping.run(_rules(), tables=tables, optional_columns=True, strict=True)
        return pl.concat(frames).unique(maintain_order=True).sort("s", maintain_order=True)


def schema_org(release: Release, url: Url) -> dict[str, Any]:
    """The `Dataset` markup that search engines read from a page."""
    manifest = release.manifest
    markup: dict[str, Any] = {
        "@context": "https://schema.org/",
        "@type": "Dataset",
        "@id": f"{url(VOID_PATH)}#dataset",
        "name": manifest.title,
        "description": _summary(release),
        "url": url("/"),
        "version": release.id,
        "datePublished": manifest.created.date().isoformat(),
        "license": _licence(release),
        "inLanguage": manifest.language,
        "creator": [{"name": name} for name in manifest.creators],
        "distribution": [
            {
                "@type": "DataDownload",
                "name": dump.title,
                "contentUrl": url(f"/dumps/{dump.name}"),
                "encodingFormat": "application/gzip",
            }
            for dump in dumps.offered(release)
        ],
    }
    if manifest.bounds:
        west, south, east, north = manifest.bounds
        box = {"@type": "GeoShape", "box": f"{south} {west} {north} {east}"}
        markup["spatialCoverage"] = {"@type": "Place", "geo": box}
    return {key: value for key, value in markup.items() if value}


@cache
def _rules() -> mapping.Mapping:
    return mapping.read(Path(__file__).with_suffix(".yml"))


def _summary(release: Release) -> str:
    manifest = release.manifest
    figures = f"{manifest.entities:,} entities in {manifest.triples:,} triples"
    return manifest.description or f"{manifest.title}, as linked data: {figures}."


def _licence(release: Release) -> str | None:
    """An RDF file may give its licence in words, where these vocabularies need an IRI."""
    licence = release.manifest.licence
    return licence if licence and is_iri(licence) else None


def _counts(counts: Iterable[tuple[str, int]]) -> pl.DataFrame:
    return pl.DataFrame(list(counts), {"term": pl.String, "count": pl.Int64}, orient="row")


def _dataset(release: Release, url: Url) -> dict[str, object]:
    manifest, document = release.manifest, url(VOID_PATH)
    # VoID names a vocabulary by its namespace, less a final "#".
    namespaces = {
        re.sub("#.*|[^/#:]*$", "", it) for it in (*manifest.classes, *manifest.properties)
    }
    row: dict[str, object] = {
        "document": document,
        "iri": f"{document}#dataset",
        "catalogue": f"{document}#catalogue",
        "service": f"{document}#service",
        "title": manifest.title,
        "description": _summary(release),
        "licence": _licence(release),
        "created": manifest.created.isoformat(timespec="seconds"),
        "release": release.id,
        "base": manifest.base,
        "home": url("/"),
        "endpoint": url("/sparql"),
        "dump": url(f"/dumps/{dumps.offered(release)[0].name}"),
        "vocabularies": sorted(namespaces),
        "triples": manifest.triples,
        "entities": manifest.entities,
    }
    if manifest.bounds:
        row |= {"area": f"{document}#area", "box": shapely.box(*manifest.bounds).wkt}
    return row


def _dumps(release: Release, url: Url, folder: Path | None) -> list[dict[str, object]]:
    rows = []
    for dump in dumps.offered(release):
        row: dict[str, object] = {
            "title": dump.title,
            "url": url(f"/dumps/{dump.name}"),
            "media_type": _MEDIA_TYPES + dump.media_type,
            "licence": _licence(release),
        }
        if folder:
            row["checksum"] = f"{url(VOID_PATH)}#checksum-{dump.name}"
            row["sha256"] = dumps.checksums(folder)[dump.name]
            row["bytes"] = (folder / dump.name).stat().st_size
        rows.append(row)
    return rows
