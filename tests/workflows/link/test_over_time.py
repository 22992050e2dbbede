"""A project's links through new editions, several reviewers and renamed sources."""

from dataclasses import replace

import pytest

from placeweave.errors import InputError
from placeweave.workflows.build import build
from placeweave.workflows.link.project import link_project, reviewing_project
from tests.projects import Town, write
from tests.workflows.link.names import AUTHORITY, ELDER, YOUNGER, ZEBULON, decide
from tests.workflows.link.test_project import KEPT, SETTINGS, SITES

PERPETUA = "Perpetua Oakhollow"


@pytest.fixture
def folder(tmp_path):
    return write(tmp_path, SETTINGS, {"authority.csv": AUTHORITY, "sites.csv": SITES})


def published(folder, name):
    return Town(build(folder))(f'[] rdfs:label "{name}" ; la:equivalent ?a')


def edit(file, old, new):
    file.write_text(file.read_text("utf-8").replace(old, new), "utf-8")


@pytest.mark.parametrize("second", [("accept", YOUNGER), ("reject", ELDER), ("none", None)])
def test_reviewers_who_disagree_leave_a_name_open_until_one_decides_again(folder, caplog, second):
    with reviewing_project(folder) as one, reviewing_project(folder) as other:
        decide(one, PERPETUA, "accept", ELDER, by="One")
        decide(other, PERPETUA, *second, by="Other")
    assert published(folder, PERPETUA) == []
    (match,) = (it for it in link_project(folder).values() if it.query.name == PERPETUA)
    assert match.status == "review"
    assert match.note.startswith(f"reviewers disagree: One accepted {ELDER}, but Other ")
    assert match.note in caplog.text
    with reviewing_project(folder) as worklist:
        decide(worklist, PERPETUA, "accept", ELDER, by="Third")
    assert published(folder, PERPETUA) == [ELDER]


@pytest.mark.parametrize(("by", "record"), [("Other", ELDER), ("One", YOUNGER)])
def test_agreement_and_a_change_of_mind_give_one_link(folder, by, record):
    with reviewing_project(folder) as one, reviewing_project(folder) as other:
        decide(one, PERPETUA, "accept", ELDER, by="One")
        decide(other, PERPETUA, "accept", record, by=by)
    assert published(folder, PERPETUA) == [record]


def test_an_unfinished_merge_is_named(folder):
    with reviewing_project(folder) as worklist:
        decide(worklist, PERPETUA, "none")
    with (folder / "links" / "decisions.sssom.tsv").open("a") as file:
        file.write("<<<<<<< HEAD\n=======\n>>>>>>> main\n")
    with pytest.raises(InputError, match="Keep the rows of both sides"):
        build(folder)


def test_an_edition_under_a_new_name_takes_the_place_of_the_old(folder):
    with reviewing_project(folder) as worklist:
        decide(worklist, PERPETUA, "accept", ELDER)
        decide(worklist, "Zebulon Marchbanks", "none")
    (later := folder / "later.csv").write_text(AUTHORITY.replace("x:4", "x:44"))
    link_project(folder, later)
    assert Town(build(folder))("?a la:equivalent ?b") == [
        ("person/barnaby-thistlewick", "authority/authority-csv/x:44"),
        ("person/perpetua-oakhollow", ELDER),
        (KEPT, ZEBULON),
    ]
    assert Town(build(folder))("?a dcterms:isReplacedBy []") == []


def test_another_authority_adds_to_the_links_and_review_resumes_it(folder):
    link_project(folder)
    (other := folder / "other.csv").write_text(AUTHORITY.replace("org/a/", "org/b/"))
    edit(other, "x:4", "y:4")
    link_project(folder, other)
    assert published(folder, "Zebulon Quillfeather") == [ZEBULON, "https://example.org/b/1"]
    with reviewing_project(folder) as worklist:
        assert worklist.authority.name == "other.csv"
    link_project(folder)
    with reviewing_project(folder) as worklist:
        assert worklist.authority.name == "authority.csv"


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("a/2,", "a/22,", "no longer has"),
        ('2,"Oakhollow, Perpetua"', '2,"Fennimore, Cosmo"', 'is now "Fennimore, Cosmo"'),
    ],
)
def test_a_decision_lapses_with_its_record(folder, caplog, old, new, words):
    with reviewing_project(folder) as worklist:
        decide(worklist, PERPETUA, "accept", ELDER, by="One")
    edit(folder / "authority.csv", old, new)
    link_project(folder)
    assert words in caplog.text
    assert ELDER not in published(folder, PERPETUA)

    with reviewing_project(folder) as worklist:
        decide(worklist, PERPETUA, "accept", YOUNGER, by="Other")
    caplog.clear()
    link_project(folder)
    assert published(folder, PERPETUA) == [YOUNGER]
    assert words not in caplog.text


def test_a_decision_outlives_a_fuller_heading(folder):
    with reviewing_project(folder) as worklist:
        decide(worklist, PERPETUA, "accept", ELDER)
    edit(
        folder / "authority.csv", '2,"Oakhollow, Perpetua"', '2,"Oakhollow, Perpetua M., 1801-1870"'
    )
    link_project(folder)
    assert published(folder, PERPETUA) == [ELDER]


def test_a_namesakes_work_stays_theirs_when_its_source_is_renamed(folder, caplog):
    edit(folder / "placeweave.toml", 'id = "id"', 'id = "id", name = "id"')
    with reviewing_project(folder) as worklist:
        (subject,) = (s for s in worklist.subjects if len(s.works) == 2)
        iri, name = subject.works[1]
        split = replace(worklist.link(subject, "split"), target=iri, target_label=name)
        worklist.decide([replace(split, reviewer="Tester")])
    pattern = '[] dcterms:identifier "4" ; pw:sculptor ?a'
    namesake = Town(build(folder))(pattern)
    edit(folder / "placeweave.toml", "sources.sites", "sources.statues")
    assert Town(build(folder))(pattern) == namesake != ["person/perpetua-oakhollow"]

    edit(folder / "sites.csv", "4,Perpetua", "40,Perpetua")
    build(folder)
    assert 'gave "4" to a namesake of Perpetua Oakhollow' in caplog.text


def test_the_projects_authority_is_never_sought_in_the_shells_folder(folder, monkeypatch):
    (elsewhere := folder / "elsewhere").mkdir()
    (folder / "authority.csv").rename(elsewhere / "authority.csv")
    monkeypatch.chdir(elsewhere)
    with pytest.raises(InputError, match="is not a file"):
        link_project(folder)
