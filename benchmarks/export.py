"""`export` in each format, and the first and second download of a dump.

The peers are what one would do with Oxigraph and GeoPandas on the same store.
"""

import shutil
import sys
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from starlette.testclient import TestClient

from benchmarks.city import city
from benchmarks.harness import PLACEWEAVE, Figure, Size, command, seconds, work_folder
from placeweave.project import Project
from placeweave.publish.exports import export
from placeweave.store.releases import Releases
from placeweave.web.app import create_app

DUMP = """
import sys, pyoxigraph as ox
ox.Store.read_only(sys.argv[1]).dump(sys.argv[2], from_graph=ox.DefaultGraph())
"""
# The same rows and columns, though with IRIs alone where an export also gives names.
LAYER = """
import sys, geopandas, pandas, pyoxigraph as ox
from placeweave.vocabulary import PREFIXES
rows = ox.Store.read_only(sys.argv[1]).query(
    "SELECT ?s ?p ?o { { ?s a pw:PointOfInterest ; ?p ?o } UNION "
    "{ ?s a pw:PointOfInterest ; geo:hasGeometry [ ?p ?o ] } }",
    prefixes=PREFIXES,
)
long = pandas.DataFrame([[term.value for term in row] for row in rows], columns=["s", "p", "o"])
wide = long.groupby(["s", "p"]).o.first().unstack()
shapes = geopandas.GeoSeries.from_wkt(wide.pop(PREFIXES["geo"] + "asWKT"), crs=4326)
geopandas.GeoDataFrame(wide, geometry=shapes).to_file(sys.argv[2])
"""
POIS = ("--class", "PointOfInterest")
CASES = {
    "N-Triples": ("city.nt", (), ("Oxigraph's dump", DUMP)),
    "Turtle": ("city.ttl", (), ("Oxigraph's dump", DUMP)),
    "GeoJSON of the points of interest": ("pois.geojson", POIS, ("SPARQL and GeoPandas", LAYER)),
    "GeoPackage of the points of interest": ("pois.gpkg", POIS, ("SPARQL and GeoPandas", LAYER)),
    "CSV of the points of interest": ("pois.csv", POIS, None),
    "GeoPackage of everything": ("city.gpkg", (), None),
    "Linked Places": ("city.lpf.json", (), None),
    "Neo4j": ("neo4j", ("--format", "neo4j"), None),
    "CIDOC CRM": ("crm.nt", ("--format", "crm"), None),
}


def run(size: Size) -> Iterator[Figure]:
    project = Project.open(folder := city(size))
    release = (releases := Releases(project.releases)).current()
    scratch = work_folder("export")
    for work, (name, options, peer) in CASES.items():
        with TemporaryDirectory(dir=scratch) as out:
            ours = command([*PLACEWEAVE, "-C", folder, "export", "-o", Path(out, name), *options])
            peer_name = peer_seconds = None
            if peer:
                peer_name, script = peer
                arguments = [release.store_folder, Path(out, f"peer-{name}")]
                peer_seconds = command([sys.executable, "-c", script, *arguments]).seconds
        yield Figure(
            f"export, {work}",
            "command line",
            ours.seconds,
            "s",
            ours.megabytes,
            peer_name,
            peer_seconds,
        )

    with TemporaryDirectory(dir=scratch) as out:
        taken = seconds(lambda: export(release, Path(out, "city.nt")))
    yield Figure("export, N-Triples", "Python", taken, "s")

    shutil.rmtree(release.cache_folder() / "dumps", ignore_errors=True)
    with TestClient(create_app(releases, project.settings.serve)) as client:
        for work, path in (
            ("dump, made and downloaded", "/dumps/facts.nt.gz"),
            ("dump, downloaded again", "/dumps/facts.nt.gz"),
            ("VoID", "/.well-known/void"),
            ("sitemap page", "/sitemap-1.xml"),
        ):
            taken = seconds(lambda path=path: client.get(path).raise_for_status())
            yield Figure(work, "HTTP", taken, "s")
