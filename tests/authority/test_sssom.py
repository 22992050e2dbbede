from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from placeweave.authority import sssom
from placeweave.authority.links import UNNAMED, Link, iri_of
from placeweave.authority.records import Record
from placeweave.errors import InputError

LINK = Link(
    subject="https://example.org/town/person/孙中山",
    subject_label='=Sun "Wen" #1',
    verdict="accept",
    target="https://example.org/authority/1",
    target_id="https://example.org/authority/1",
    target_label="Sun, Yat-sen",
    authority="my names.csv",
    authority_version="sha256:00",
    evidence="name: same",
    reviewer="R. Viewer",
)
EVERY_KIND = [
    LINK,
    replace(LINK, reviewer="", probability=0.97, target=f"{UNNAMED}a%3A1", target_id="a:1"),
    replace(LINK, subject="urn:placeweave:row:0a", verdict="reject", cells="ab.cd"),
    replace(LINK, verdict="none", target="", target_id="", target_label=""),
    replace(LINK, verdict="unsure", target="", target_id="", target_label=""),
    replace(LINK, verdict="split", target="https://example.org/town/site/a/7", authority=""),
]


def save(path, links):
    with sssom.editing(path, "Test") as stored:
        stored[:] = links
    return path


def test_every_kind_of_link_reads_back_and_is_valid_sssom(tmp_path):
    from sssom.constants import SchemaValidationType
    from sssom.parsers import parse_sssom_table
    from sssom.validators import validate

    path = save(tmp_path / "a.sssom.tsv", EVERY_KIND)
    assert sssom.read(path) == EVERY_KIND
    assert "\t=" not in path.read_text("utf-8")
    mappings = parse_sssom_table(path)
    assert len(mappings.to_mapping_set_document().mapping_set.mappings) == len(EVERY_KIND)
    checks = [SchemaValidationType.JsonSchema, SchemaValidationType.PrefixMapCompleteness]
    assert not any(report.results for report in validate(mappings, checks).values())


words = st.text(min_size=1).map(lambda text: " ".join(filter(str.isprintable, text.split())))


@given(label=words.filter(lambda text: not text.startswith("'")), record_id=st.text(min_size=1))
def test_any_label_and_id_read_back(tmp_path_factory, label, record_id):
    target = iri_of(Record(id=record_id, name=label))
    link = replace(LINK, target=target, target_id=record_id, target_label=label)
    assert sssom.read(save(tmp_path_factory.mktemp("links") / "a.sssom.tsv", [link])) == [link]


def test_a_file_that_a_spreadsheet_saved_keeps_its_own_columns_and_metadata(tmp_path):
    lines = save(path := tmp_path / "a.sssom.tsv", [LINK]).read_text("utf-8").splitlines()
    comments = ["#creator_label: [Town library]\t\t", *(f"{line}\t\t" for line in lines[:-2])]
    edited = [
        *comments,
        f"{lines[-2].upper()}\t see_also",
        f"{lines[-1]}\thttps://example.org/why",
        " \t",
    ]
    path.write_text("\r\n".join(edited), "utf-16", newline="")
    with sssom.editing(path, "Test") as links:
        links.append(EVERY_KIND[3])
    assert sssom.read(path) == [LINK, EVERY_KIND[3]]
    assert "https://example.org/why" in path.read_text("utf-8")
    assert "Town library" in path.read_text("utf-8")


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("format=1", "format=2", "newer"),
        ("time=", "time=soon", r"line \d+: .*soon"),
        ("\tla:equivalent", "\tskos:broader", r"line \d+: skos:broader"),
    ],
)
def test_a_file_that_cannot_be_read_is_not_written_over(tmp_path, old, new, message):
    path = save(tmp_path / "a.sssom.tsv", [LINK])
    path.write_text(text := path.read_text("utf-8").replace(old, new), "utf-8")
    with pytest.raises(InputError, match=message):
        save(path, [])
    assert path.read_text("utf-8") == text
