import pyoxigraph as ox
import pytest
import rdflib
from rdflib import RDF, RDFS

from placeweave.vocabulary import SD
from tests.querying import BASE, TOWN, add_release, client_of, cross_join

LABELS = "SELECT ?label { ?s rdfs:label ?label }"
GRAPH = "CONSTRUCT WHERE { ?s pw:earliestYear ?year }"

MF = rdflib.Namespace("http://www.w3.org/2001/sw/DataAccess/tests/test-manifest#")
HT = rdflib.Namespace("http://www.w3.org/2011/http#")
CNT = rdflib.Namespace("http://www.w3.org/2011/content#")
UT = rdflib.Namespace("http://www.w3.org/2009/sparql/tests/test-update#")


@pytest.fixture(scope="module")
def client(tmp_path_factory):
    add_release(folder := tmp_path_factory.mktemp("town"), TOWN)
    with client_of(folder, result_mb=1, request_kb=8, prefix="heritage/") as client:
        yield client


def ask(client, query, **headers):
    return client.get("/sparql", params={"query": query}, headers=headers)


def _send(client, manifest, request):
    headers = {
        str(manifest.value(it, HT.fieldName)): str(manifest.value(it, HT.fieldValue))
        for it in manifest.items(manifest.value(request, HT.headers))
    }
    content = None
    if body := manifest.value(request, HT.body):
        content = manifest.value(body, CNT.chars).encode(
            manifest.value(body, CNT.characterEncoding)
        )
    method, path = (str(manifest.value(request, it)) for it in (HT.methodName, HT.absolutePath))
    return client.request(method, path, headers=headers, content=content)


def test_the_w3c_protocol_manifest(shared, tmp_path):
    suite = shared / "suites" / "sparql11-protocol" / "protocol"
    manifest = rdflib.Graph().parse(suite / "manifest.ttl")
    graphs = {
        manifest.value(data, RDFS.label): suite / str(file).rpartition("/")[2]
        for data, file in manifest.subject_objects(UT.graph)
    }
    add_release(
        tmp_path, "".join(f"<{it}> {{ {file.read_text()} }}" for it, file in graphs.items())
    )
    names = []
    with client_of(tmp_path) as client:
        for case in manifest.subjects(RDF.type, MF.ProtocolTest):
            names.append(name := case.fragment)
            request = next(manifest.items(manifest.value(case, MF.action / HT.requests)))
            response, expected = _send(client, manifest, request), manifest.value(request, HT.resp)
            if not name.startswith("query"):
                assert response.is_client_error, name
                continue
            assert response.status_code == 200, name
            media_type, form = (
                response.headers["content-type"],
                manifest.value(expected, MF.expectedFormat),
            )
            if str(form) == "RDF":
                list(ox.parse(response.content, ox.RdfFormat.from_media_type(media_type)))
                continue
            result = ox.parse_query_results(
                response.content, ox.QueryResultsFormat.from_media_type(media_type)
            )
            assert isinstance(result, ox.QueryBoolean) == (str(form) == "boolean"), name
            if (truth := manifest.value(expected, MF.expectedBoolean)) is not None:
                assert bool(result) == truth.value, name
    assert (len(names), sum("quer" in name for name in names)) == (34, 20)


@pytest.mark.parametrize("format", ["JSON", "XML", "TSV"])
def test_tables_in_each_format(client, format):
    format = getattr(ox.QueryResultsFormat, format)
    response = ask(client, LABELS, accept=format.media_type)
    assert response.headers["content-type"] == format.media_type
    labels = {row["label"].value for row in ox.parse_query_results(response.content, format)}
    assert {"陈家祠", 'The "Old" Mill'} <= labels


@pytest.mark.parametrize(
    ("accept", "given"),
    [
        ("application/sparql-results+xml, application/rdf+xml", "application/rdf+xml"),
        ("application/sparql-results+json", "text/turtle"),
        ("application/ld+json", "application/ld+json"),
    ],
)
def test_a_graphs_content_type_matches_its_body(client, accept, given):
    response = ask(client, GRAPH, accept=accept)
    assert response.headers["content-type"].partition(";")[0] == given
    (quad,) = ox.parse(response.content, ox.RdfFormat.from_media_type(given))
    assert quad.subject.value == f"{BASE}mill"


def test_an_etag_is_for_one_query_in_one_format(client):
    tag = {"if-none-match": ask(client, LABELS).headers["etag"]}
    assert ask(client, LABELS, **tag).status_code == 304
    assert ask(client, LABELS, accept="text/csv", **tag).status_code == 200
    assert ask(client, GRAPH, **tag).status_code == 200
    assert "etag" not in ask(client, "SELECT (NOW() AS ?t) {}").headers


def test_cors_compression_and_safe_headers(client):
    origin = {"origin": "http://example.org"}
    headers = ask(client, f"SELECT * {{ {cross_join(3)} }}", **origin).headers
    assert headers["content-encoding"] == "gzip"
    assert headers["access-control-allow-origin"] == "*"
    assert headers["x-content-type-options"] == "nosniff"
    wish = {
        "access-control-request-method": "POST",
        "access-control-request-headers": "content-type",
    }
    assert client.options("/sparql", headers=origin | wish).status_code == 200


@pytest.mark.parametrize("path", ["/sparql", "/heritage/sparql"])
def test_the_description_names_the_endpoint_under_its_prefix(client, path):
    graph = rdflib.Graph().parse(data=client.get(path).text, format="turtle")
    assert [str(it) for it in graph.objects(None, rdflib.URIRef(SD.endpoint))] == [
        "http://testserver/heritage/sparql"
    ]
    browser = client.get(path, headers={"accept": "text/html"}, follow_redirects=False)
    assert browser.headers["location"] == "/heritage/query"


@pytest.mark.parametrize(
    ("query", "status", "reason"),
    [
        ("SELECT", 400, "not valid SPARQL"),
        ("CLEAR ALL", 403, "Updates are refused"),
        ("ASK { SERVICE <urn:x:nowhere> {} }", 403, "SERVICE is refused"),
        (f"SELECT * {{ {cross_join(9)} }}", 422, "over the limit of 1 MB"),
        ("ASK {}" + " " * 9000, 413, "Too Large"),
    ],
)
def test_refusals_have_a_status_and_a_plain_reason(client, query, status, reason):
    response = client.post("/sparql", data={"query": query})
    assert (response.status_code, response.headers["content-type"][:10]) == (status, "text/plain")
    assert reason in response.text
