import json

import pytest

from tests.projects import IN_METRES, at, built, source


def test_each_layer_has_its_own_links_and_the_shared_regions(tmp_path, cli):
    settings = source("sites", "historic-site", 'id = "id", architect = "by"', IN_METRES)
    settings += source("pois", "poi", 'id = "id"', IN_METRES)
    files = {
        "sites.csv": f"id,by,x,y\n1,Jo Roe,{at(0, 0)}\n",
        "pois.csv": f"id,x,y\n1,{at(0, 0)}\n",
    }
    built(tmp_path, settings, files)
    layers = json.loads(cli("-C", tmp_path, "network", "--json").out)["layers"]
    contemporary, historical, combined = layers

    # A path: person, site, cell, level.
    assert (historical["entities"], historical["links"], historical["classes"]) == (4, 3, 4)
    assert historical["mean_degree"] == 1.5
    assert historical["mean_closeness"] == pytest.approx((3 / 6 + 3 / 4) / 2)
    assert (contemporary["entities"], combined["entities"]) == (3, 5)
