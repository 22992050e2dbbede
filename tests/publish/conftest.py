from pathlib import Path

import polars as pl
import pytest

from placeweave import triples
from placeweave.ontology import Ontology
from placeweave.resources import built_in
from placeweave.store.drafts import drafting
from placeweave.store.manifest import Description
from placeweave.store.releases import Releases
from placeweave.vocabulary import PW, RDF

BASE = "https://example.org/town/"


def publish_town(folder):
    """The town, with some facts in two parts, and one model run's guess."""
    files = sorted(built_in("ontology").glob("*.ttl"))
    ontology = Ontology.load(files)
    facts = triples.read(Path(__file__).with_name("town.ttl"))
    guess = [
        (f"{BASE}run/1/guess", RDF.type, PW.Prediction, f"{BASE}run/1"),
        (f"{BASE}site/mill", f"{BASE}run/1/says", f"{BASE}run/1/guess", f"{BASE}run/1"),
    ]
    results = pl.DataFrame(guess, list("spog"), orient="row").select(
        triples.iri(pl.col(name)).alias(name) for name in "spog"
    )
    contents = {
        "town": ("facts", [facts], ontology),
        "again": ("facts", [facts.head(20)], ontology),
        "ontology": ("ontology", [triples.read(file) for file in files], None),
        "run": ("results", [results], None),
    }
    description = Description(
        title="A <made-up> town",
        base=BASE,
        licence="https://example.org/licence",
        creators=["Example Library"],
    )
    with drafting(Releases(folder)) as draft:
        for name, (role, frames, axioms) in contents.items():
            draft.add(name, role, key=name, make=lambda frames=frames: frames, ontology=axioms)
        for file in files:
            draft.copy(file, f"ontology/{file.name}")
        with draft.filling_store(None):
            manifest = draft.describe(description, inputs_hash="", bounds=(-11, 49, 14, 52))
        return draft.publish(manifest)


@pytest.fixture(scope="session")
def town(tmp_path_factory):
    return publish_town(tmp_path_factory.mktemp("releases"))
