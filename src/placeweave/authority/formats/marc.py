"""MARC 21 authority records, in ISO 2709 and in MARCXML."""

import re
from collections.abc import Iterator
from pathlib import Path
from xml.etree import ElementTree

import pymarc

from placeweave.authority import identifiers
from placeweave.authority.formats import streams
from placeweave.authority.records import Kind, Record
from placeweave.errors import InputError

_KINDS: dict[str, Kind] = {
    "100": "person",
    "110": "organisation",
    "111": "organisation",
    "151": "place",
}
_DELETED = "dsx"
# A title or a subject subdivision makes the heading that of a work or a topic.
_NOT_A_NAME = "tvxyz"
_NAME_PARTS = "abcdgnq"
_DEGREES = re.compile(r"([NSEW+-]?)(?:(\d{3})(\d\d)(\d\d(?:\.\d+)?)|(\d{1,3}(?:\.\d+)?))")


def read_binary(path: Path) -> Iterator[Record]:
    with streams.open_bytes(path) as stream:
        reader = pymarc.MARCReader(stream, hide_utf8_warnings=True)
        for number, marc in enumerate(reader, 1):
            if marc is None:
                raise InputError(
                    f"{path.name}, record {number} is not MARC 21: {reader.current_exception}. "
                    "Export the file again."
                )
            if found := record(marc):
                yield found


def read_xml(path: Path) -> Iterator[Record]:
    """The records wherever they stand, as in a collection or an OAI-PMH reply."""
    with streams.open_bytes(path) as stream:
        for _, element in ElementTree.iterparse(stream):
            if element.tag.rpartition("}")[2] == "record":
                if found := record(_from_xml(element)):
                    yield found
                element.clear()


def _from_xml(element: ElementTree.Element) -> pymarc.Record:
    marc = pymarc.Record()
    marc.leader = pymarc.Leader(element.findtext("{*}leader", "").ljust(24)[:24])
    for field in element.iterfind("{*}controlfield"):
        marc.add_field(pymarc.Field(field.get("tag", ""), data=field.text or ""))
    for field in element.iterfind("{*}datafield"):
        parts = [pymarc.Subfield(part.get("code", ""), part.text or "") for part in field]
        marc.add_field(pymarc.Field(field.get("tag", ""), subfields=parts))
    return marc


def record(marc: pymarc.Record) -> Record | None:
    """The record, unless it is deleted, bibliographic, or that of a work or a topic."""
    headings = marc.get_fields(*_KINDS)
    if not headings or marc.leader[5] in _DELETED or marc.leader[6] not in "z ":
        return None
    heading = headings[0]
    lccn = "".join(_values(marc, "010", "a")[:1]).replace(" ", "")
    id = _control(marc, "001").strip() or lccn
    if not id or not (name := _name(heading)):
        return None
    # 5XX fields name related identities, not variants. GND gives places and occupations there.
    others = marc.get_fields(*(first + heading.tag[1:] for first in "47"))
    gnd_dates = [f.get("a", "") for f in marc.get_fields("548") if "datl" in f.get_subfields("4")]
    birth, _, death = "".join(gnd_dates[:1]).partition("-")
    return Record(
        id=id,
        name=name,
        variants=tuple(dict.fromkeys(filter(None, map(_name, others)))),
        kind=_KINDS[heading.tag],
        birth=next(iter(_values(marc, "046", "fq")), birth),
        death=next(iter(_values(marc, "046", "gr")), death),
        active="/".join(_values(marc, "046", "st")),
        places=(*_values(marc, "370", "abcef"), *_values(marc, "551", "a")),
        context="; ".join(
            value
            for tag, codes in (
                ("368", "ab"),
                ("372", "a"),
                ("374", "a"),
                ("550", "a"),
                ("678", "ab"),
            )
            for value in _values(marc, tag, codes)
        ),
        identifiers=identifiers.recognised([f"lc:{lccn}", *_other_identifiers(marc)]),
        point=_point(marc),
        undifferentiated=_control(marc, "008")[32:33] == "b",
    )


def _control(marc: pymarc.Record, tag: str) -> str:
    field = marc.get(tag)
    return (field.data or "") if field else ""


def _values(marc: pymarc.Record, tag: str, codes: str) -> list[str]:
    return [value for field in marc.get_fields(tag) for value in field.get_subfields(*codes)]


def _name(field: pymarc.Field) -> str:
    if field.get_subfields(*_NOT_A_NAME):
        return ""
    name = ""
    for code, value in field.subfields:
        if code in _NAME_PARTS:
            # Records without ISBD punctuation leave it to the reader.
            if name and code == "g":
                value = f"({value})"
            comma = code in "cd" and name[-1:].isalnum() and not value.startswith("(")
            name += ("," if comma else "") + " " + value.strip()
    # GND puts control characters around the words that do not count in sorting.
    return re.sub("[\x98\x9c]|<<|>>", "", name).strip(" ,")


def _other_identifiers(marc: pymarc.Record) -> Iterator[str]:
    for field in marc.get_fields("024"):
        yield from field.get_subfields("a", "0", "1")
        yield f"{field.get('2')}:{field.get('a')}"
    for number in _values(marc, "035", "a"):
        yield number.replace("(DE-588)", "gnd:")


def _point(marc: pymarc.Record) -> tuple[float, float] | None:
    """The middle of the first bounding box."""
    for field in marc.get_fields("034"):
        edges = [_DEGREES.fullmatch(field.get(code, "").replace(" ", "")) for code in "defg"]
        if len(found := [_degrees(edge) for edge in edges if edge]) == 4:
            return (found[0] + found[1]) / 2, (found[2] + found[3]) / 2
    return None


def _degrees(edge: re.Match[str]) -> float:
    size = float(edge[5]) if edge[5] else int(edge[2]) + int(edge[3]) / 60 + float(edge[4]) / 3600
    return -size if edge[1] in ("S", "W", "-") else size
