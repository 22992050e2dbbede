"""Identifiers of the well-known authorities, spelled one way: `viaf:102333412`."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from placeweave.errors import InputError


@dataclass(frozen=True)
class Scheme:
    title: str
    pattern: str
    example: str
    iri: str
    """What goes before a value to make its IRI."""
    address: str
    """A pattern for every such beginning that is in use, less the protocol."""


SCHEMES = {
    "viaf": Scheme(
        "VIAF", r"[1-9]\d{0,21}", "102333412", "http://viaf.org/viaf/", r"viaf\.org/(?:\w\w/)?viaf/"
    ),
    "wikidata": Scheme(
        "Wikidata",
        r"Q[1-9]\d*",
        "Q130531",
        "http://www.wikidata.org/entity/",
        r"wikidata\.org/(?:entity|wiki)/",
    ),
    "gnd": Scheme(
        "GND",
        r"\d{8,9}[\dX]|\d{1,8}-[\dX]",
        "118540238",
        "https://d-nb.info/gnd/",
        r"(?:d-nb\.info|lobid\.org)/gnd/",
    ),
    "lc": Scheme(
        "Library of Congress",
        r"(?:n[bors]?|sh)\d{8,10}",
        "n79043402",
        "http://id.loc.gov/authorities/names/",
        r"(?:id\.loc\.gov/(?:authorities/names|rwo/agents)|lccn\.loc\.gov)/",
    ),
    "ulan": Scheme(
        "ULAN",
        r"500\d{6}",
        "500026846",
        "http://vocab.getty.edu/ulan/",
        r"vocab\.getty\.edu/(?:page/)?ulan/",
    ),
    "tgn": Scheme(
        "TGN",
        r"\d{7}",
        "1028772",
        "http://vocab.getty.edu/tgn/",
        r"vocab\.getty\.edu/(?:page/)?tgn/",
    ),
    "isni": Scheme(
        "ISNI", r"\d{15}[\dX]", "16 digits", "https://isni.org/isni/", r"isni\.org/(?:isni/)?"
    ),
    "orcid": Scheme(
        "ORCID",
        r"(?:\d{4}-){3}\d{3}[\dX]",
        "four groups of four",
        "https://orcid.org/",
        r"orcid\.org/",
    ),
    "geonames": Scheme(
        "GeoNames", r"[1-9]\d*", "2643743", "https://sws.geonames.org/", r"(?:sws\.)?geonames\.org/"
    ),
    "cbdb": Scheme(
        "CBDB",
        r"\d{1,7}",
        "up to 7 digits",
        "https://cbdb.fas.harvard.edu/cbdbapi/person.php?id=",
        r"cbdb\.fas\.harvard\.edu/cbdbapi/person(?:\.php)?\?id=",
    ),
    "shl": Scheme(
        "Shanghai Library",
        r"[a-z0-9]{16}",
        "izik600kzhyxxt1l",
        "http://data.library.sh.cn/entity/person/",
        r"data\.library\.sh\.cn/entity/person/",
    ),
}

BEGINNING = f"(?i)^(?:https?|{'|'.join(SCHEMES)}):"
"""A pattern for how any text that `recognise` knows begins."""

_QUALIFIED = re.compile(
    "|".join(
        rf"(?:https?://(?:www\.)?{scheme.address}|{name}:)(?P<{name}>{scheme.pattern})"
        for name, scheme in SCHEMES.items()
    ).join(("(?:", r")(?:[/#].*|\.(?:html|json|rdf))?")),
    re.IGNORECASE,
)


def recognise(text: str) -> str | None:
    """The identifier that an IRI or a prefixed value stands for, if its scheme is known."""
    found = _QUALIFIED.fullmatch(text.replace(" ", ""))
    if not found or not (scheme := found.lastgroup):
        return None
    value = found[scheme].lower() if scheme in ("lc", "shl") else found[scheme].upper()
    return f"{scheme}:{value.lstrip('0') if scheme == 'cbdb' else value}"


def recognised(texts: Iterable[str]) -> tuple[str, ...]:
    """The known identifiers among the texts, each once."""
    return tuple(dict.fromkeys(filter(None, map(recognise, texts))))


def identifier(scheme: str, text: str) -> str:
    """A bare value or an IRI as an identifier of this scheme. Anything else is refused."""
    found = recognise(text) or recognise(f"{scheme}:{text}")
    if not found or not found.startswith(f"{scheme}:"):
        known = SCHEMES[scheme]
        raise InputError(
            f'"{text}" is not an id of {known.title}. Write one such as {known.example}, '
            "or leave it empty."
        )
    return found


def iri(identifier: str) -> str:
    """The IRI of an identifier made here."""
    scheme, _, value = identifier.partition(":")
    return SCHEMES[scheme].iri + value
