import re

import polars as pl
import pytest
import shapely

from placeweave.vocabulary import GEO, PW, RDFS
from placeweave.workflows.build import build
from tests.conftest import ROOT


@pytest.fixture(scope="module")
def triples(shared, tmp_path_factory):
    folder = tmp_path_factory.mktemp("shanghai")
    text = (ROOT / "examples/shanghai/placeweave.toml").read_text("utf-8")
    data = f"data = '{shared / 'data/shanghai'}'"
    (folder / "placeweave.toml").write_text(
        re.sub(r"(?m)^data = .*", lambda _: data, text), "utf-8"
    )
    return build(folder).triples().collect()


def pairs(triples, predicate, subject, value):
    found = triples.filter(p=f"<{predicate}>").unique(["s", "o"])
    return found.select(pl.col("s").alias(subject), pl.col("o").alias(value))


def test_three_datums_agree_and_names_and_library_iris_survive(triples):
    labels = pairs(triples, RDFS.label, "site", "name")
    places = (
        labels.filter(name='"国际饭店"@zh')
        .join(pairs(triples, GEO.hasGeometry, "site", "geometry"), "site")
        .join(pairs(triples, GEO.asWKT, "geometry", "wkt"), "geometry")
    )
    publishers = places["site"].str.extract("site/([^/]+)/")
    assert {"excellent-buildings", "designed-buildings", "openstreetmap"} <= set(publishers)
    centres = shapely.centroid(shapely.from_wkt(places["wkt"].str.extract('"(.*)"').to_numpy()))
    assert shapely.distance(centres, centres[0]).max() < 0.001

    facts = " ".join(
        triples.filter(s=places.filter(publishers == "excellent-buildings")["site"][0])["o"]
    )
    assert '"國際飯店"@zh-hant' in facts
    assert "<http://data.library.sh.cn/entity/" in facts

    homes = pairs(triples, PW.resident, "home", "site").join(labels, "site")
    assert len(homes.filter(name='"鲁迅"@zh')) == 3
