"""Everything that a build reads, hashed, so that an unchanged project is not built again."""

from collections.abc import Iterable
from functools import cache
from importlib.metadata import version
from pathlib import Path

import placeweave
from placeweave import files
from placeweave.errors import InputError
from placeweave.project import Project
from placeweave.provenance.runs import stored_runs
from placeweave.resources import built_in

_LIBRARIES = ("polars", "pyoxigraph", "pyproj", "shapely")
_PACKAGES = (
    "dates",
    "mapping",
    "project",
    "sources",
    "spatial",
    "store",
    "validation",
    "workflows/build",
)


def engine_hash(project: Project) -> str:
    """Of what every part depends on."""
    rules = [*project.all_files("ontology", ".ttl"), *sorted(built_in("mappings").glob("*.yml"))]
    return files.digest(_code_hash(), _checksums(rules), project.settings.base)


def inputs_hash(project: Project) -> str:
    settings = project.settings
    tables = {f'The source "{name}"': source for name, source in settings.sources.items()}
    outline = {"The area": settings.area.outline} if settings.area and settings.area.outline else {}
    read = []
    for user, table in (tables | outline).items():
        for file in table.files(project.path):
            if not file.exists():
                raise InputError(f"{user} reads {file}, which is not there.")
            read.append(file)

    for file in own_mappings(project):
        from placeweave import mapping

        read += [file, *filter(Path.exists, mapping.read(file).files())]
    read += project.all_files("shapes", ".ttl") + project.all_files("sparql", ".rq")
    read += sorted(project.links.glob("*.tsv"))
    runs = stored_runs(project.runs)
    for run in runs:
        read += [run.files[0], run.metadata_file, run.results_file]
    studied = sorted({name for run in runs for name in run.inputs})
    read += filter(Path.is_file, map(project.path, studied))
    described = settings.model_dump_json(exclude={"serve", "embed", "morph"})
    return files.digest(engine_hash(project), described, _checksums(read))


def own_mappings(project: Project) -> list[Path]:
    if not (project.folder / "mappings").is_dir():
        return []
    from placeweave.mapping import SUFFIXES

    return project.own_files("mappings", *SUFFIXES)


@cache
def _code_hash() -> str:
    """A version number would not do, as two checkouts with one number can build differently."""
    root = Path(placeweave.__file__).parent
    code = [*root.glob("*.py")]
    code += (
        file
        for name in _PACKAGES
        for file in (root / name).rglob("*")
        if file.suffix in {".py", ".csv"}
    )
    return files.digest(_checksums(sorted(code)), [version(name) for name in _LIBRARIES])


def _checksums(paths: Iterable[Path]) -> list[tuple[str, str]]:
    return [(path.name, files.sha256(path)) for path in paths]
