"""Writing a new project, or adding sources to one."""

import tomllib
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote

from placeweave import sources, triples
from placeweave.errors import InputError
from placeweave.files import replacing, with_sidecars
from placeweave.progress import log, progress, quietly
from placeweave.project import PROJECT_FILE, Project
from placeweave.project.file import ProjectSettings
from placeweave.project.morphology import RASTER_SUFFIXES
from placeweave.spatial.datums import in_degrees
from placeweave.unpacking import read_text
from placeweave.workflows.init import writing
from placeweave.workflows.init.folder import adopt, expand
from placeweave.workflows.init.opening import opening
from placeweave.workflows.init.proposal import FOOTPRINTS, Proposal
from placeweave.workflows.init.proposing import complete, read_proposals, source_name

_DATA = "data"


@dataclass(frozen=True)
class ProposedSource:
    name: str
    file: str
    kind: str | None
    rows: int | None = None
    doubts: tuple[str, ...] = ()
    """What the user should check."""
    obstacle: str | None = None
    """Why the source is commented out, if it is."""


def init(
    folder: str | Path,
    files: Sequence[str | Path] = (),
    *,
    title: str | None = None,
    base: str | None = None,
    crs: str | None = None,
    add: bool = False,
) -> list[ProposedSource]:
    """Write `placeweave.toml` in a folder, with a source for each table in the files.

    Files from elsewhere are copied into the project. `crs` is the coordinate system of those that
    state none. With `add`, the sources are appended to the project that is already there.
    """
    project = Project.open(folder) if add else Project(Path(folder))
    if not add and project.file.exists():
        raise InputError(
            f"{project.file} is already there. To add sources to it, run: "
            f"placeweave init --add {folder} FILE..."
        )
    title = title or project.folder.resolve().name
    base = base or f"https://example.org/{quote(source_name(title, set()))}/"
    given = {"title": title, "base": base, "data": _DATA}
    settings = project.settings if add else ProjectSettings.checked(given)
    if crs:
        in_degrees(crs)
    tables, graphs, rasters = _sort(list(dict.fromkeys(expand(map(Path, files)))))
    taken = {name.lower() for name in settings.sources}
    # A file is read several times here, and the build says what there is to say about it.
    with quietly(), progress("Reading the files", len(tables)) as advance:
        proposals: list[Proposal] = []
        for path in tables:
            proposals += read_proposals(path)
            advance(1)
        read = {proposal.path for proposal in proposals}
        proposals = complete(proposals, crs=crs, taken=taken)
    if empty := [path.name for path in tables if path not in read]:
        raise InputError(f"There are no rows in {', '.join(empty)}.")
    _allow_one_set_of_footprints(proposals, has_one=settings.morph.footprints is not None)

    data = project.folder / Path(settings.data).expanduser()
    data.mkdir(parents=True, exist_ok=True)
    names = {path: adopt(path, data, project.folder) for path in tables + graphs + rasters}
    start = read_text(project.file) if add else opening(settings, proposals, is_empty=not names)
    sections = [
        start.replace("\r\n", "\n").rstrip("\n") + "\n",
        *(_section(p, names) for p in proposals),
    ]
    results = [
        ProposedSource(p.name, names[p.path], p.kind, len(p.table), tuple(p.doubts), p.obstacle)
        for p in proposals
    ]
    for path in graphs:
        results.append(ProposedSource(source_name(path.stem, taken), names[path], "rdf"))
        header = f"sources.{writing.key(results[-1].name)}"
        sections.append(writing.section(header, {"file": names[path], "kind": "rdf"}))
    taken |= {indicator.name.lower() for indicator in settings.morph.indicators}
    for path in rasters:
        name = source_name(path.stem, taken)
        results.append(ProposedSource(name, names[path], "indicator for morph"))
        sections.append(writing.section("[morph.indicators]", {"name": name, "file": names[path]}))
    _save(project, "\n".join(sections))
    return results


def _sort(paths: Sequence[Path]) -> tuple[list[Path], list[Path], list[Path]]:
    """The tables, RDF files and rasters. Others are passed over, as long as they are not all."""
    if missing := [path for path in paths if not path.exists()]:
        raise InputError(f"{missing[0]} does not exist.")
    tables = [path for path in paths if sources.is_table(path)]
    graphs = [path for path in paths if path.suffix.lower() in triples.SUFFIXES]
    rasters = [path for path in paths if path.suffix.lower() in RASTER_SUFFIXES]
    read = {part for path in tables for part in with_sidecars(path)}
    if others := ", ".join(path.name for path in paths if path not in {*read, *graphs, *rasters}):
        if not (tables or graphs or rasters):
            raise InputError(f"{others}: not a table, a layer, a GeoTIFF, an extract or RDF.")
        log.warning("Passed over, as neither a table nor a layer nor RDF: %s.", others)
    return tables, graphs, rasters


def _allow_one_set_of_footprints(proposals: Sequence[Proposal], *, has_one: bool) -> None:
    layers = [p for p in proposals if p.kind == FOOTPRINTS and not p.obstacle]
    for proposal in layers if has_one else layers[1:]:
        proposal.obstacle = "A project has one layer of footprints."


def _section(proposal: Proposal, names: dict[Path, str]) -> str:
    settings = {"file": names[proposal.path], **proposal.settings}
    if "join" in settings:
        settings["join"] = [join | {"file": names[Path(join["file"])]} for join in settings["join"]]
    header = "morph.footprints"
    if proposal.kind != FOOTPRINTS:
        header = f"sources.{writing.key(proposal.name)}"
        settings |= {"kind": proposal.kind or "", "columns": proposal.ordered_columns()}
    return writing.section(
        header,
        settings,
        comments=proposal.comments,
        remarks=proposal.doubts,
        unused=proposal.unused,
        obstacle=proposal.obstacle,
    )


def _save(project: Project, text: str) -> None:
    try:
        tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        raise InputError(
            f"Sources cannot be appended to {PROJECT_FILE} as it is laid out ({error}). "
            "Give each of its sources a [sources.NAME] table."
        ) from error
    with replacing(project.file) as draft:
        draft.write_text(text, "utf-8")
    if not (ignored := project.folder / ".gitignore").exists():
        ignored.write_text("/releases/\n/runs/\n")
