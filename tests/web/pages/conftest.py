from pathlib import Path

import polars as pl
import pytest

from placeweave import triples
from placeweave.ontology import Ontology
from placeweave.provenance import drafts as run_drafts
from placeweave.provenance import results
from placeweave.provenance.metadata import Score
from placeweave.resources import built_in
from placeweave.store.drafts import drafting
from placeweave.store.manifest import Description, RunEntry
from placeweave.store.releases import Releases
from placeweave.vocabulary import FOAF, PW, RDF, RDFS, SKOS
from tests.querying import client_of

BASE = "https://data.example.org/town/"
SHOPS = 1200
SITES_QUERY = """#+ summary: Every site with its place
SELECT ?site ?name ?wkt WHERE {
  ?site a pw:HistoricPlace ; rdfs:label ?name ; geo:hasGeometry/geo:asWKT ?wkt .
}
"""


def shops():
    """A brand with more links each way than a page fetches."""
    rows = [(f"<{BASE}brand/chain>", f"<{RDFS.label}>", '"Chain"')]
    for number in range(SHOPS):
        shop = f"<{BASE}poi/{SHOPS - number}>"
        rows += [
            (shop, f"<{RDF.type}>", f"<{PW.PointOfInterest}>"),
            (shop, f"<{RDFS.label}>", f'"Shop {number:04}"'),
            (shop, f"<{PW.brand}>", f"<{BASE}brand/chain>"),
            (shop, f"<{PW.tag}>", f"<{BASE}tag/shopping>"),
        ]
    return pl.DataFrame(rows, schema=triples.SCHEMA, orient="row")


def model_run(folder):
    plan = run_drafts.Plan(stage="embed", base=BASE, release="old", facts_hash="other", seed=7)
    guess = {"subject": f"{BASE}site/hall", "property": PW.patron, "score": 0.5, "rank": 1}
    alike = {"subject": f"{BASE}cell/west", "value": f"{BASE}cell/east", "score": 0.9, "rank": 1}
    with run_drafts.drafting(folder, plan) as draft:
        (draft.folder / "report.html").write_text("<h1>The report</h1>")
        (draft.folder / "low.png").write_bytes(b"A picture")
        form = [
            (f"<{BASE}cell/west>", f"<{PW.formType}>", f"<{draft.iri}/form-type/1>"),
            (f"<{draft.iri}/form-type/1>", f"<{RDF.type}>", f"<{PW.FormType}>"),
            (f"<{draft.iri}/form-type/1>", f"<{SKOS.prefLabel}>", '"Low and open"@en'),
            (f"<{draft.iri}/form-type/1>", f"<{FOAF.depiction}>", f"<{draft.iri}/file/low.png>"),
        ]
        predicted = pl.DataFrame([guess | {"value": f"{BASE}person/%E8%98%87"}])
        return draft.finish(
            label="A trial run",
            algorithm="TuckER",
            scores=[Score("MRR", 0.25)],
            results=[
                results.predictions(draft.iri, predicted),
                results.neighbours(draft.iri, pl.DataFrame([alike])),
                pl.DataFrame(form, schema=triples.SCHEMA, orient="row"),
            ],
            published=["report.html", "low.png"],
        )


@pytest.fixture(scope="session")
def town(tmp_path_factory):
    """A release of town.ttl and the shops, with one stale run."""
    folder = tmp_path_factory.mktemp("town")
    releases, run = Releases(folder / "releases"), model_run(folder / "runs")
    (folder / "sites.rq").write_text(SITES_QUERY)
    axioms = sorted(built_in("ontology").glob("*.ttl"))
    parts = {
        "facts": [triples.read(Path(__file__).with_name("town.ttl")), shops()],
        "ontology": map(triples.read, axioms),
        "metadata": [triples.read(run.folder / run.metadata_file)],
        "results": [triples.read(run.results_file).with_columns(g=pl.lit(f"<{run.iri}>"))],
    }
    with releases.locked(), drafting(releases) as draft:
        for role, frames in parts.items():
            ontology = Ontology.load(axioms) if role == "facts" else None
            draft.add(role, role, key="", make=lambda it=frames: it, ontology=ontology)
        for file in (*axioms, *built_in("shapes").glob("*.ttl")):
            draft.copy(file, f"{file.parent.name}/{file.name}")
        draft.copy(folder / "sites.rq", "sparql/sites.rq")
        for name in run.published:
            draft.copy(run.folder / name, f"runs/{run.id}/{name}")
        about = Description(title="Town & <Co>", base=BASE, creators=("Town Library 100%",))
        runs = [RunEntry(id=run.id, iri=run.iri, stale=True)]
        with draft.filling_store(None):
            manifest = draft.describe(about, inputs_hash="", bounds=None, runs=runs)
        return draft.publish(manifest)


@pytest.fixture(scope="module")
def client(town):
    with client_of(town.folder.parent.parent) as client:
        yield client
