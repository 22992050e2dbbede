"""Any service that speaks the Reconciliation API 0.2. Its own scores are not used."""

import json
import re
from base64 import b64encode
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any, Self, TypeVar
from urllib.parse import quote

import httpx

from placeweave.authority import identifiers, properties
from placeweave.authority.columns import role_of
from placeweave.authority.formats.rdf import kind_of
from placeweave.authority.records import AuthorityError, Record
from placeweave.authority.services.service import Search, Service
from placeweave.authority.services.transport import RequestError, Transport, web_address
from placeweave.errors import InputError

T = TypeVar("T")

MAX_PROPERTIES = 30
_IDS_IN_A_REQUEST = 100
_ABSOLUTE = re.compile(r"(?i)(https?|urn):[^\s<>\"{}|\\^`]+")


class Reconciliation(Service):
    batch = 10

    def __init__(self, name: str, transport: Transport) -> None:
        super().__init__(name, transport)
        self._introduced: dict[str, Any] | None = None
        self._proposed: dict[str, str] | None = None

    @classmethod
    def at(cls, address: str) -> Self:
        url = web_address(address)
        if url.userinfo or url.query:
            raise InputError(
                f"Give the address of {url.host} with no password and nothing after a '?', since "
                "it is recorded with the links. A key goes in the environment."
            )
        return cls(address, Transport.named(address, address, pause=cls.pause))

    @property
    def size(self) -> int:
        """Placeweave's own service says how many records it has."""
        stated = self._stated("records")
        return stated if isinstance(stated, int) and stated > 0 else self.records

    @property
    def _edition(self) -> str:
        return str(self._stated("serviceVersion"))

    def iri(self, record: Record) -> str | None:
        if self.schemes:
            return super().iri(record)
        return _iri(record.id, self._manifest())

    def _key(self, id: str) -> str | None:
        return super()._key(id) if self.schemes else id

    def _find(self, searches: Sequence[Search]) -> list[list[Record]]:
        manifest = self._manifest()
        queries = {f"q{number}": self._query(search) for number, search in enumerate(searches)}

        def read(answer: dict[str, Any]) -> list[list[Record]]:
            if any(answer[key].get("error") for key in queries):
                raise RequestError("could not run the search.", status=400)
            return [[_record(hit, manifest) for hit in answer[key]["result"]] for key in queries]

        found = self._post("queries", queries, read)
        distinct = list({record.id: record for records in found for record in records}.values())
        full = {
            record.id: record
            for start in range(0, len(distinct), _IDS_IN_A_REQUEST)
            for record in self._completed(distinct[start : start + _IDS_IN_A_REQUEST])
        }
        return [[full[record.id] for record in records if record.id in full] for records in found]

    def _fetch(self, id: str) -> Record | None:
        """The protocol has no look-up by id, but most services find an id that is searched for."""
        (found,) = self._find([Search(id)])
        return next((record for record in found if id in (record.id, self.iri(record))), None)

    def _query(self, search: Search) -> dict[str, Any]:
        query = {"query": search.text, "limit": self.page}
        types = [id for id in self._manifest()["types"] if kind_of([id]) == search.kind]
        return query | ({"type": types[0]} if search.kind and len(types) == 1 else {})

    def _completed(self, records: Sequence[Record]) -> list[Record]:
        """The records with their dates and other facts, if the service offers data extension."""
        if not (roles := self._roles()):
            return list(records)
        asked = {"ids": [record.id for record in records], "properties": [{"id": p} for p in roles]}
        return self._post(
            "extend",
            asked,
            lambda answer: [_extended(it, answer["rows"].get(it.id, {}), roles) for it in records],
        )

    def _roles(self) -> Mapping[str, str]:
        """The role of each property that the service proposes and the matcher can use."""
        if self._proposed is None:
            manifest, roles = self._manifest(), {}
            if service := manifest.get("extend", {}).get("propose_properties"):
                address = service.get("service_url", manifest["address"])
                address += service.get("service_path", "")
                types = manifest["types"]
                for type in [id for id in types if kind_of([id])] or types[:1] or [""]:
                    request = self._credentials(address, {"type": type})
                    roles |= self._transport.json(address, _proposed_roles, **request)
            self._proposed = dict(list(roles.items())[:MAX_PROPERTIES])
        return self._proposed

    def _post(self, field: str, value: object, read: Callable[[Any], T]) -> T:
        address = self._manifest()["address"]
        form = {field: json.dumps(value)}
        return self._transport.json(address, read, form=form, **self._credentials(address, {}))

    def _credentials(self, address: str, params: dict[str, str]) -> dict[str, Any]:
        """The key, where the manifest asks for it, and only for the service's own origin."""
        home, target = httpx.URL(self._transport.address), httpx.URL(address)
        scheme = self._manifest().get("authentication", {})
        if not scheme or (home.scheme, home.netloc) != (target.scheme, target.netloc):
            return {"params": params}
        key = self._transport.key(home.host)
        if scheme.get("in") == "query":
            return {"params": params | {scheme["name"]: key}}
        if scheme.get("in") == "header":
            return {"params": params, "headers": {scheme["name"]: key}}
        basic = f"Basic {b64encode(key.encode()).decode()}"
        return {"params": params, "headers": {"authorization": basic}}

    def _stated(self, key: str) -> object:
        """From the manifest. If there is none, each search will say why."""
        with suppress(AuthorityError):
            return self._manifest().get(key)
        return None

    def _manifest(self) -> dict[str, Any]:
        """Today's, or else the last one, under which the cached answers can still be found."""
        if self._introduced is None:
            try:
                self._introduced = self._transport.fetch(self._transport.address, _read_manifest)
                self._cache.put({"manifest": self._introduced})
            except AuthorityError:
                if not (last := self._cache.get("manifest")):
                    raise
                self._introduced = last
        return self._introduced


def _read_manifest(body: bytes, url: httpx.URL) -> dict[str, Any]:
    manifest = json.loads(body)
    if not {"0.1", "0.2"} & set(manifest.get("versions", ["0.1"])) or "name" not in manifest:
        raise RequestError("is not a service of the Reconciliation API 0.2.")
    types = [type["id"] for type in manifest.get("defaultTypes", [])]
    # A redirect would turn a POST into a GET, so queries go to where the manifest came from.
    return {**manifest, "types": types, "address": str(url)}


def _iri(id: str, manifest: Mapping[str, Any]) -> str | None:
    """The id if it is an IRI, a known authority's IRI, or else the address of the record's page."""
    page = manifest.get("view", {}).get("url", "").replace("{{id}}", quote(id))
    spaced = f"{manifest.get('identifierSpace')}{id}"
    if _ABSOLUTE.fullmatch(id):
        return id
    if known := identifiers.recognised([spaced, page]):
        return identifiers.iri(known[0])
    # Many an identifierSpace is no prefix, and an address with a query is seldom meant to last.
    return page if _ABSOLUTE.fullmatch(page) and "?" not in page else None


def _record(hit: dict[str, Any], manifest: Mapping[str, Any]) -> Record:
    id = str(hit["id"])
    return Record(
        id=id,
        name=hit["name"].strip(),
        kind=kind_of([it["id"] if isinstance(it, dict) else it for it in hit.get("type") or []]),
        context=(hit.get("description") or "").strip(),
        identifiers=identifiers.recognised([_iri(id, manifest) or ""]),
    )


def _proposed_roles(answer: dict[str, Any]) -> dict[str, str]:
    named = {it["id"]: role_of(it["id"]) or role_of(it["name"]) for it in answer["properties"]}
    return {id: role for id, role in named.items() if role and role in properties.PROPERTIES}


def _extended(record: Record, row: Mapping[str, Any], roles: Mapping[str, str]) -> Record:
    texts = defaultdict(list)
    for id, role in roles.items():
        for text in filter(None, (_text(cell, role) for cell in row.get(id, []))):
            # Another's faulty identifier is dropped, where a user's own would be refused.
            known = role in identifiers.SCHEMES
            texts["id" if known else role] += [text, f"{role}:{text}"] if known else [text]
    texts["id"][:0] = record.identifiers
    texts["context"] = texts["context"] or [record.context]
    try:
        fields = properties.fields(texts)
    except InputError:
        fields = properties.fields(texts | {"longitude": []})
    return replace(record, **fields)


def _text(cell: Mapping[str, Any], role: str) -> str:
    if "date" in cell:
        # The protocol has no dates less exact than a second, so the year alone can be trusted.
        return str(cell["date"]).partition("T")[0].rsplit("-", 2)[0]
    keys = ("id", "str") if role == "id" else ("name", "str", "int", "float")
    return next((str(cell[key]) for key in keys if key in cell), "")
