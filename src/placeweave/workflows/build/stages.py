"""The stages of a build, in order."""

import polars as pl

from placeweave import files, triples
from placeweave.errors import InputError
from placeweave.ontology import Ontology
from placeweave.progress import log
from placeweave.project import Project
from placeweave.provenance.runs import stored_runs
from placeweave.store.drafts import Draft, drafting
from placeweave.store.facts import Facts
from placeweave.store.manifest import Description, Grid
from placeweave.store.queries import stored_queries
from placeweave.store.releases import Release, Releases
from placeweave.text import counted
from placeweave.workflows.build import findings, inputs, linking, own_rdf, regions, runs
from placeweave.workflows.build.context import Build
from placeweave.workflows.build.derived import business_areas, levels, locations, periods
from placeweave.workflows.build.derived.layout import Layout, lay_out
from placeweave.workflows.build.reading import Reading, in_order
from placeweave.workflows.build.regions import Cells, Regions
from placeweave.workflows.build.source import Source


def make_release(
    project: Project, releases: Releases, previous: Release | None, inputs_hash: str, *, full: bool
) -> Release:
    with drafting(releases, reuse=not full) as draft:
        build = _begin(project, draft)
        readings = _read_records(build)
        linking.add(build)
        if previous is None:
            draft.begin_loading()
        chosen = regions.choose(build)
        by_region = [source for source in in_order(build) if source.kind.by_region]
        readings |= _read(by_region, chosen[0] if chosen else None)

        periods.add(build)
        if chosen:
            _derive_from_geometry(build, lay_out(build, *chosen))
        _add_rules(build)
        entries = [runs.add(build, run) for run in stored_runs(project.runs)]
        runs.warn_of_withdrawn(build, entries)

        with draft.filling_store(previous):
            findings.check(build, readings)
            manifest = draft.describe(
                Description(**project.settings.model_dump(include=set(Description.model_fields))),
                inputs_hash=inputs_hash,
                bounds=build.area.bounds if build.area else build.facts.bounds(),
                grid=_grid(chosen[0] if chosen else None),
                runs=entries,
            )
        _check_unchanged(build, inputs_hash)
        return draft.publish(manifest)


def read_agents(project: Project) -> Facts:
    """Persons and groups as the files have them now. Nothing is published."""
    releases = Releases(project.releases)
    with releases.locked(), drafting(releases) as draft:
        inputs_hash = inputs.inputs_hash(project)
        build = _begin(project, draft)
        _read_records(build)
        _check_unchanged(build, inputs_hash)
        return Facts(linking.unlinked(build).lazy())


def _begin(project: Project, draft: Draft) -> Build:
    ontology = Ontology.load(project.all_files("ontology", ".ttl"))
    return Build(project, draft, ontology, inputs.engine_hash(project))


def _check_unchanged(build: Build, inputs_hash: str) -> None:
    if inputs.inputs_hash(build.project) != inputs_hash:
        build.draft.forget()
        raise InputError("A file changed while it was being read. Run the command again.")


def _read_records(build: Build) -> dict[str, Reading]:
    """All that needs no regions."""
    sources = [source for source in in_order(build) if not source.kind.by_region]
    for file in inputs.own_mappings(build.project):
        own_rdf.add_mapping(build, file)
    return _read(sources, None)


def _read(sources: list[Source], project_regions: Regions | None) -> dict[str, Reading]:
    readings = {}
    for source in sources:
        log.info("Reading %s", source.name)
        if source.settings.kind == "rdf":
            own_rdf.add_file(source)
        else:
            readings[source.part] = Reading.prepare(source, project_regions)
            readings[source.part].add()
    return readings


def _derive_from_geometry(build: Build, layout: Layout) -> None:
    log.info("Placing everything in %s", counted(len(layout.terms), "region"))
    locations.locate_places(build, layout)
    if build.settings.business_areas:
        business_areas.add(build, layout, build.settings.business_areas)
    locations.locate_commerce(build, layout)
    levels.add_culture(build, layout)
    levels.add_vitality(build, layout)


def _add_rules(build: Build) -> None:
    """A release carries its ontology, shapes and queries, and has the ontology in its graph."""
    project, draft = build.project, build.draft
    for folder in ("ontology", "shapes"):
        own = project.own_files(folder, ".ttl")
        for file in project.all_files(folder, ".ttl"):
            draft.copy(file, f"{folder}/{'project-' * (file in own)}{file.name}")
    # A query with a faulty header fails here, not later in the server.
    stored_queries(project.own_files("sparql", ".rq"))
    for file in project.all_files("sparql", ".rq"):
        draft.copy(file, f"sparql/{file.stem}.rq")

    def axioms() -> list[pl.DataFrame]:
        is_named = ~pl.any_horizontal(pl.col("s", "o").str.starts_with("_:"))
        return [
            triples.read(file).filter(is_named) for file in project.all_files("ontology", ".ttl")
        ]

    draft.add(
        "ontology", "ontology", key=files.digest(build.engine), make=axioms, ontology=build.ontology
    )


def _grid(project_regions: Regions | None) -> Grid | None:
    if not isinstance(project_regions, Cells):
        return None
    return Grid(crs=project_regions.projection.crs, size=project_regions.grid.size)
