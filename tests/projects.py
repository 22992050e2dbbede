"""Small projects for the tests of building."""

from textwrap import dedent

from placeweave.store.engine import Engine
from placeweave.workflows.build import build

BASE = "https://example.org/town/"
HEAD = f'title = "Town"\nbase = "{BASE}"\n'
# Three cells by three, in UTM zone 32 north.
AREA = """
[area]
outline = { file = "area.csv", wkt = "wkt", crs = "EPSG:32632" }
"""
OUTLINE = (
    'wkt\n"POLYGON ((500001 5500001, 500299 5500001, 500299 5500299, '
    '500001 5500299, 500001 5500001))"\n'
)
IN_METRES = 'x = "x"\ny = "y"\ncrs = "EPSG:32632"\n'


def at(column, row):
    """The x and y of the middle of one of the area's cells."""
    return f"{500050 + 100 * column},{5500050 + 100 * row}"


def cell(column, row):
    return f"cell/32632-100_{5000 + column}_{55000 + row}"


def write(folder, settings, files):
    folder.mkdir(parents=True, exist_ok=True)
    files = {"placeweave.toml": HEAD + dedent(settings), "area.csv": OUTLINE} | files
    for name, text in files.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text(dedent(text).lstrip("\n"), "utf-8")
    return folder


def source(name, kind, columns, extra=""):
    head = f'[sources.{name}]\nkind = "{kind}"\nfile = "{name}.csv"'
    return f"{head}\n{extra}\ncolumns = {{ {columns} }}\n"


def built(folder, settings, files):
    return Town(build(write(folder, settings, files)))


class Town:
    def __init__(self, release):
        self.release = release
        self.engine = Engine.open(release)

    def __call__(self, pattern):
        """The sorted rows of a graph pattern, with the base taken off each IRI."""
        result = self.engine.query(f"BASE <{BASE}> SELECT * {{ {pattern} }}")
        rows = [tuple(_short(row[name]) for name in sorted(row)) for row in result.rows()]
        return sorted((row[0] if len(row) == 1 else row for row in rows), key=str)

    @property
    def notices(self):
        return "\n".join(notice for part in self.release.parts() for notice in part.notices)


def _short(value):
    if not isinstance(value, str):
        return value
    return value.removeprefix(BASE).removeprefix("https://w3id.org/placeweave/ontology#")
