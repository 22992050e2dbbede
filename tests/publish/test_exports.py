import csv
import gzip
import json
import shutil

import geopandas
import numpy as np
import openpyxl
import polars as pl
import pyogrio
import pyoxigraph as ox
import pytest
import rdflib
import shapely

from placeweave.errors import InputError
from placeweave.publish import quads
from placeweave.publish.exports import export
from placeweave.publish.layers import write_sheet
from placeweave.publish.tables import Table

BASE = "https://example.org/town/"
HALL, WALL, LOST = (f"{BASE}site/{name}" for name in ("hall", "wall", "lost"))


def stored(release):
    return {quad for file in release.part_files() for quad in ox.parse(path=file)}


@pytest.mark.parametrize("suffix", ["nq", "nt", "ttl", "trig", "jsonld", "rdf"])
def test_rdf_holds_each_triple_of_the_default_graph_once(town, tmp_path, monkeypatch, suffix):
    monkeypatch.setattr(quads, "_BATCH_ROWS", 70)
    export(town, path := tmp_path / f"town.{suffix}")
    written = list(ox.parse(path=path))
    assert set(written) == {q for q in stored(town) if q.graph_name == ox.DefaultGraph()}
    assert len(written) == town.manifest.triples


def test_predictions_leave_only_on_request_and_in_their_graph(town, tmp_path):
    export(town, tmp_path / "all.trig", predictions=True)
    assert set(ox.parse(path=tmp_path / "all.trig")) == stored(town)
    for name in ("all.ttl", "all.csv", "all.gpkg"):
        with pytest.raises(InputError, match="named graphs"):
            export(town, tmp_path / name, predictions=True)


@pytest.mark.parametrize(
    ("name", "format"),
    [("a.csv", None), ("a.geojson", None), ("a.gpkg", None), ("a.lpf.json", None), ("a.nt", "crm")],
)
def test_no_other_format_holds_a_prediction(town, tmp_path, name, format):
    export(town, tmp_path / name, format=format)
    assert b"site/mill" in (tmp_path / name).read_bytes()
    assert b"run/1" not in (tmp_path / name).read_bytes()


def test_a_table(town, tmp_path):
    path = tmp_path / "places.csv"
    assert export(town, path) == "5 entities (pw:HistoricPlace)"
    with path.open(encoding="utf-8-sig", newline="") as file:
        rows = {row["iri"]: row for row in csv.DictReader(file)}
    expected = {
        "name": 'The "Old" Hall',
        "type": "pw:HistoricBuilding",
        "label_zh": "旧会堂",
        "altLabel": "'=1+1|Hall; the",
        "identifier": "0042",
        "description": "Two\nlines",
        "architect": "Example & Sons|Example One",
        "architect_iri": f"{BASE}group/firm|{BASE}person/one",
        "associatedWith": "",
        "earliestYear": "1905",
    }
    assert {key: rows[HALL][key] for key in expected} == expected
    assert [rows[WALL][key] for key in ("earliestYear", "longitude")] == ["-213", "-10.5"]
    assert [rows[LOST][key] for key in ("name", "wkt")] == ["'@lost", ""]


def test_one_overlong_cell_does_not_stop_a_workbook(tmp_path, caplog):
    regions = [[f"cell {n}" for n in range(5000)], ["cell 1"], None]
    table = Table(pl.DataFrame({"iri": [HALL, WALL, LOST], "inRegion": regions}), np.full(3, None))
    write_sheet(table, path := tmp_path / "places.xlsx")
    _, long, *others = (cell.value for cell in openpyxl.load_workbook(path).active["B"])
    assert (len(long), long[:13], long[-1]) == (32_767, "cell 0|cell 1", "…")
    assert others == ["cell 1", None]
    assert 'column "inRegion": cut 1 cell' in caplog.text


def test_choosing_classes(town, tmp_path):
    assert export(town, tmp_path / "a.xlsx", classes=["Person", "pw:Group"]).startswith("2 ")
    with pytest.raises(InputError, match=r'no pw:Persons\. Did you mean "pw:Person"'):
        export(town, tmp_path / "a.csv", classes=["Persons"])


def test_geojson(town, tmp_path):
    export(town, path := tmp_path / "places.geojson")
    features = {feature["id"]: feature for feature in json.loads(path.read_bytes())["features"]}
    assert shapely.geometry.shape(features[HALL]["geometry"]).exterior.is_ccw
    assert features[HALL]["properties"]["altLabel"] == ["=1+1", "Hall; the"]
    assert features[WALL]["properties"]["earliestYear"] == -213
    assert features[LOST]["geometry"] is None
    assert len(geopandas.read_file(path)) == 5


def test_geopackage(town, tmp_path):
    export(town, path := tmp_path / "town.gpkg")
    layers = dict(pyogrio.list_layers(path).tolist())
    assert layers["HistoricBuilding_areas"] == "MultiPolygon"
    assert layers["HistoricBuilding_unlocated"] is layers["Person"] is None
    assert "Geometry" not in layers
    (wall,) = (sites := geopandas.read_file(path, layer="HistoricSite")).itertuples()
    assert sites.crs == "EPSG:4326"
    assert (wall.name, wall.earliestYear, wall.geometry.x) == ("Wall", -213, -10.5)


def test_neo4j(town, tmp_path):
    export(town, folder := tmp_path / "neo4j", format="neo4j")
    rows = {"nodes": [], "relationships": []}
    for argument in (folder / "arguments.txt").read_text().split():
        option, name = argument.removeprefix("--").split("=")
        if option in rows:
            with gzip.open(folder / name, "rt", encoding="utf-8", newline="") as file:
                rows[option] += csv.DictReader(file)
    nodes = {row["iri:ID"]: row for row in rows["nodes"]}
    links = {(row[":START_ID"], row[":TYPE"], row[":END_ID"]) for row in rows["relationships"]}
    assert len(nodes) == len(rows["nodes"])
    assert {end for start, _, target in links for end in (start, target)} <= nodes.keys()
    assert (HALL, "IN_DISTRICT", f"{BASE}district/old") in links
    assert not any("run/1" in iri for iri in nodes)
    assert {"HistoricBuilding", "Place"} < set(nodes[HALL][":LABEL"].split("\x1f"))
    assert nodes[HALL]["altLabel:string[]"].split("\x1f") == ["=1+1", "Hall; the"]
    assert nodes[WALL]["earliestYear:long"] == "-213"
    assert nodes[WALL]["location:point"] == "{longitude:-10.5,latitude:50.25}"
    with pytest.raises(InputError, match="is in use"):
        export(town, folder, format="neo4j")


def linked_places(town, tmp_path):
    export(town, path := tmp_path / "places.lpf.json")
    return json.loads(path.read_bytes())


def test_linked_places(town, tmp_path):
    features = {feature["@id"]: feature for feature in linked_places(town, tmp_path)["features"]}
    hall = features[HALL]
    assert hall["properties"] == {"title": 'The "Old" Hall', "fclasses": ["S"]}
    assert hall["when"]["timespans"] == [{"start": {"earliest": "1905", "latest": "1907"}}]
    assert features[WALL]["when"]["timespans"] == [{"start": {"in": "-0213"}}]
    assert hall["links"][0]["identifier"] == "https://authority.example.org/place/1"
    assert hall["relations"][0]["relationTo"] in features
    assert features[f"{BASE}district/old"]["properties"]["fclasses"] == ["L"]
    assert features[LOST]["geometry"] is None
    assert features[LOST]["names"][0]["citations"][0]["year"] == town.manifest.created.year


def test_linked_places_expands_under_the_published_context(town, tmp_path, shared):
    folder = shared / "data" / "linked-places"
    context = json.loads((folder / "linkedplaces-context-v1.1.jsonld").read_bytes())["@context"]
    sample = json.loads((folder / "linkedplaces-sample-v1.2.2.geojson").read_bytes())
    collection = linked_places(town, tmp_path)
    assert collection["@context"] == sample["@context"]

    keys = set()
    json.loads(json.dumps(collection), object_hook=keys.update)
    # The format's text has the last three, and its context does not.
    assert keys - context.keys() == {"@context", "@id", "fclasses", "year", "name"}

    graph = rdflib.Graph().parse(data=collection | {"@context": context}, format="json-ld")
    names = rdflib.URIRef(context["lpo"] + "name_attestation") / rdflib.URIRef(
        context["lpo"] + "toponym"
    )
    assert "旧会堂" in map(str, graph.objects(rdflib.URIRef(HALL), names))


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("a.docx", {}, "end the name in"),
        ("a.csv", {"format": "neo"}, 'Did you mean "neo4j"'),
        ("a.ttl", {"classes": ["Person"]}, "exported whole"),
    ],
)
def test_refusals(town, tmp_path, name, options, message):
    with pytest.raises(InputError, match=message):
        export(town, tmp_path / name, **options)
    assert not list(tmp_path.iterdir())


def test_a_release_is_never_written_over(town):
    with pytest.raises(InputError, match="never change"):
        export(town, town.part_files()[0])


def test_the_command(town, cli, tmp_path):
    (tmp_path / "placeweave.toml").write_text(f'title = "Town"\nbase = "{BASE}"\n')
    assert "has no release yet" in cli("-C", tmp_path, "export", "-o", tmp_path / "a.ttl").err
    shutil.copytree(town.folder.parent, tmp_path / "releases", dirs_exist_ok=True)
    outcome = cli("-C", tmp_path, "export", "-o", tmp_path / "a.tsv", "--class", "Person")
    assert (outcome.status, outcome.out) == (0, "")
    assert "\tExample One\tpw:Person\t" in (tmp_path / "a.tsv").read_text("utf-8")
