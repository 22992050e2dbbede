"""The home page: what the release holds, how to get it, and how to cite it."""

from fastapi import APIRouter, Request, Response
from fastapi.responses import RedirectResponse

from placeweave.store.releases import Release
from placeweave.vocabulary import PW
from placeweave.web import harvest
from placeweave.web.pages import atlas, formats
from placeweave.web.pages.catalogue import CurrentCatalogue
from placeweave.web.pages.classes import shelves

router: APIRouter = APIRouter(include_in_schema=False)

_FIGURES = 5
_LISTED = 8
_TEX = str.maketrans(
    {sign: f"\\{sign}" for sign in "#$%&_"}
    | {"{": r"\textbraceleft{}", "}": r"\textbraceright{}", "\\": r"\textbackslash{}"}
    | {"~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
)


@router.get("/")
def home(catalogue: CurrentCatalogue, request: Request) -> Response:
    site = catalogue.site
    if formats.chosen(request, "") != formats.HTML:
        return RedirectResponse(site.url("/.well-known/void"), 303)
    prominent = [shelf.holdings for shelf in shelves(catalogue) if shelf.prominent]
    # The first shelf leads, and leaves room for the largest class of each other shelf.
    others = [holdings[0] for holdings in prominent[1:]]
    figures = [*next(iter(prominent), [])[: _FIGURES - len(others)], *others]
    entities = catalogue.entities
    sources = entities.members(PW.Source)
    people = entities.nodes[entities.members(PW.Person)].top_k(_LISTED, by=["links", "node"])
    return catalogue.page(
        "home.html",
        figures=figures,
        overview=atlas.overview(catalogue),
        people=catalogue.numbered(people.sort("links", "node", descending=True)["node"]),
        queries=list(site.queries.values())[:_LISTED],
        sources=catalogue.numbered(sources.head(_LISTED)),
        more_sources=site.url("/browse", **{"class": PW.Source})
        if len(sources) > _LISTED
        else None,
        runs=[(catalogue.name(iri), run) for iri, run in catalogue.runs.items()],
        citation=citation(site.release, site.absolute("/")),
        bibtex=bibtex(site.release, site.absolute("/")),
        downloads=harvest.downloads(site),
        markup=harvest.markup(site),
    )


def citation(release: Release, url: str) -> str:
    manifest = release.manifest
    work = f"{manifest.title} (release {release.id}) [Data set]"
    year = f"({manifest.created.year})"
    if manifest.creators:
        return f"{'; '.join(manifest.creators)} {year}. {work}. {url}"
    return f"{work}. {year}. {url}"


def bibtex(release: Release, url: str) -> str:
    manifest = release.manifest
    fields = {
        # Braces keep an institution's name from being split into forenames and a surname.
        "author": " and ".join(f"{{{name.translate(_TEX)}}}" for name in manifest.creators),
        "title": f"{{{manifest.title.translate(_TEX)}}}",
        "year": manifest.created.year,
        "note": f"Data set, release {release.id}",
        "url": url,
    }
    lines = [f"  {name} = {{{value}}}" for name, value in fields.items() if value]
    return ",\n".join([f"@misc{{release-{release.id}", *lines]) + "\n}"
