import json

import pytest

from placeweave.vocabulary import PW
from tests.querying import BASE, add_release


@pytest.fixture
def ids(tmp_path):
    versions = [
        ":a pw:x 1 ; pw:y 1 .",
        ":a pw:x 1, 2 ; pw:y 1 .",
        ":a pw:x 1, 2 . :g { :a pw:y 1 }",
    ]
    return [add_release(tmp_path, trig).id for trig in versions]


@pytest.fixture
def releases(cli, tmp_path):
    return lambda *arguments: cli("-C", tmp_path, "releases", *arguments)


def listed(releases):
    return {it["id"]: it["current"] for it in json.loads(releases("--json").out)["releases"]}


def test_diff_sees_properties_and_graphs(ids, releases):
    assert json.loads(releases("diff", ids[0], "--json").out)["properties"] == [
        {"property": "pw:y", "added": 1, "removed": 1},
        {"property": "pw:x", "added": 1, "removed": 0},
    ]
    triple = f'<{BASE}a> <{PW.y}> "1"^^<http://www.w3.org/2001/XMLSchema#integer>'
    assert releases("diff", "--triples").out.splitlines() == [
        f"D {triple} .",
        f"A {triple} <{BASE}g> .",
    ]
    assert json.loads(releases("diff", ids[2], "--json").out)["properties"] == []


def test_rollback_steps_back_and_prune_keeps_the_current_release(ids, releases):
    assert listed(releases) == {ids[0]: False, ids[1]: False, ids[2]: True}
    releases("rollback")
    releases("rollback")
    assert "No release is older" in releases("rollback").err
    releases("prune", "--keep", 1)
    assert listed(releases) == {ids[0]: True, ids[2]: False}
    assert releases("rollback", ids[1]).status == 2


def test_a_rollback_says_that_a_back_end_has_to_be_pushed(ids, releases, tmp_path):
    assert "push" not in releases("rollback").err
    with (tmp_path / "placeweave.toml").open("a") as file:
        file.write('\n[serve]\nbackend = "https://example.org/sparql"\n')
    assert "placeweave push" in releases("rollback").err
