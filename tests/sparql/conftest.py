"""The built demo, and its source files read with plain Polars and Shapely as the oracle."""

from dataclasses import dataclass
from functools import cached_property

import polars as pl
import pytest
import shapely

from placeweave import dates
from placeweave.project import Project
from placeweave.store.engine import Engine
from placeweave.store.queries import stored_queries
from placeweave.workflows.build import build
from placeweave.workflows.demo import write_project
from placeweave.workflows.demo.terrain import projected
from placeweave.workflows.link.project import link_project


@dataclass
class Record:
    """One row of a source file."""

    row: dict
    periods: dict

    @property
    def name(self):
        return self.row["name"]

    def all(self, *columns):
        return {value for c in columns for value in (self.row.get(c) or "").split("; ") if value}

    @cached_property
    def date(self):
        wording = self.row.get("built") or self.row.get("date") or self.row["founded"]
        return dates.parse(wording, periods=self.periods)

    @cached_property
    def shape(self):
        """Its geometry in the grid's metres."""
        if "geometry" in self.row:
            return projected(shapely.from_wkt(self.row["geometry"]))
        return projected(shapely.Point(float(self.row["longitude"]), float(self.row["latitude"])))


class City:
    def __init__(self, folder):
        self._data = folder / "data"
        spans = {row["name"]: dates.parse(row["years"]) for row in self._rows("periods")}
        self.periods = {name: (date.earliest, date.latest) for name, date in spans.items()}
        self.places = self.records("buildings") + self.records("sites")
        self.districts = self.records("districts")
        self.events = self.records("events")
        area = shapely.from_wkt(self.synthetic("area")["geometry"][0])
        west, south, east, north = (round(edge / 100) for edge in area.bounds)
        self.grid = [(x, y) for x in range(west, east) for y in range(south, north)]
        boxes = [shapely.box(x * 100, y * 100, x * 100 + 100, y * 100 + 100) for x, y in self.grid]
        self._tree = shapely.STRtree(boxes)

    def _rows(self, name):
        return pl.read_csv(self._data / f"{name}.csv", infer_schema=False).to_dicts()

    def records(self, name):
        return [Record(row, self.periods) for row in self._rows(name)]

    def synthetic(self, name):
        return pl.read_csv(self._data / "synthetic" / f"{name}.csv")

    def by_cell(self, name):
        """The rows of a synthetic table of points, each with its cell."""
        return [((r["x"] // 100, r["y"] // 100), r) for r in self.synthetic(name).to_dicts()]

    def cells(self, record):
        return {self.grid[i] for i in self._tree.query(record.shape, predicate="intersects")}

    def districts_of(self, place):
        return [
            district.name for district in self.districts if district.shape.intersects(place.shape)
        ]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return write_project(tmp_path_factory.mktemp("demo"))


@pytest.fixture(scope="module")
def city(folder):
    return City(folder)


@pytest.fixture(scope="module")
def ask(folder):
    """Runs a stored query, and gives the named columns of its rows, in order."""
    link_project(folder)
    release = build(folder)
    engine, queries = Engine.open(release), stored_queries(release.query_files())
    base = Project.open(folder).settings.base

    def run(name, columns, **arguments):
        rows = engine.query(queries[name].text, queries[name].values(arguments, base=base)).rows()
        assert rows
        return [tuple(row[column] for column in columns.split()) for row in rows]

    return run
