"""The four scenarios: a page with a form and a map for each, and its twin in JSON."""

from collections.abc import Callable
from dataclasses import asdict, dataclass
from typing import Any

from fastapi import APIRouter, HTTPException, Response
from fastapi.responses import JSONResponse, RedirectResponse
from starlette.datastructures import QueryParams

from placeweave.errors import InputError
from placeweave.vocabulary import PW
from placeweave.web.embedding import prepare
from placeweave.web.pages.catalogue import Catalogue, CurrentCatalogue
from placeweave.workflows import scenarios
from placeweave.workflows.scenarios import Answer, City
from placeweave.workflows.scenarios.destinations import LEVELS
from placeweave.workflows.scenarios.similar import MEASURES

router: APIRouter = APIRouter(include_in_schema=False)

_MOST_SUGGESTIONS = 300
_MOST_VALUES = 200
_SHADES = ("#d9d3ec", "#b3a7d6", "#8a79bd", "#5b4a91", "#33265e")


@dataclass(frozen=True)
class Field:
    name: str
    label: str
    suggests: str | None = None
    """The class whose members are offered."""
    choices: tuple[str, ...] = ()


@dataclass(frozen=True)
class Page:
    title: str
    lede: str
    focus: str
    """What the map's red regions are."""
    fields: tuple[Field, ...]
    ask: Callable[[City, QueryParams, dict[str, int]], Answer]


_DISTRICT = Field("district", "District", PW.HistoricDistrict)

PAGES = {
    "similar": Page(
        "Similar places",
        "Places, people and themes whose history is most like a district's.",
        "The district",
        (_DISTRICT, Field("by", "Compare by", choices=tuple(MEASURES))),
        lambda city, given, top: scenarios.similar_places(
            city, given.get("district", ""), by=given.get("by", "heritage"), **top
        ),
    ),
    "recommend": Page(
        "Destinations",
        "Lively places of a cultural theme, near commerce, where your neighbours seldom go.",
        "Home",
        (
            Field("theme", "Theme", PW.CulturalTag),
            Field("home", "Home (optional)", PW.Zone),
            Field("vitality", "Vitality, at least", choices=tuple(reversed(LEVELS))),
        ),
        lambda city, given, top: scenarios.recommend(
            city,
            given.get("theme", ""),
            home=given.get("home"),
            vitality=given.get("vitality", "high"),
            functions=given.getlist("function"),
            **top,
        ),
    ),
    "sites": Page(
        "New sites",
        "Places like those where a brand has its shops. Name none for all time-honoured brands.",
        "Present shops",
        (Field("shop", "Brand or shop", PW.Brand),),
        lambda city, given, top: scenarios.new_sites(
            city, list(filter(None, given.getlist("shop"))), **top
        ),
    ),
    "visitors": Page(
        "Visitors",
        "Where a district's visitors come from, and who lives there, beside the whole city.",
        "The district",
        (_DISTRICT,),
        lambda city, given, top: scenarios.visitor_profile(city, given.get("district", ""), **top),
    ),
}


@router.get("/explore")
def first_page(catalogue: CurrentCatalogue) -> Response:
    return RedirectResponse(catalogue.site.url(f"/explore/{next(iter(PAGES))}"))


@router.get("/explore/{name}.json")
def scenario_data(catalogue: CurrentCatalogue, name: str, top: int | None = None) -> Response:
    return JSONResponse(asdict(_answer(catalogue, _page(name), top)))


@router.get("/explore/{name}")
def scenario_page(catalogue: CurrentCatalogue, name: str, top: int | None = None) -> Response:
    page, given = _page(name), catalogue.site.request.query_params
    shown: dict[str, Any] = {}
    if page.fields[0].name in given:
        try:
            shown = _shown(catalogue, page, _answer(catalogue, page, top))
        except InputError as error:
            shown = {"problem": str(error), "status": 400}
    return catalogue.page(
        "explore.html",
        pages=PAGES,
        name=name,
        given=given,
        suggestions={
            f.name: _suggestions(catalogue, f.suggests) for f in page.fields if f.suggests
        },
        **shown,
    )


def _page(name: str) -> Page:
    if name not in PAGES:
        raise HTTPException(404, f"The scenarios are: {', '.join(PAGES)}.")
    return PAGES[name]


def _answer(catalogue: Catalogue, page: Page, top: int | None) -> Answer:
    site = catalogue.site
    if len(site.request.query_params.multi_items()) > _MOST_VALUES:
        raise InputError(f"A question can have at most {_MOST_VALUES} values.")
    city = City(site.engine, *site.shared(prepare))
    return page.ask(city, site.request.query_params, {} if top is None else {"top": top})


def _shown(catalogue: Catalogue, page: Page, answer: Answer) -> dict[str, Any]:
    marks: dict[str, dict[str, Any]] = {}
    for section in answer.sections:
        for rank, entry in enumerate(section.entries):
            shade = _SHADES[-1 - rank * len(_SHADES) // len(section.entries)]
            marks[entry.iri] = {"role": "model", "colour": shade, "note": entry.why}
    marks |= {iri: {"role": "focus", "note": page.focus} for iri in answer.focus}
    iris = [answer.run, *(entry.iri for section in answer.sections for entry in section.entries)]
    return {"answer": answer, "links": catalogue.named(iris), "features": catalogue.features(marks)}


def _suggestions(catalogue: Catalogue, kind: str) -> list[str]:
    members = catalogue.entities.nodes[catalogue.entities.members(kind)]
    return sorted(set(members.top_k(_MOST_SUGGESTIONS, by=["links", "node"])["label"].drop_nulls()))
