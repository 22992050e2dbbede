import os

import loky
import pytest

from placeweave.authority import spreading
from placeweave.authority.formats import open_file
from placeweave.authority.matching import match
from placeweave.authority.records import Query
from placeweave.authority.results import Match

NAMES = [f"{given} {family}" for given in ("Ada", "Bo", "Cy") for family in ("Quay", "Birch") * 9]
QUERIES = [Query(name=name, birth=str(1800 + at)) for at, name in enumerate(NAMES)]


@pytest.fixture
def index(tmp_path):
    rows = (f"{at},{query.name},{query.birth}\n" for at, query in enumerate(QUERIES[::2]))
    (path := tmp_path / "people.csv").write_text("id,name,birth\n" + "".join(rows))
    return open_file(path)


def with_helpers(monkeypatch):
    monkeypatch.setattr(spreading, "NAMES_FOR_A_PROCESS", 5)
    monkeypatch.setattr(spreading, "_BATCH", 5)
    monkeypatch.setattr(loky, "cpu_count", lambda: 2)


def test_several_processes_give_what_one_does(index, monkeypatch):
    alone = match(QUERIES, index)
    with_helpers(monkeypatch)
    assert match(QUERIES, index) == alone


@pytest.mark.parametrize(("dying", "processes"), [(False, 2), (True, 1)])
def test_every_name_is_matched_once_even_if_a_helper_dies(index, monkeypatch, dying, processes):
    parent = os.getpid()

    def work(queries, _):
        if dying and os.getpid() != parent:
            os._exit(9)
        return [Match(query, "absent", note=str(os.getpid())) for query in queries]

    with_helpers(monkeypatch)
    found = list(spreading.spread(work, QUERIES, index))
    assert sorted(each.query.birth for each in found) == [query.birth for query in QUERIES]
    assert len({each.note for each in found}) == processes
