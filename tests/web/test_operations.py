import pytest

from tests.querying import BASE, TOWN, add_release, client_of

QUERY = """\
#+ summary: Sites, and whether a person is tied to them
#+ parameters:
#+   name: {description: The person's label, example: Ada}
#+   limit: {type: integer, default: 10}
SELECT ?site ?person {
  ?site a pw:HistoricSite OPTIONAL { ?site pw:associatedWith ?person . ?person rdfs:label ?name }
} ORDER BY ?site LIMIT ?limit
"""


@pytest.fixture(scope="module")
def client(tmp_path_factory):
    release = add_release(folder := tmp_path_factory.mktemp("town"), TOWN)
    (release.folder / "sparql").mkdir(exist_ok=True)
    (release.folder / "sparql" / "tied.rq").write_text(QUERY)
    with client_of(folder, prefix="/heritage", workers=1) as client:
        yield client


def test_a_parameter_with_a_quote_is_bound_inside_optional(client):
    response = client.get("/api/tied", params={"name": 'Bo "the Builder"', "format": "csv"})
    assert response.text.split() == ["site,person", f"{BASE}hall,{BASE}bo", f"{BASE}mill,"]


@pytest.mark.parametrize(
    ("target", "status", "reason"),
    [
        ("tied", 400, 'needs the parameter "name"'),
        ("tied?name=Ada&limit=many", 400, "not a whole number"),
        ("tied?name=Ada&name=Bo", 400, "once"),
        ("tied?name=Ada&format=turtle", 400, "not a format"),
        ("tide", 404, 'Did you mean "tied"'),
    ],
)
def test_bad_calls_get_a_reason(client, target, status, reason):
    response = client.get(f"/api/{target}")
    assert response.status_code == status
    assert reason in response.text


def test_openapi_gives_each_parameters_type(client):
    from fastapi.openapi.models import OpenAPI

    document = client.get("/openapi.json").json()
    OpenAPI.model_validate(document)
    name, limit, _ = document["paths"]["/api/tied"]["get"]["parameters"]
    assert (name["required"], name["schema"]) == (True, {"type": "string", "examples": ["Ada"]})
    assert (limit["required"], limit["schema"]) == (False, {"type": "integer", "default": 10})
    assert document["servers"] == [{"url": "/heritage"}]
