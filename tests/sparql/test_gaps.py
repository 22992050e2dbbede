"""Stored queries on records that lack a date, or one end of it."""

import pytest

from placeweave import connect
from tests.projects import built, source

SETTINGS = source("events", "event", 'id = "id", name = "name", date = "date"') + source(
    "sites", "historic-site", 'id = "id", date = "date", style = "style"'
)
FILES = {
    "events.csv": "id,name,date\n1,Fair,\n2,Fire,before 1909\n3,Riot,1891\n",
    "sites.csv": "id,date,style\n1,before 1700,Baroque\n2,1871,Baroque\n",
}


@pytest.fixture(scope="module")
def graph(tmp_path_factory):
    built(folder := tmp_path_factory.mktemp("town"), SETTINGS, FILES)
    with connect(folder) as connection:
        yield connection


def test_the_timeline_has_every_event(graph):
    assert [row["name"] for row in graph.stored("timeline").rows()] == ["Riot", "Fire", "Fair"]


def test_an_open_date_counts_in_the_span_of_a_style(graph):
    (row,) = graph.stored("styles-over-time").rows()
    assert (row["from"], row["to"]) == (1700, 1871)
