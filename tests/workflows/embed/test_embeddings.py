import json
import shutil
import subprocess
import sys

import pytest

from placeweave.errors import InputError
from placeweave.vocabulary import PW
from placeweave.workflows.embed.embeddings import Embeddings
from placeweave.workflows.embed.training import train
from tests.workflows.embed import port


@pytest.fixture
def models(town):
    return Embeddings.open(town)


def test_known_facts_are_marked_or_left_out(models):
    found = models.predict(head="Zone 5", relation="Residents work in", top=12)
    assert {row.label for row in found if row.known} == {"Zone 3", "Zone 4", "Zone 6", "Zone 7"}
    assert found[0].known
    new = models.predict(head="zone 5", relation="pw:worksIn", new=True, top=12)
    assert [row.iri for row in new] == [row.iri for row in found if not row.known]


def test_heads_are_predicted_by_name_by_iri_and_through_an_inverse(models):
    heads = models.predict(tail="Golden Goose", relation="brand", top=4)
    assert all(row.known and row.label.startswith("Shop") for row in heads)
    brand = models.names.resolve("Golden Goose")
    assert models.predict(head=brand, relation=PW.shop, top=4) == heads


def test_a_property_of_two_layers_answers_from_both(models):
    [cell] = models.predict(head="Old Port 1-0-0", relation="inRegion", top=1)
    inside = models.predict(tail=cell.iri, relation="inRegion", top=1000)
    assert {row.label.split()[0] for row in inside if row.known} == {"Old", "Shop"}


def test_neighbours_are_of_the_same_class_unless_any_will_do(models):
    nearest = models.nearest("Old Port 1-0-0", layer="historical", top=5)
    assert all("Port" in row.label and "/site/" in row.iri for row in nearest)
    assert len(models.nearest("Ada Quay")) == 3
    assert len(models.nearest("Ada Quay", any_kind=True)) == 10
    [alike] = models.similarity("Old Port 1-0-0", nearest[0].iri, layer="historical")
    assert alike.cosine == pytest.approx(nearest[0].cosine, abs=1e-6)


def test_similarity_is_given_under_each_model_that_knows_both(cli, town):
    outcome = cli("-C", town, "embed", "similar", "Old Port 1-0-0", "Old Port 1-0-1", "--json")
    cosines = {row["layer"]: row["cosine"] for row in json.loads(outcome.out)["similarities"]}
    assert cosines["contemporary"] is None
    assert min(cosines["historical"], cosines["combined"]) > 0


@pytest.mark.parametrize(
    ("question", "message"),
    [
        ({"relation": "architect"}, "Give a head or a tail"),
        ({"relation": "architekt", "head": "Old Port 1-0-0"}, 'Did you mean "pw:architect"'),
        ({"relation": "architect", "head": "Nowhere"}, "No entity is called"),
        ({"relation": "architect", "head": "Zone 1"}, "Nothing of the kind"),
        ({"relation": "worksIn", "head": "Ada Quay", "layer": "contemporary"}, "has no vector"),
        ({"relation": "worksIn", "head": "Zone 1", "top": 0}, "1 to 1,000"),
    ],
)
def test_bad_questions_are_explained(models, question, message):
    with pytest.raises(InputError, match=message):
        models.predict(**question)


def test_the_server_answers_without_pytorch(town):
    script = """
import sys
from pathlib import Path
sys.modules.update(torch=None, pykeen=None, matplotlib=None)
from fastapi.testclient import TestClient
from placeweave.project.serving import ServeSettings
from placeweave.store.releases import Releases
from placeweave.web.app import create_app

app = create_app(Releases(Path(sys.argv[1])), ServeSettings())
with TestClient(app, "http://127.0.0.1") as client:
    print(len(client.get("/api/embed/similar?entity=Ada Quay").json()["neighbours"]))
    predicted = client.get("/api/embed/predict?head=Zone 5&relation=worksIn").json()
    print(predicted["predictions"][0]["known"])
    print(client.get("/api/embed/predict?head=Zone 5&relation=none").status_code)
    print(client.get("/explore/visitors.json?district=Old Port").json()["title"])
"""
    done = subprocess.run(
        [sys.executable, "-c", script, town / "releases"], capture_output=True, text=True
    )
    answers = [line for line in done.stdout.splitlines() if "GET" not in line]
    assert answers == ["3", "True", "400", "Visitors to Old Port"], done.stderr


def test_of_two_namesakes_the_one_that_the_relation_suits_is_asked_about(tmp_path):
    shops = port.write(tmp_path) / "shops.csv"
    shops.write_text(shops.read_text().replace("Shop 0-0-1,", "Old Port 0-0-1,"))
    train(tmp_path, layer="combined", epochs=1)
    models = Embeddings.open(tmp_path)
    for relation, known in (("architect", {"Ada Quay", "Ben Dock"}), ("category", {"Restaurant"})):
        found = models.predict(head="Old Port 0-0-1", relation=relation)
        (fact,) = (row.label for row in found if row.known)
        assert fact in known


def test_a_copy_of_a_run_does_not_stand_for_its_project(own_town):
    models = Embeddings.open(str(own_town))
    shutil.copytree(models.model("historical").run.folder, own_town / "kept")
    assert Embeddings.open(own_town).models.keys() == models.models.keys()


def test_a_projects_own_run_takes_names(models):
    question = {"head": "Old Port 0-0-0", "relation": "architect"}
    folder = models.names.release.folder.parents[1] / "runs" / models.model("historical").run.id
    found = Embeddings.open(folder).predict(**question)
    assert found == models.predict(**question, layer="historical")
