"""Cells that refer to other things by id or name, and the things that a name alone creates."""

from collections.abc import Iterator
from dataclasses import dataclass, field

import polars as pl

from placeweave import triples
from placeweave.progress import log
from placeweave.project.kinds import KINDS
from placeweave.project.sources import Column
from placeweave.sources import ROW, Table
from placeweave.text import counted
from placeweave.vocabulary import DCTERMS, PROV, PW, RDFS, SKOS
from placeweave.workflows.build import keys
from placeweave.workflows.build.context import Build, Fragment
from placeweave.workflows.build.source import Source

# The classes whose instances need no record of their own, and what follows the base in their IRIs.
_SEGMENTS = {
    PW.Person: "person",
    PW.Group: "group",
    PW.Brand: "brand",
    PW.Period: "period",
    PW.CulturalTag: "tag",
}
_SCHEMES = {
    PW.CulturalTag: ("tags", "Cultural tags"),
    PW.Category: ("categories", "Categories of points of interest"),
    PW.LandUse: ("land-uses", "Land uses"),
    PW.DemographicGroup: ("population-groups", "Population groups"),
    PW.OccupationGroup: ("population-groups", "Population groups"),
}
_ID, _NAME, _OTHER_NAME = range(3)
_ENTRY = {"iri": pl.String, "key": pl.String, "rank": pl.Int32, "source": pl.String}


def directory(build: Build, target: str) -> pl.DataFrame:
    """Each way to name an instance of a class: `iri`, `key`, `rank` (lower is surer), `source`."""
    facts = build.facts
    known = facts.instances(target)
    if known.is_empty():
        return pl.DataFrame(schema=_ENTRY)
    origins = facts.values(PROV.wasDerivedFrom, of=known).rename({"o": "source"})
    named = (
        entries(texts.select(iri=triples.value(pl.col("s")), written="o", source="source"), rank)
        for rank, predicate in enumerate([DCTERMS.identifier, RDFS.label, SKOS.altLabel])
        for texts in [facts.values(predicate, of=known).join(origins, on="s", how="left")]
    )
    return pl.concat(named)


def entries(texts: pl.DataFrame, rank: int) -> pl.DataFrame:
    key = texts["written"] if rank == _ID else keys.of_name(texts["written"])
    return texts.select("iri", key=key, rank=pl.lit(rank, pl.Int32), source="source")


def named_things(source: Source, things: pl.DataFrame, of_type: str) -> Iterator[Fragment]:
    """Records for things that are only an `iri`, a `name` and its `language`."""
    if things.is_empty():
        return
    things = things.with_columns(type=pl.lit(of_type), source=pl.lit(source.iri))
    yield Fragment(things)
    yield from concepts(source.build, things, of_type)


def concepts(build: Build, names: pl.DataFrame, of_type: str) -> Iterator[Fragment]:
    """What SKOS adds, if the class is one of concepts: a preferred label and a scheme."""
    if of_type in _SCHEMES:
        segment, title = _SCHEMES[of_type]
        scheme = build.iri(f"scheme/{segment}")
        labels = names.select("iri", "language", pl.col("name").alias("concept-name"))
        yield Fragment(labels.with_columns(scheme=pl.lit(scheme)))
        yield Fragment(
            pl.DataFrame(
                {"iri": scheme, "type": SKOS.ConceptScheme, "name": title, "language": "en"}
            )
        )


def usual_spelling(mentions: pl.DataFrame) -> pl.DataFrame:
    """For each `iri`, its most frequent `written` form as `name`, with its `language`."""
    counted = mentions.group_by("iri", "written", "language").len()
    ranked = counted.sort(
        "iri", "len", "written", "language", descending=[False, True, False, False]
    )
    return ranked.unique("iri", keep="first").select("iri", "language", name="written")


@dataclass
class References:
    """Resolves one source's references, and remembers the things that they create."""

    source: Source
    directories: dict[str, pl.DataFrame]
    _created: list[pl.DataFrame] = field(default_factory=list)
    _named: list[pl.DataFrame] = field(default_factory=list)

    def include(self, own: pl.DataFrame, of_type: str) -> None:
        """Let the source's records, given as `entries`, refer to each other."""
        for target in self.directories:
            if of_type in self.source.build.ontology.descendants(target):
                self.directories[target] = pl.concat([self.directories[target], own])

    def resolve(
        self, table: Table, column: Column, values: pl.DataFrame, target: str
    ) -> pl.DataFrame:
        """`values` with the IRI that each `written` cell refers to, in `target`."""
        header = self.source.header(table, column)
        values = self.look_up(table, column, values, target)
        unknown = values["target"].is_null()
        if target == PW.Agent:
            self._named.append(values.select(iri="target").drop_nulls())
        if not unknown.any():
            return values
        if column.source is None and (target == PW.Agent or target in _SEGMENTS):
            created = self._create(values.filter(unknown), target)
            return pl.concat([values.filter(~unknown), created])

        lost = values.filter(unknown)
        beyond = keys.of_name(lost["written"]).is_in(self._left_out(target).implode())
        if not beyond.all():
            faulty = lost.filter(~beyond)
            noun = self.source.build.ontology.terms[target].label()
            where = f' in the source "{column.source}"' if column.source else ""
            problems = (f'no {noun}{where} has the id or name "{c}".' for c in faulty["written"])
            raise table.error_at(header, faulty, problems)
        place = table.where(column=header)
        log.warning(
            "%s: left out %s to places outside the area.", place, counted(len(lost), "link")
        )
        return values.filter(~unknown)

    def look_up(
        self, table: Table, column: Column, values: pl.DataFrame, target: str
    ) -> pl.DataFrame:
        """As `resolve`, but `target` is null where nothing is known by that id or name."""
        known = self.directories[target]
        if column.source:
            known = known.filter(source=self.source.build.iri(f"source/{column.source}"))
        written = values["written"].drop_nulls().unique()
        by_id = pl.DataFrame({"written": written, "key": written})
        by_name = by_id.with_columns(key=keys.of_name(written))
        found = pl.concat(
            [
                by_id.join(known.filter(pl.col("rank") == _ID), on="key"),
                by_name.join(known.filter(pl.col("rank") != _ID), on="key"),
            ]
        )
        surest = found.filter(pl.col("rank") == pl.col("rank").min().over("written"))
        surest = surest.select("written", target="iri").unique()
        if (rivals := surest.filter(pl.col("written").is_duplicated())).height:
            faulty = values.join(rivals, on="written", how="semi", maintain_order="left")
            choices = dict(rivals.group_by("written").agg(pl.col("target").sort().head(3)).rows())
            problems = (
                f'"{cell}" could be {" or ".join(choices[cell])}. '
                "Write its id instead, or name its source in the column's settings."
                for cell in faulty["written"]
            )
            raise table.error_at(self.source.header(table, column), faulty, problems)
        return values.join(surest, on="written", how="left", maintain_order="left")

    def created(self, *, only: pl.Series | None = None) -> Iterator[Fragment]:
        """The new things, or `only` some. A person that was known already gains this source."""
        for agents in self._named:
            yield Fragment(agents.with_columns(source=pl.lit(self.source.iri)))
        if self._created:
            created = pl.concat(self._created)
            if only is not None:
                created = created.filter(pl.col("iri").is_in(only.implode()))
            for (of_type,), mentions in created.group_by("type"):
                yield from named_things(self.source, usual_spelling(mentions), str(of_type))

    def _create(self, values: pl.DataFrame, target: str) -> pl.DataFrame:
        of_type = pl.lit(target)
        if target == PW.Agent:
            is_group = pl.col("written").str.contains(self.source.settings.group_names)
            of_type = pl.when(is_group).then(pl.lit(PW.Group)).otherwise(pl.lit(PW.Person))
        values = values.with_columns(type=of_type)
        prefixes = {name: self.source.build.iri(f"{part}/") for name, part in _SEGMENTS.items()}
        iris = values["type"].replace_strict(prefixes) + keys.of_name(values["written"])
        self._created.append(values.select("type", "written", "language", iri=iris))
        return values.with_columns(target=iris).drop("type")

    def _left_out(self, target: str) -> pl.Series:
        """The keys of the ids and names of the rows that lie outside the area."""
        build, found = self.source.build, [pl.Series(dtype=pl.String)]
        for name, settings in build.settings.sources.items():
            if build.area and KINDS[settings.kind].type in build.ontology.descendants(target):
                other = Source(build, name)
                table = other.table.filter(other.outside(other.table.geometries))
                for column in (*other.columns("id"), *other.columns("name")):
                    cells = other.values(table, table.frame[ROW], column)["written"]
                    found.append(keys.of_name(cells))
        return pl.concat(found)
