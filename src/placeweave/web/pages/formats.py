"""The forms in which a resource comes, each known by its suffix."""

from collections.abc import Iterable, Sequence

import pyoxigraph as ox
from fastapi import HTTPException, Request, Response

from placeweave.vocabulary import PREFIXES
from placeweave.web.negotiation import negotiate

HTML = ".html"
GEOJSON = ".geojson"
GEOJSON_TYPE = "application/geo+json"
NAMES = {".ttl": "Turtle", ".jsonld": "JSON-LD", ".nt": "N-Triples", ".rdf": "RDF/XML"}
OF_DOCUMENT = (HTML, *NAMES)
OF_ENTITY = (*OF_DOCUMENT, GEOJSON)

RDF_FORMATS = {
    ".ttl": ox.RdfFormat.TURTLE,
    ".jsonld": ox.RdfFormat.JSON_LD,
    ".nt": ox.RdfFormat.N_TRIPLES,
    ".rdf": ox.RdfFormat.RDF_XML,
}
_BY_TYPE = (
    {"text/html": HTML}
    | {form.media_type: suffix for suffix, form in RDF_FORMATS.items()}
    | {GEOJSON_TYPE: GEOJSON, "application/json": ".jsonld", "text/plain": ".nt"}
)


def split(path: str) -> tuple[str, str]:
    """The path without its format's suffix, and that suffix, which may be empty."""
    suffix = next((end for end in OF_ENTITY if path.endswith(end)), "")
    return path.removesuffix(suffix), suffix


def chosen(request: Request, suffix: str, offered: Sequence[str] = OF_DOCUMENT) -> str:
    """The suffix that the address names or, if it names none, that the client likes best."""
    types = [media_type for media_type, end in _BY_TYPE.items() if end in offered]
    if not suffix and (liked := negotiate(request.headers.get("accept"), types)):
        return _BY_TYPE[liked]
    if suffix in offered:
        return suffix
    raise HTTPException(404 if suffix else 406, f"This comes only as {', '.join(types)}.")


def rdf(triples: Iterable[ox.Triple], suffix: str) -> Response:
    # Turtle is shortest, and easiest to read, with each subject's triples together.
    subjects: dict[object, list[ox.Triple]] = {}
    for triple in triples:
        subjects.setdefault(triple.subject, []).append(triple)
    ordered = [triple for group in subjects.values() for triple in sorted(group, key=str)]
    text = "".join(map(str, ordered))
    used = {prefix: iri for prefix, iri in PREFIXES.items() if f"<{iri}" in text}
    try:
        body = ox.serialize(ordered, format=RDF_FORMATS[suffix], prefixes=used)
    except OSError as error:
        raise HTTPException(406, f"{NAMES[suffix]} cannot hold this: {error}") from error
    return Response(body, media_type=RDF_FORMATS[suffix].media_type)
