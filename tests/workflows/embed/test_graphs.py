from collections import Counter

import numpy as np
import pytest

from placeweave.embedding import layers
from placeweave.embedding.graph import TEST
from placeweave.store.releases import Releases
from placeweave.vocabulary import PW, compact
from placeweave.workflows.build import build
from placeweave.workflows.embed.graphs import read_graph
from tests.workflows.embed.port import BASE


@pytest.fixture
def graph(town):
    return read_graph(Releases(town / "releases").current())


def counts(graph):
    relations = (graph.relations[number] for number in graph.triples[:, 1])
    return Counter((compact(relation.name), relation.layer) for relation in relations)


def named(graph, rows):
    return {(graph.entities[h], graph.relations[r].name, graph.entities[t]) for h, r, t in rows}


def test_only_stated_facts_are_learned_although_the_release_has_runs(graph):
    found = counts(graph)
    assert found["pw:architect", "historical"] == 96
    assert found["pw:worksIn", "contemporary"] == 42
    names = {name for name, _ in found}
    assert not names & {"pw:associatedWith", "pw:knownFor", "pw:contains", "skos:narrower"}
    assert not any(name.startswith(("prov:", "rdf:", "mls:")) for name in names)
    assert not any("/run/" in iri or "/source/" in iri for iri in graph.entities)


def test_a_location_is_in_the_layer_of_what_it_locates(graph):
    assert counts(graph)["pw:inRegion", "historical"] >= 96
    assert counts(graph)["pw:inRegion", "contemporary"] == 480
    history = layers.subgraph(graph, layers.layers_of("historical"))
    present = layers.subgraph(graph, layers.layers_of("contemporary"))
    assert not any("/poi/" in iri for iri in history.entities)
    assert not any("/site/" in iri or "/person/" in iri for iri in present.entities)


def test_adjacency_stands_once_and_is_not_scored(graph):
    [(number, borders)] = [(n, r) for n, r in enumerate(graph.relations) if r.name == PW.borders]
    rows = graph.triples[graph.triples[:, 1] == number]
    assert (borders.symmetric, borders.scored) == (True, False)
    assert len({frozenset(pair) for pair in rows[:, [0, 2]].tolist()}) == len(rows)


def test_m2_and_m3_rank_the_same_test_triples_among_the_same_candidates(graph):
    history = layers.subgraph(graph, layers.layers_of("historical"))
    own = np.array([relation.layer != "contemporary" for relation in graph.relations])
    test = graph.part(TEST)
    assert named(history, history.part(TEST)) == named(graph, test[own[test[:, 1]]])
    for number, relation in enumerate(history.relations):
        for side in (0, 1):
            theirs = graph.candidates(2 * graph.relations.index(relation) + side)
            ours = history.candidates(2 * number + side)
            assert [history.entities[e] for e in ours] == [graph.entities[e] for e in theirs]


def test_flows_between_zones_have_zones_as_candidates(graph):
    number = [relation.name for relation in graph.relations].index(PW.worksIn)
    assert {graph.entities[e].split("/")[4] for e in graph.candidates(2 * number)} == {"zone"}


def test_weighting_gives_history_as_much_of_an_epoch_and_adjacency_less(graph):
    size, visits = layers.sizes(graph), layers.visits(graph)
    assert visits["historical"] * size["historical"] == pytest.approx(size["contemporary"])
    assert visits["spatial"] < 1
    assert layers.visits(graph, 1)["historical"] == 1


def test_a_projects_own_property_is_learned_and_stands_once_beside_its_inverse(own_town):
    (own_town / "ontology").mkdir()
    prefixes = f"""
        PREFIX : <{BASE}> PREFIX pw: <{PW.iri}> PREFIX owl: <http://www.w3.org/2002/07/owl#>
    """
    (own_town / "ontology" / "own.ttl").write_text(f"""{prefixes}
        :taught a owl:ObjectProperty ; owl:inverseOf :pupilOf ; pw:layer pw:HistoricalLayer .
        :pupilOf a owl:ObjectProperty ; pw:layer pw:HistoricalLayer .
    """)
    (own_town / "own.ttl").write_text(
        f"{prefixes} :a :taught :b, :c, :d . :b :pupilOf :a . :e :pupilOf :a ."
    )
    with (own_town / "placeweave.toml").open("a") as file:
        file.write('[sources.own]\nkind = "rdf"\nfile = "own.ttl"\n')
    graph = read_graph(build(own_town))
    own = [triple for triple in named(graph, graph.triples) if triple[1].startswith(BASE)]
    assert sorted(own) == [(f"{BASE}a", f"{BASE}taught", BASE + pupil) for pupil in "bcde"]
