"""What a reconciliation service says of itself."""

import json
from typing import Any, Self

import httpx
from pydantic import BaseModel, PositiveInt

from placeweave.authority.services.transport import RequestError


class Authentication(BaseModel):
    place: str = "basic"
    """Where the key goes: `header`, `query`, or `basic` for HTTP's basic authentication."""
    name: str = ""


class Manifest(BaseModel):
    address: str
    """Where the manifest came from. Queries go there, as a redirect can make a POST a GET."""
    edition: str
    records: PositiveInt | None
    """How many it holds, which Placeweave's own service says."""
    types: list[str]
    iri_patterns: list[str]
    """With `{{id}}`, each of which may show that an id is a well-known authority's."""
    proposals: str | None
    """The address that lists the properties of a type."""
    authentication: Authentication | None

    @classmethod
    def read(cls, body: bytes, url: httpx.URL) -> Self:
        given: dict[str, Any] = json.loads(body)
        if not {"0.1", "0.2"} & set(given.get("versions", ["0.1"])) or "name" not in given:
            raise RequestError("is not a service of the Reconciliation API 0.2.")
        proposals = authentication = None
        if service := given.get("extend", {}).get("propose_properties"):
            address = service.get("service_url", str(url)) + service.get("service_path", "")
            proposals = str(httpx.URL(address))
        if key := given.get("authentication"):
            authentication = Authentication(place=key.get("in", "basic"), name=key.get("name", ""))
        return cls(
            address=str(url),
            edition=str(given.get("serviceVersion", "")),
            records=given.get("records") or None,
            types=[type["id"] for type in given.get("defaultTypes", [])],
            iri_patterns=[
                "{{id}}",
                given.get("identifierSpace", "") + "{{id}}",
                given.get("view", {}).get("url", ""),
            ],
            proposals=proposals,
            authentication=authentication,
        )
