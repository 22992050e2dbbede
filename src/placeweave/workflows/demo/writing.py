"""Writing the sample project's files, at the old city's size or at any larger one."""

import shutil
from pathlib import Path

import jinja2
import polars as pl

from placeweave.errors import InputError
from placeweave.workflows.demo import contemporary, filler, form
from placeweave.workflows.demo.terrain import CRS, Terrain

_HERE = Path(__file__).parent
_SIGNATURE = "# Written by `placeweave demo`."
SMALLEST_SCALE = 0.2

# Rows for each cell of the grid, in the demo and in a scaled city.
_DEMO = {"pois": 1.2, "people": 0.3, "trips": 0.5, "commuting": 0.5, "visits": 0.3}
_SCALED = {"pois": 9.0, "people": 0.1, "trips": 0.3, "commuting": 0.3, "visits": 0.15}
_FILLER = 0.87


def write_project(folder: Path, *, scale: float | None = None, seed: int = 0) -> Path:
    """Write the project into a folder that is new or empty, and return the folder.

    Without `scale` it is the demo. With 1 it has the size of the first paper's graph: 22,664 cells
    and about 6.2 million triples. Other scales multiply that.
    """
    if scale is not None and not scale >= SMALLEST_SCALE:
        raise InputError(f"A scale under {SMALLEST_SCALE} would not hold the old city.")
    if folder.exists() and (folder.is_file() or any(folder.iterdir())):
        raise InputError(f"{folder} is in use, and stays as it is. Give a new or empty folder.")
    data = shutil.copytree(_HERE / "data", folder / "data", copy_function=shutil.copyfile)
    (data / "synthetic").mkdir()
    for name, table in _synthetic_tables(scale, seed).items():
        table.write_csv(data / "synthetic" / f"{name}.csv")
    template = jinja2.Template(
        (_HERE / "placeweave.toml.jinja").read_text("utf-8"), trim_blocks=True
    )
    text = template.render(signature=_SIGNATURE, scale=scale, crs=CRS, years=form.YEARS)
    (folder / "placeweave.toml").write_text(text + "\n", "utf-8")
    return folder


def is_demo(folder: Path) -> bool:
    """Whether the folder's project file starts as `write_project` writes it."""
    file = folder / "placeweave.toml"
    return file.is_file() and file.read_bytes().startswith(_SIGNATURE.encode())


def _synthetic_tables(scale: float | None, seed: int) -> dict[str, pl.DataFrame]:
    terrain = Terrain.of(scale, seed, _column("districts", "geometry"))
    density = _SCALED if scale else _DEMO
    rows = {name: round(each * terrain.size) for name, each in density.items()}
    footprints = form.buildings(terrain)
    tables = {
        "area": pl.DataFrame({"geometry": [terrain.outline().wkt]}),
        "neighbourhoods": contemporary.neighbourhoods(terrain),
        "business-areas": contemporary.business_areas(terrain),
        "pois": contemporary.pois(terrain, rows["pois"], _column("brands", "name")),
        "people": contemporary.people(terrain, density["people"]),
        "check-ins": contemporary.check_ins(terrain),
        "trips": contemporary.flows(terrain, rows["trips"], reach=7, size=20),
        "commuting": contemporary.flows(terrain, rows["commuting"], reach=12, size=8),
        "visits": contemporary.visits(terrain, rows["visits"]),
        "footprints": footprints.select("floors", "geometry"),
        "indicators": form.indicators(terrain, footprints),
    }
    if scale:
        count, tags = round(_FILLER * terrain.size), _column("tags", "name")
        tables["historic-buildings"] = filler.historic_buildings(terrain, count, tags)
    return tables


def _column(table: str, name: str) -> list[str]:
    return pl.read_csv(_HERE / "data" / f"{table}.csv")[name].to_list()
