"""Names, authority files, decisions and the answers of services."""

import gzip
import threading
from unittest import mock

import polars as pl
import pytest

from placeweave.authority import sssom
from placeweave.authority.services import transport
from placeweave.errors import InputError
from tests.limits.capped import command
from tests.limits.samples import ALIASES, endless, entities, nested
from tests.mock_service import MockService, Reply

NAMES = {"names.csv": "name\nAda Quay"}
MANIFEST = {"versions": ["0.2"], "name": "Example", "identifierSpace": "https://example.org/"}

AUTHORITIES = {
    "line.json.gz": (lambda: endless(b'"'), "over 500 times"),
    "text.xml.gz": (lambda: endless(b"<collection>"), "over 500 times"),
    "entities.xml": (lambda: f"<!DOCTYPE a [{entities()}]><a>&a10;</a>", "amplification"),
    "deep.json": (lambda: nested("[", "", "]"), "nested too deeply"),
}


@pytest.mark.parametrize("name", AUTHORITIES)
def test_an_authority_file_past_a_limit_is_refused(capped, name):
    make, words = AUTHORITIES[name]
    assert words in capped(f"link names.csv --authority {name} -o out.csv", NAMES | {name: make()})


def test_only_the_start_of_a_long_name_or_note_is_read(capped, tmp_path):
    words = " ".join(f"Quay{chr(97 + n % 26) * (n % 7)}" for n in range(100_000))
    files = {
        "names.csv": f"name,notes\nAda {words} Alder,{words}",
        "people.csv": f"id,name,notes\nada,Ada {words} Birch,{words}",
    }
    capped("link names.csv --authority people.csv -o out.csv", files, status=0)
    assert pl.read_csv(tmp_path / "out.csv")["match_id"].to_list() == ["ada"]


def test_aliases_in_the_header_of_decisions_are_not_expanded(child, tmp_path):
    (tmp_path / "a.tsv").write_text("".join(f"#{line}\n" for line in [*ALIASES, "other: *a11"]))
    assert child.call(tmp_path, sssom.read, tmp_path / "a.tsv") == []


def test_a_deep_header_of_decisions_is_refused(child, tmp_path):
    (tmp_path / "a.tsv").write_text(f"#other: {nested('[', '', ']', 600)}\n")
    with pytest.raises(InputError, match="recursion depth"):
        child.call(tmp_path, sssom.read, tmp_path / "a.tsv")


ANSWERS = {
    "long": (lambda: b" " * 50_000_001, "more than 50 MB"),
    "packed": (
        lambda: Reply(gzip.compress(bytes(200 << 20), 1), headers={"content-encoding": "gzip"}),
        "more than 50 MB",
    ),
    "deep": (lambda: nested("[", "", "]").encode(), "something other than the answer"),
    "busy": (lambda: Reply(status=429, headers={"retry-after": "3600"}), "429"),
}


@pytest.fixture
def service():
    with MockService() as service:
        yield service
        service.shutdown()


@pytest.mark.parametrize("case", ANSWERS)
def test_an_answer_past_a_limit_is_an_error_and_is_not_asked_again(capped, tmp_path, service, case):
    make, words = ANSWERS[case]
    service.answer = lambda asked: make() if "queries" in asked.fields else MANIFEST
    capped(f"link names.csv --authority {service.url} -o out.csv", NAMES, status=1)
    assert words in (tmp_path / "out.csv").read_text("utf-8")
    assert sum("queries" in asked.fields for asked in service.asked) == 1


def impatient(*arguments):
    with mock.patch.object(transport, "TIMEOUT", 1):
        return command(*arguments)


def test_a_silent_service_is_given_up_on(child, tmp_path, service):
    over = threading.Event()
    service.answer = lambda asked: over.wait() if "queries" in asked.fields else MANIFEST
    (tmp_path / "names.csv").write_text(NAMES["names.csv"])
    line = f"link names.csv --authority {service.url} -o out.csv"
    status, messages = child.call(tmp_path, impatient, *line.split())
    over.set()
    assert (status, "could not be looked up" in messages) == (1, True)


def test_a_deep_graph_from_an_endpoint_is_refused(capped, service):
    graph = f"<urn:s> <urn:p> {nested('<<( <urn:s> <urn:p> ', '<urn:o>', ' )>>')} ."
    service.answer = lambda _: Reply(graph.encode(), headers={"content-type": "text/turtle"})
    assert "over 1,000 levels" in capped(f"query DESCRIBE<urn:s> --endpoint {service.url}")
