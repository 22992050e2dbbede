"""One capped server takes every request past a limit, and goes on answering."""

import json
import socket
from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest

from benchmarks.clients import placeweave_server
from tests.limits.capped import THREADS, cap
from tests.limits.samples import nested
from tests.querying import CRASHING, ENDLESS, GREEDY, TOWN, add_release, cross_join

LIMITS = "[serve]\ntimeout = 5\nmemory-mb = 200\nresult-mb = 1\nqueue = 2\n"


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    add_release(folder := tmp_path_factory.mktemp("town"), TOWN, LIMITS)
    with pytest.MonkeyPatch.context() as patch:
        for name, value in THREADS.items():
            patch.setenv(name, value)
        with placeweave_server("-C", folder, "serve") as (server, endpoint):
            for process in [server, *server.children()]:
                cap(process)
            with httpx.Client(base_url=endpoint.removesuffix("sparql"), timeout=60) as client:
                yield client


def sparql(query):
    return "/sparql", {"query": query}


def reconcile(**fields):
    return "/reconcile", {name: json.dumps(value) for name, value in fields.items()}


def birth(values):
    return {"q": {"query": "Ada", "properties": [{"pid": "birth", "v": values}]}}


SHORT_CALLS = nested("SUBSTR(", "'a'", ", 1)", 40)
FORMS = {
    "body": (sparql(" " * 300_000), 413, ""),
    "parameters": (("/sparql", dict.fromkeys(range(1001), "")), 400, "over 1,000 parameters"),
    "time": (sparql(ENDLESS), 504, "5 s"),
    "memory": (sparql(GREEDY), 422, "200 MB"),
    "answer": (sparql(f"SELECT * {{ {cross_join(9)} }}"), 422, "1 MB"),
    "brackets": (sparql(CRASHING), 422, "crash"),
    "short calls": (sparql(f"SELECT ({SHORT_CALLS} AS ?a) {{}}"), 422, "over 20 calls"),
    "batch": (reconcile(queries={n: {"query": "Ada"} for n in range(101)}), 400, "at most 100"),
    "name": (reconcile(queries={"q": {"query": "a" * 1001}}), 400, "at most 1000"),
    "values": (reconcile(queries=birth([1900] * 51)), 400, "at most 50"),
    "ids": (reconcile(extend={"ids": ["a"] * 1001, "properties": []}), 400, "at most 1000"),
    "properties": (reconcile(extend={"ids": [], "properties": [{"id": "birth"}] * 51}), 400, "50"),
    "nesting": (("/reconcile", {"queries": '{"q": ' + "[" * 50_000}), 400, "recursion limit"),
}
ADDRESSES = {
    "search": (f"/search?q={'a' * 301}", "at most 300 characters"),
    "suggestion": (f"/reconcile/suggest/entity?prefix={'a' * 1001}", "at most 1000"),
    "scenario": (f"/explore/similar.json?{'a=1&' * 201}", "at most 200 values"),
}
CROWDS = {
    "queue": (sparql(ENDLESS), "2 queries are waiting"),
    "reconciliation": (
        reconcile(queries={n: {"query": f"Ada Quay {'ab' * n}"} for n in range(100)}),
        "32 requests are waiting",
    ),
}
HEADS = {
    "URL": (f"GET /?{'a' * 70_000} HTTP/1.1\r\n\r\n", b" 414 "),
    "headers": (f"GET / HTTP/1.1\r\na: {'a' * 140_000}", b" 431 "),
}


def at_once(site, count, path, form):
    with ThreadPoolExecutor(count) as pool:
        return list(pool.map(lambda _: site.post(path, data=form), range(count)))


def test_requests_past_a_limit_are_refused(site, subtests):
    address = site.base_url.host, site.base_url.port
    unfinished = socket.create_connection(address, 60)
    unfinished.sendall(b"GET / HTTP/1.1\r\n")
    for case, ((path, form), status, words) in FORMS.items():
        with subtests.test(case):
            response = site.post(path, data=form)
            assert words in response.text
            assert response.status_code == status
    for case, (path, words) in ADDRESSES.items():
        with subtests.test(case):
            response = site.get(path)
            assert words in response.text
            assert response.is_client_error
    for case, (head, status) in HEADS.items():
        with subtests.test(case), socket.create_connection(address, 60) as connection:
            connection.sendall(head.encode())
            assert status in connection.recv(100)
    for case, (request, words) in CROWDS.items():
        with subtests.test(case):
            responses = at_once(site, 90, *request)
            assert any(it.status_code == 503 and words in it.text for it in responses)
    with subtests.test("head that never ends"), unfinished:
        assert unfinished.recv(100) == b""
    assert site.get("/sparql", params={"query": "ASK {}"}).json()["boolean"]
