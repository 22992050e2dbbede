"""The project file, dates, regions and stored queries."""

import pytest

from placeweave import dates
from placeweave.errors import InputError
from placeweave.store.queries import StoredQuery
from tests.limits.samples import ALIASES, nested, project
from tests.projects import AREA, HEAD, OUTLINE

SETTINGS = {
    "size": ("#" * 10_000_001, "10,000,000 bytes"),
    "nesting": (f"a = {nested('[', '', ']')}", "not valid TOML"),
    "key": (f"{'a.' * 60_000}b = 1", "100 parts"),
    "cells": ("[area]\nbounds = [0, 40, 20, 60]", "limit is 2,000,000"),
    "near cells": (f"{AREA}[regions]\nnear = 1e7", "limit is 50,000,000"),
}


@pytest.mark.parametrize("case", SETTINGS)
def test_a_project_past_a_limit_is_refused(capped, case):
    settings, words = SETTINGS[case]
    assert words in capped("build", {"placeweave.toml": HEAD + settings, "area.csv": OUTLINE})


def test_too_many_near_zones_are_refused(capped):
    corners = ((500_000 + n % 100 * 10, 5_500_000 + n // 100 * 10) for n in range(10_000))
    rows = (f'{x}-{y},"POLYGON (({x} {y}, {x + 9} {y}, {x} {y + 9}, {x} {y}))"' for x, y in corners)
    settings = 'wkt = "wkt"\ncrs = "EPSG:32632"\n[regions]\nzones = "a"\nnear = 5000'
    files = project("a.csv", "\n".join(["name,wkt", *rows]), settings, kind="zone")
    assert "About 100,000,000 pairs" in capped("build", files)


@pytest.mark.parametrize(
    ("text", "words"),
    [("about " * 1_000_000, "over 120 characters"), ("2201", "2201")],
    ids=["wording", "year"],
)
def test_a_date_past_a_limit_is_refused(child, tmp_path, text, words):
    with pytest.raises(InputError, match=words):
        child.call(tmp_path, dates.parse, text)


@pytest.mark.parametrize(
    ("header", "body", "words"),
    [
        ([*ALIASES, "tags: *a11"], "ASK {}", "should be a valid string"),
        ([f"tags: {nested('[', '', ']', 600)}"], "ASK {}", "nested too deeply"),
        (["parameters: {a: {}}"], f"ASK {nested('{', '?a ?b ?c', '}')}", "over 100 deep"),
    ],
    ids=["aliases", "header", "brackets"],
)
def test_a_stored_query_past_a_limit_is_refused(child, tmp_path, header, body, words):
    (tmp_path / "a.rq").write_text("".join(f"#+ {line}\n" for line in header) + body)
    with pytest.raises(InputError, match=words):
        child.call(tmp_path, StoredQuery.read, tmp_path / "a.rq")
