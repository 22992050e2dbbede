"""Predictions and similarity over HTTP."""

from typing import Annotated

from fastapi import APIRouter, Depends

from placeweave.store.releases import Release
from placeweave.web.site import CurrentSite
from placeweave.workflows.embed.embeddings import Embeddings, Neighbour, Prediction, Similarity
from placeweave.workflows.embed.names import ReleaseNames

router: APIRouter = APIRouter(prefix="/api/embed", tags=["models"])


def prepare(release: Release) -> tuple[ReleaseNames, Embeddings]:
    """Load the release's models, so that no request has to wait for them."""
    names = ReleaseNames(release)
    embeddings = Embeddings.of(names)
    for model in embeddings.models.values():
        _ = model.numbers, model.kinds, model.trained.vectors.lengths, names.ontology
    if embeddings.models:
        graph = embeddings.model().trained.graph
        for question in range(len(graph.pool_of)):
            graph.known(question)
    return names, embeddings


async def _embeddings(site: CurrentSite) -> Embeddings:
    return site.shared(prepare)[1]


Models = Annotated[Embeddings, Depends(_embeddings)]


@router.get("/predict", summary="The likeliest tails for a head, or heads for a tail.")
def predict(
    models: Models,
    relation: str,
    head: str | None = None,
    tail: str | None = None,
    layer: str | None = None,
    top: int = 10,
    new: bool = False,
) -> dict[str, list[Prediction]]:
    found = models.predict(relation=relation, head=head, tail=tail, layer=layer, top=top, new=new)
    return {"predictions": found}


@router.get("/similar", summary="An entity's nearest neighbours, or its cosine with another.")
def similar(
    models: Models,
    entity: str,
    other: str | None = None,
    layer: str | None = None,
    top: int = 10,
    any_kind: bool = False,
) -> dict[str, list[Neighbour] | list[Similarity]]:
    if other is None:
        return {"neighbours": models.nearest(entity, layer=layer, top=top, any_kind=any_kind)}
    return {"similarities": models.similarity(entity, other, layer=layer)}
