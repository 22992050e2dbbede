import json
from dataclasses import replace

import pytest

from placeweave.authority.index import Index
from placeweave.authority.records import AuthorityError
from placeweave.store.releases import Releases
from placeweave.workflows.build import build
from placeweave.workflows.link.project import link_project, reviewing_project
from tests.projects import Town, source, write
from tests.workflows.link.names import AUTHORITY, ELDER, YOUNGER, ZEBULON, decide

SETTINGS = '[link]\nauthority = "authority.csv"\n' + source(
    "sites", "historic-site", 'id = "id", sculptor = "by"'
)
SITES = """id,by
1,Zebulon Quillfeather
2,Zebulon Marchbanks
3,Perpetua Oakhollow
4,Perpetua Oakhollow
5,Barnaby Thistlewick
"""
KEPT = "person/zebulon-quillfeather"


@pytest.fixture
def folder(tmp_path):
    link_project(write(tmp_path, SETTINGS, {"authority.csv": AUTHORITY, "sites.csv": SITES}))
    return tmp_path


def test_links_are_published_with_evidence_and_spellings_become_one_person(folder):
    town = Town(build(folder))
    stand_in = "authority/authority-csv/x:4"
    assert town("?a la:equivalent ?b") == [
        ("person/barnaby-thistlewick", stand_in),
        (KEPT, ZEBULON),
    ]
    assert town(f"<{stand_in}> dcterms:identifier ?a") == ["x:4"]
    assert town(f"<{KEPT}> pw:knownFor ?a") == ["site/sites/1", "site/sites/2"]
    assert town(f"<{KEPT}> rdfs:label ?a ; skos:altLabel ?b") == [
        ("Zebulon Quillfeather", "Zebulon Marchbanks")
    ]
    assert town("<person/zebulon-marchbanks> ?a ?b") == [
        ("http://purl.org/dc/terms/isReplacedBy", KEPT)
    ]
    pattern = f"""[] owl:annotatedSource <{KEPT}> ; pw:evidence ?a ; sssom:confidence ?b ;
        sssom:mapping_justification semapv:CompositeMatching"""
    assert [(text.startswith("name: "), p >= 0.95) for text, p in town(pattern)] == [
        (True, True)
    ] * 2
    assert town("[] a void:Linkset ; void:triples ?a") == [2]


def test_linking_again_changes_nothing(folder, cli):
    release = build(folder)
    outcome = cli("-C", folder, "link", "--json")
    assert json.loads(outcome.out) == {"accepted": 3, "review": 1, "absent": 0, "error": 0}
    assert build(folder).id == release.id


def test_linking_reads_the_files_as_they_are_and_publishes_nothing(folder):
    served = build(folder)
    (folder / "sites.csv").write_text(SITES + "6,Not Yet Checked\n")
    assert "Not Yet Checked" in {match.query.name for match in link_project(folder).values()}
    with reviewing_project(folder) as worklist:
        decide(worklist, "Perpetua Oakhollow", "accept", ELDER)
    assert Releases.of(folder).all() == [served]


def test_an_outage_takes_no_link_away(folder, monkeypatch):
    before = (folder / "links" / "automatic.sssom.tsv").read_bytes()
    monkeypatch.setattr(
        Index, "candidates", lambda _, asked: (AuthorityError("down") for _ in asked)
    )
    assert {match.status for match in link_project(folder).values()} == {"error"}
    assert (folder / "links" / "automatic.sssom.tsv").read_bytes() == before


def test_decisions_overrule_the_matcher_and_the_reviewer_is_not_published(folder):
    with reviewing_project(folder) as worklist:
        decide(worklist, "Zebulon Marchbanks", "reject", ZEBULON)
        decide(worklist, "Barnaby Thistlewick", "none")
        decide(worklist, "Perpetua Oakhollow", "accept", ELDER)
    link_project(folder)
    town = Town(build(folder))
    assert town("?a la:equivalent ?b") == [("person/perpetua-oakhollow", ELDER), (KEPT, ZEBULON)]
    assert town("?a dcterms:isReplacedBy ?b") == []
    assert town('?a ?b ?c FILTER CONTAINS(STR(?c), "Tester")') == []


def test_a_spelling_that_is_linked_later_does_not_displace_the_kept_iri(folder):
    file = folder / "links" / "automatic.sssom.tsv"
    file.write_text(file.read_text("utf-8").replace("time=20", "time=19"), "utf-8")
    (folder / "sites.csv").write_text(SITES + '6,"Quillfeather, Zebulon, Esq."\n')
    with reviewing_project(folder) as worklist:
        decide(worklist, "Quillfeather, Zebulon, Esq.", "accept", ZEBULON)
    assert Town(build(folder))("[] dcterms:isReplacedBy ?a") == [KEPT, KEPT]


def split_namesakes(folder):
    with reviewing_project(folder) as worklist:
        (subject,) = (s for s in worklist.subjects if len(s.works) == 2)
        split = worklist.link(subject, "split")
        worklist.decide([replace(split, target=subject.works[1][0], reviewer="Tester")])


def test_a_decision_splits_namesakes_who_are_then_linked_apart(folder):
    split_namesakes(folder)
    with reviewing_project(folder) as worklist:
        namesakes = [s for s in worklist.subjects if s.query.name == "Perpetua Oakhollow"]
        for subject, record in zip(namesakes, (ELDER, YOUNGER), strict=True):
            link = worklist.link(subject, "accept", worklist.candidate(subject, record))
            worklist.decide([replace(link, reviewer="Tester")])
    found = Town(build(folder))(
        '?a pw:sculptor [ rdfs:label "Perpetua Oakhollow" ; la:equivalent ?b ]'
    )
    assert found == [("site/sites/3", ELDER), ("site/sites/4", YOUNGER)]


def test_links_and_decisions_follow_a_change_of_base(folder):
    split_namesakes(folder)
    with reviewing_project(folder) as worklist:
        *_, namesake = (s for s in worklist.subjects if s.query.name == "Perpetua Oakhollow")
        link = worklist.link(namesake, "accept", worklist.candidate(namesake, YOUNGER))
        worklist.decide([replace(link, reviewer="Tester")])
    pattern = "[] pw:sculptor [ rdfs:label ?a ; la:equivalent [] ] ; dcterms:identifier ?b"
    before = build(folder)
    linked = Town(before)(pattern)
    assert ("Perpetua Oakhollow", "4") in linked

    file = folder / "placeweave.toml"
    file.write_text(file.read_text().replace(before.manifest.base, "https://example.net/moved/"))
    assert Town(build(folder))(pattern) == linked

    with reviewing_project(folder) as worklist:
        decide(worklist, "Barnaby Thistlewick", "none")
    assert Town(build(folder))(pattern) == linked[1:]


def test_persons_with_their_own_ids_are_merged_only_by_a_reviewer_and_keep_one_birth(tmp_path):
    people = "id,name,born\n1,Zebulon Quillfeather,1850\n2,Zebulon Quillfeather,c. 1850\n"
    settings = '[link]\niris."authority.csv" = "https://example.org/r/{id}"\n' + source(
        "people", "person", 'id = "id", name = "name", born = "born"'
    )
    write(tmp_path, settings, {"authority.csv": AUTHORITY, "people.csv": people})
    assert {m.status for m in link_project(tmp_path, tmp_path / "authority.csv").values()} == {
        "review"
    }
    with reviewing_project(tmp_path) as worklist:
        links = (
            worklist.link(s, "accept", worklist.candidate(s, "x:4")) for s in worklist.subjects
        )
        worklist.decide([replace(link, reviewer="Tester", time="2000-01-01") for link in links])
    town = Town(build(tmp_path))
    assert town("?a a pw:Person ; pw:bornAsWritten ?b ; la:equivalent ?c") == [
        ("person/people/1", "1850", "https://example.org/r/x:4")
    ]
    assert town("<person/people/2> pw:bornAsWritten ?a") == ["c. 1850"]
