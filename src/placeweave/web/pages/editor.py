"""The query editor, with the stored queries as examples and the ontology for completion."""

from fastapi import APIRouter, HTTPException, Response

from placeweave.store.binding import bind
from placeweave.store.engine import IRI
from placeweave.vocabulary import PREFIXES
from placeweave.web.pages import description
from placeweave.web.pages.catalogue import CurrentCatalogue, query_text

router: APIRouter = APIRouter(include_in_schema=False)

_MOST_TERMS = 2000


@router.get("/query")
def editor(catalogue: CurrentCatalogue, example: str = "", about: str = "") -> Response:
    site, ontology, manifest = catalogue.site, catalogue.ontology, catalogue.site.release.manifest
    examples = {name: query.example(site.base) for name, query in site.queries.items()}
    opened = None
    if example in examples:
        opened = {"name": example, "query": examples[example]}
    elif description.exists(catalogue, about):
        text = bind(query_text("about"), {"entity": IRI(about)})
        opened = {"name": catalogue.name(about).label, "query": text}
    elif example or about:
        raise HTTPException(404, f"This release has no such query or entity: {example or about}")
    classes = dict.fromkeys([*(term.iri for term in ontology.classes), *manifest.classes])
    properties = dict.fromkeys([*(term.iri for term in ontology.properties), *manifest.properties])
    settings = {
        "endpoint": site.url("/sparql"),
        "resource": site.url("/resource"),
        "base": site.base,
        "prefixes": PREFIXES,
        "classes": list(classes)[:_MOST_TERMS],
        "properties": list(properties)[:_MOST_TERMS],
        "first": query_text("first"),
        "examples": examples,
        "opened": opened,
    }
    return catalogue.page("editor.html", settings=settings, example=example)
