import pytest

from placeweave.errors import CheckError
from placeweave.progress import recording_warnings
from placeweave.store.releases import Releases
from placeweave.workflows.build import build, refresh
from tests.projects import source, write

PEOPLE = source("people", "person", 'name = "name", born = "born", died = "died"')
GOOD = "name,born,died\nJo Roe,1850,1910\n"


@pytest.fixture
def good(cli, tmp_path):
    """The release that was rolled back to. The files still hold the mistake."""
    first = build(write(tmp_path, PEOPLE, {"people.csv": GOOD}))
    build(write(tmp_path, PEOPLE, {"people.csv": GOOD + "A Mistake,,\n"}))
    assert cli("-C", tmp_path, "releases", "rollback").status == 0
    return first


def test_other_work_leaves_a_rollback_standing(cli, good, tmp_path):
    cli("-C", tmp_path, "releases", "prune", "--keep", 0)
    with recording_warnings() as warnings:
        assert refresh(tmp_path) == good
    assert "not published until you run: placeweave build" in warnings[0]
    assert Releases.of(tmp_path).all() == [good]


def test_a_build_ends_the_rollback_even_if_nothing_has_changed(good, tmp_path):
    assert build(write(tmp_path, PEOPLE, {"people.csv": GOOD})) == good
    later = refresh(write(tmp_path, PEOPLE, {"people.csv": GOOD + "Al Doe,,\n"}))
    assert Releases.of(tmp_path).current() == later != good


def test_a_build_that_fails_does_not_end_it(good, tmp_path):
    with pytest.raises(CheckError):
        build(write(tmp_path, PEOPLE, {"people.csv": GOOD + "Al Doe,1950,1900\n"}))
    assert refresh(write(tmp_path, PEOPLE, {"people.csv": GOOD + "Al Doe,,\n"})) == good
