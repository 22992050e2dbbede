import polars as pl
import pytest
import rdflib
import shapely
from rdflib.compare import isomorphic

from placeweave import triples
from placeweave.vocabulary import DCTERMS, GEO, PW, SH
from placeweave.workflows.snapshot import snapshot
from tests.querying import client_of
from tests.web.pages.reading import BASE, get

FORMATS = {
    ".ttl": "text/turtle",
    ".jsonld": "application/ld+json",
    ".nt": "application/n-triples",
    ".rdf": "application/rdf+xml",
}
FOREIGN = """
@prefix foaf: <http://xmlns.com/foaf/0.1/> .
@prefix wgs: <http://www.w3.org/2003/01/geo/wgs84_pos#> .
<urn:isbn:1> foaf:name "A book" ; foaf:maker [ foaf:name "Someone" ; foaf:knows _:a ] .
_:a foaf:knows _:a .
<http://other.example/a?b=1&c=%2F#d> a foaf:Document ; foaf:name "Odd" ;
    wgs:lat 51.5 ; wgs:long -0.1 .
<http://testserver/doc#it> foaf:name "A fragment" .
<http://testserver/notes/a.ttl> foaf:name "Suffixed" .
<urn:graph> { <urn:hidden> a foaf:Person ; foaf:name "In a graph" ; foaf:made <urn:isbn:1> }
"""


def graph(response):
    assert response.status_code == 200, response.text
    media_type = response.headers["content-type"].partition(";")[0]
    return rdflib.Graph().parse(data=response.text, format=media_type)


def predicates(response):
    return {str(predicate) for predicate in graph(response).predicates()}


@pytest.mark.parametrize(("suffix", "media_type"), FORMATS.items())
def test_each_format_comes_by_accept_and_by_suffix(client, town, suffix, media_type):
    subjects = [f"<{BASE}site/hall>", f"<{BASE}site/hall/geometry>"]
    rows = town.triples().filter(pl.col("s").is_in(subjects)).select("s", "p", "o").collect().rows()
    expected = rdflib.Graph().parse(
        data="".join(f"{s} {p} {o} .\n" for s, p, o in rows), format="nt"
    )
    by_accept = client.get("/site/hall", headers={"accept": f"text/html;q=0.1, {media_type}"})
    assert by_accept.headers["content-type"].startswith(media_type)
    assert "Accept" in by_accept.headers["vary"]
    assert isomorphic(graph(by_accept), expected)
    assert isomorphic(graph(client.get(f"/site/hall{suffix}")), expected)


def test_every_iri_below_the_base_resolves(client, town):
    terms = town.quads().select(pl.concat_list("s", "o").explode().unique().alias("term"))
    iris = terms.select(triples.value(pl.col("term"))).collect().to_series()
    ours = [iri for iri in iris if iri.startswith(BASE) and "/poi/" not in iri]
    assert len(ours) > 30
    for iri in ours:
        path = "/" + iri.removeprefix(BASE)
        assert client.get(path).status_code == 200, iri
        assert f"<{iri}>" in client.get(f"{path}.nt").text, iri


def test_geojson_is_in_crs84_and_wound_anticlockwise(client):
    point = client.get("/site/mill", headers={"accept": "application/geo+json"}).json()
    assert point["geometry"]["coordinates"] == pytest.approx([10.015, 50.005])
    assert shapely.from_geojson(client.get("/site/hall.geojson").text).exterior.is_ccw
    assert client.get("/tag/music.geojson").json()["geometry"] is None


def test_a_replaced_iri_says_so_in_rdf(client):
    assert predicates(client.get("/person/dvorak-a.ttl")) == {DCTERMS.isReplacedBy}


def test_the_ontology_and_the_shapes_resolve(client):
    ontology = graph(client.get("/ontology", headers={"accept": "text/turtle"}))
    assert rdflib.URIRef(PW.Region) in ontology.subjects()
    assert "pw:Region" in get(client, "/ontology").values("id")
    shapes = graph(client.get("/shapes.jsonld"))
    shape = min(shapes.subjects(rdflib.RDF.type, rdflib.URIRef(SH.NodeShape)), key=len)
    assert "sh:targetClass" in get(client, "/resource", iri=str(shape)).text
    assert GEO.Feature in client.get("/resource.nt", params={"iri": PW.Place}).text


def test_what_is_not_there_is_explained(client):
    assert f"{BASE}site/none" in get(client, "/site/none", 404).text
    assert "<b> not an IRI" in get(client, "/resource", 404, iri="<b> not an IRI").text
    assert client.get("/site/none").headers["content-type"].startswith("text/plain")
    assert client.get("/site/hall", headers={"accept": "image/png"}).status_code == 406


def test_a_run_gives_only_the_files_that_it_published(client, town):
    run = town.manifest.runs[0].iri
    assert (
        client.get("/resource", params={"iri": f"{run}/file/../../manifest.json"}).status_code
        == 404
    )


@pytest.fixture(scope="module")
def foreign(tmp_path_factory):
    folder = tmp_path_factory.mktemp("foreign")
    (folder / "data.trig").write_text(FOREIGN)
    snapshot([folder / "data.trig"], folder / "releases")
    with client_of(folder) as client:
        yield client


@pytest.mark.parametrize("name", ["A book", "Odd", "A fragment", "Suffixed", "In a graph"])
def test_plain_rdf_with_foreign_iris_is_found_and_resolves(foreign, name):
    (link,) = [it for it in get(foreign, "/search", q=name).values("href") if "iri=" in it]
    assert name in get(foreign, link).text
    assert f'"{name}"' in foreign.get(link, headers={"accept": "text/turtle"}).text


def test_blank_nodes_are_shown_in_place_even_in_a_cycle(foreign):
    assert "Someone" in get(foreign, "/resource", iri="urn:isbn:1").sections["facts"]


def test_iris_at_the_servers_own_address_resolve(foreign):
    assert '"A fragment"' in foreign.get("/doc.ttl").text
    assert "Suffixed" in get(foreign, "/notes/a.ttl").text


def test_plain_rdf_has_every_page(foreign):
    for path in ("/", "/browse", "/map", "/query", "/ontology", "/shapes"):
        assert get(foreign, path).text
    (feature,) = foreign.get("/map/sites.json").json()["features"]
    assert feature["geometry"]["coordinates"] == [-0.1, 51.5]
    assert "Odd" in get(foreign, feature["properties"]["href"]).text


def test_a_file_of_one_triple_has_every_page(tmp_path):
    (tmp_path / "one.nt").write_text('<urn:a> <urn:b> "c" .')
    snapshot([tmp_path / "one.nt"], tmp_path / "releases")
    with client_of(tmp_path) as client:
        for path in ("/", "/browse", "/query", "/search?q=a", "/resource?iri=urn:a"):
            assert get(client, path).text
        assert client.get("/map/backdrop.json").status_code == 200
        assert "has a place" in get(client, "/map", 404).text
