import json

import pytest

from placeweave.errors import InputError
from placeweave.sources import read_table

RECORDS = [
    {"id": 9007199254740993, "tags": ["mill", "brick"], "at": {"lon": 7.0}, "by": [{"n": "Li"}]},
    {"id": "0042", "tags": [], "at": None, "open": True},
]


@pytest.mark.parametrize(
    "text",
    [
        json.dumps(RECORDS),
        json.dumps({"total": 2, "errors": [], "result": {"data": RECORDS}}, indent=2),
        "\n".join(map(json.dumps, RECORDS)) + "\n",
    ],
)
def test_records_are_found_and_flattened(write, text):
    table = read_table(write(text, "sites.json"))
    assert table.frame.select(table.columns).to_dict(as_series=False) == {
        "id": ["9007199254740993", "0042"],
        "tags": ["mill|brick", None],
        "at.lon": ["7", None],
        "by.n": ["Li", None],
        "open": [None, "true"],
    }
    assert table.lists == {"tags"}
    assert table.where(2) == "sites.json, record 2"


def test_one_of_several_lists_has_to_be_chosen(write):
    path = write(json.dumps({"sites": RECORDS, "people": [{"name": "Li"}]}), "city.json")
    with pytest.raises(InputError, match="Set records to one of: sites, people"):
        read_table(path)
    assert read_table(path, records="people").columns == ["name"]


def test_geojson_keeps_ids_geometries_and_its_crs(write):
    open_ring = {"type": "Polygon", "coordinates": [[[0, 0], [2, 0], [2, 2], [0, 2]]]}
    document = {
        "type": "FeatureCollection",
        "crs": {"type": "name", "properties": {"name": "urn:ogc:def:crs:EPSG::2263"}},
        "features": [
            {"type": "Feature", "id": 7, "properties": {"on": "1965/10/14"}, "geometry": open_ring},
            {"type": "Feature", "properties": None, "geometry": None},
        ],
    }
    table = read_table(write(json.dumps(document), "sites.geojson"))
    assert table.frame.rows() == [("7", "1965/10/14", 1), (None, None, 2)]
    assert (table.geometries[0].area, table.geometries[1]) == (4, None)
    assert table.crs.endswith("2263")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('[{"a": 1},\n {"a": }]', "line 2, column 8"),
        ("[1, 2]", "not a list of records"),
        ('[{"a": "\\ud800"}]', "half of a character"),
        ('{"type": "Feature", "geometry": {"type": "Blob"}}', "feature 1: its geometry"),
        pytest.param("[" * 100_000, "nested over 32", id="endless"),
        pytest.param('{"a":' * 40 + "1" + "}" * 40, "nested over 32", id="deep"),
    ],
)
def test_a_broken_file_is_refused_with_its_cause(write, text, message):
    with pytest.raises(InputError, match=message):
        read_table(write(text, "sites.json"))
