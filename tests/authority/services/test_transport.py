"""Failures, retries, the cache and keys, as a user of a service meets them."""

import logging
import sqlite3
import threading
import time
from contextlib import closing
from email.utils import formatdate

import pytest

from placeweave.authority.matching import match
from placeweave.authority.records import AuthorityError, Query
from placeweave.authority.services import open_service, transport
from placeweave.errors import InputError
from tests.mock_service import Reply

NAMES = ["Ada Alder", "Bo Birch", "Cy Cedar", "Di Damson", "Ed Elm", "Flo Fir"]
NOBODY = {
    "hits": [],
    "searchRetrieveResponse": {"numberOfRecords": 0},
    "result": "0",
    "data": [],
}
"""An empty answer in the form of three services at once."""
NO_ITEMS = {"head": {"vars": ["item"]}, "results": {"bindings": []}}
KEY = "s3cret/+key"
FAULTS = {
    "503": Reply(status=503),
    "500": Reply(status=500),
    "401": Reply(status=401),
    "404": Reply(status=404),
    "a page": Reply(b"<html>Log in</html>", headers={"content-type": "text/html"}),
    "other JSON": Reply(b'{"error": "busy"}'),
    "no body": Reply(),
    "cut off": Reply(b'{"hits": [', headers={"content-length": 500}),
    "deep": Reply(b"[" * 100_000),
}


@pytest.fixture(autouse=True)
def _key(monkeypatch):
    monkeypatch.setenv("PLACEWEAVE_SHANGHAI_KEY", KEY)


@pytest.fixture
def waits(monkeypatch):
    waited = []
    monkeypatch.setattr(transport, "sleep", waited.append)
    return waited


def matches(service="lc", names=NAMES):
    return match([Query(name=name) for name in names], open_service(service))


def statuses(*arguments):
    return [each.status for each in matches(*arguments)]


@pytest.mark.parametrize("fault", FAULTS)
@pytest.mark.parametrize("service", ["lc", "viaf", "wikidata", "shanghai", "gnd"])
def test_a_failure_is_an_error_and_is_soon_given_up_on(mock, service, fault):
    mock.answer = lambda _: FAULTS[fault]
    found = matches(service)
    assert {each.status for each in found} == {"error"}
    assert all(service in each.note for each in found)
    assert len(mock.asked) <= (1 if fault == "401" else 9)


@pytest.mark.parametrize("service", ["lc", "wikidata"])
def test_silence_is_an_error(mock, monkeypatch, service):
    monkeypatch.setattr(transport, "TIMEOUT", 1)
    over = threading.Event()
    mock.answer = lambda _: over.wait()
    assert statuses(service, NAMES[:1]) == ["error"]
    over.set()


def test_a_rerun_asks_only_for_what_failed(mock):
    mock.answer = lambda asked: Reply(status=503) if "birch" in asked.fields["q"] else NOBODY
    assert statuses() == ["absent", "error", *["absent"] * 4]
    mock.answer, mock.asked = lambda _: NOBODY, []
    assert statuses() == ["absent"] * 6
    assert [asked.fields["q"] for asked in mock.asked] == ["bo birch"]


def test_a_failed_variant_spoils_the_answer(mock):
    mock.answer = lambda asked: Reply(status=400) if "birch" in asked.fields["q"] else NOBODY
    (found,) = match([Query(name="Ada Alder", variants=("Ada Birch",))], open_service("lc"))
    assert found.status == "error"


def test_old_answers_are_dated_and_then_dropped(mock, tmp_path):
    mock.answer = lambda _: NOBODY
    matches("lc", NAMES[:1])
    (file,) = (tmp_path / "cache" / "services").iterdir()
    for days, requests in ((2, 1), (40, 2)):
        with closing(sqlite3.connect(file)) as database, database:
            ((day,),) = database.execute(
                "UPDATE answer SET day = date('now', ?) RETURNING day", [f"-{days} days"]
            )
        lc = open_service("lc")
        lc.search(NAMES[0])
        assert (len(mock.asked), lc.version == day) == (requests, days == 2)


@pytest.mark.parametrize("service", ["lc", "wikidata"])
@pytest.mark.parametrize("as_date", [False, True])
def test_retry_after_is_waited_out(mock, waits, service, as_date):
    after = formatdate(time.time() + 90, usegmt=True) if as_date else "90"
    replies = iter([Reply(status=429, headers={"retry-after": after})])
    mock.answer = lambda _: next(replies, NO_ITEMS if service == "wikidata" else NOBODY)
    assert statuses(service, NAMES[:1]) == ["absent"]
    assert 60 < max(waits) <= 90


def test_a_long_retry_after_ends_the_asking(mock):
    mock.answer = lambda _: Reply(status=429, headers={"retry-after": "86400"})
    assert statuses() == ["error"] * 6
    assert len(mock.asked) == 1


def test_requests_are_paced(mock, waits):
    mock.answer = lambda _: NOBODY
    paced = transport.Transport("mock", mock.url, pause=100)
    for _ in range(2):
        paced.json(mock.url, dict)
    assert waits[0] == 0
    assert 50 < waits[1] <= 100


@pytest.mark.parametrize("service", ["lc", "wikidata"])
def test_a_huge_answer_is_refused(mock, monkeypatch, service):
    monkeypatch.setattr(transport, "MAX_BYTES", 1000)
    mock.answer = lambda _: NOBODY | {"padding": "x" * 2000}
    with pytest.raises(AuthorityError, match="sent more than"):
        open_service(service).search("Ada Alder")


def test_the_key_is_in_no_log_message_or_cache(mock, caplog, tmp_path):
    replies = iter(
        [
            NOBODY,
            {"result": f"bad key {KEY}"},
            Reply(status=302, headers={"location": f"{mock.url}/elsewhere?key={KEY}"}),
            Reply(KEY.encode(), 401),
        ]
    )
    mock.answer = lambda _: next(replies)
    with caplog.at_level(logging.DEBUG):
        found = matches("shanghai")
    assert [each.status for each in found] == ["absent", *["error"] * 5]
    assert {asked.fields["key"] for asked in mock.asked} == {KEY}
    assert "key=[key]" in caplog.text
    cached = b"".join(file.read_bytes() for file in (tmp_path / "cache" / "services").iterdir())
    assert "s3cret" not in f"{caplog.text}{found}{cached}"


def test_a_damaged_cache_is_named(tmp_path):
    open_service("lc")
    (file,) = (tmp_path / "cache" / "services").iterdir()
    file.write_text("not a database" * 100)
    with pytest.raises(InputError, match="Delete it"):
        open_service("lc")
