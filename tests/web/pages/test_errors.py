from urllib.parse import quote

from hypothesis import given
from hypothesis import strategies as st

from placeweave.vocabulary import PW
from tests.web.pages.reading import BASE

PATHS = ["search", "browse", "links", "resource", "resource.ttl", "query", "map"]
PATHS += [f"map/{layer}.json" for layer in ("backdrop", "sites", "levels", "flows")]
NAMES = ["q", "class", "iri", "property", "about", "tag", "person", "level", "flow"]

texts = st.text(max_size=8) | st.sampled_from(
    [f"{BASE}tag/music", PW.tag, PW.TripFlow, "_:a", "\0"]
)
edges = st.lists(st.floats(allow_nan=False), min_size=4, max_size=4).map(sorted)


@given(st.sampled_from(PATHS), texts, edges)
def test_no_parameter_makes_a_page_fail(client, path, text, edges):
    parameters = dict.fromkeys(NAMES, text) | {"bbox": ",".join(map(str, edges))}
    response = client.get(f"/{path}", params=parameters, headers={"accept": "text/html"})
    assert response.status_code in (200, 400, 404)


@given(st.text(min_size=1, max_size=8))
def test_an_unknown_path_is_not_found(client, text):
    assert client.get(f"/unknown/x{quote(text, safe='%')}").status_code == 404
