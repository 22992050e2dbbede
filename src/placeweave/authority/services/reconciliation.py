"""Any service that speaks the Reconciliation API 0.2. Its own scores are not used."""

import json
from base64 import b64encode
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any, Self, TypeVar

import httpx

from placeweave.authority import identifiers, properties
from placeweave.authority.columns import role_of
from placeweave.authority.formats.rdf import kind_of
from placeweave.authority.records import AuthorityError, Record
from placeweave.authority.services.manifest import Manifest
from placeweave.authority.services.service import Search, Service
from placeweave.authority.services.transport import RequestError, Transport, web_address
from placeweave.errors import InputError

T = TypeVar("T")

MAX_PROPERTIES = 30
_IDS_IN_A_REQUEST = 100


class Reconciliation(Service):
    batch = 10

    def __init__(self, name: str, transport: Transport) -> None:
        super().__init__(name, transport)
        self._introduced: Manifest | None = None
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
        # Without a manifest, each search will say what is wrong.
        with suppress(AuthorityError):
            return self._manifest().records or self.records
        return self.records

    @property
    def _edition(self) -> str:
        with suppress(AuthorityError):
            return self._manifest().edition
        return ""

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
        full: dict[str, Record] = {}
        for start in range(0, len(distinct), _IDS_IN_A_REQUEST):
            full |= self._completed(distinct[start : start + _IDS_IN_A_REQUEST])
        return [[full[record.id] for record in records if record.id in full] for records in found]

    def _fetch(self, id: str) -> Record | None:
        """The protocol has no look-up by id, but most services find an id that is searched for."""
        (found,) = self._find([Search(id)])
        known = identifiers.recognise(id)
        return next((it for it in found if id == it.id or known in it.identifiers), None)

    def _query(self, search: Search) -> dict[str, Any]:
        query = {"query": search.text, "limit": self.page}
        types = [id for id in self._manifest().types if kind_of([id]) == search.kind]
        return query | ({"type": types[0]} if search.kind and len(types) == 1 else {})

    def _completed(self, records: Sequence[Record]) -> Mapping[str, Record]:
        """By id, the records to keep, with their dates and other facts where those can be had."""
        if not (roles := self._roles()):
            return {record.id: record for record in records}
        asked = {"ids": [record.id for record in records], "properties": [{"id": p} for p in roles]}

        def read(answer: dict[str, Any]) -> dict[str, Record]:
            return {it.id: _extended(it, answer["rows"].get(it.id, {}), roles) for it in records}

        return self._post("extend", asked, read)

    def _roles(self) -> Mapping[str, str]:
        """The role of each property that the service proposes and the matcher can use."""
        if self._proposed is None:
            manifest = self._manifest()
            roles: dict[str, str] = {}
            if address := manifest.proposals:
                types = [id for id in manifest.types if kind_of([id])] or manifest.types[:1] or [""]
                for type in types:
                    asked = self._credentials(address, {"type": type})
                    roles |= self._transport.json(address, _roles_in, if_missing=dict, **asked)
            self._proposed = dict(list(roles.items())[:MAX_PROPERTIES])
        return self._proposed

    def _post(self, field: str, value: object, read: Callable[[Any], T]) -> T:
        address = self._manifest().address
        form = {field: json.dumps(value)}
        return self._transport.json(address, read, form=form, **self._credentials(address, {}))

    def _credentials(self, address: str, params: dict[str, str]) -> dict[str, Any]:
        """The key, where the manifest asks for it, and only for the service's own origin."""
        home, target = httpx.URL(self._transport.address), httpx.URL(address)
        scheme = self._manifest().authentication
        if not scheme or (home.scheme, home.netloc) != (target.scheme, target.netloc):
            return {"params": params}
        key = self._transport.key(home.host)
        if scheme.place == "query":
            return {"params": params | {scheme.name: key}}
        if scheme.place == "header":
            return {"params": params, "headers": {scheme.name: key}}
        basic = f"Basic {b64encode(key.encode()).decode()}"
        return {"params": params, "headers": {"authorization": basic}}

    def _manifest(self) -> Manifest:
        """Today's, or else the last one, under which the cached answers can still be found."""
        if self._introduced is None:
            try:
                self._introduced = self._transport.fetch(self._transport.address, Manifest.read)
                self._cache.put({"manifest": self._introduced.model_dump()})
            except AuthorityError:
                if not (last := self._cache.get("manifest")):
                    raise
                self._introduced = Manifest.model_validate(last)
        return self._introduced


def _record(hit: dict[str, Any], manifest: Manifest) -> Record:
    id = str(hit["id"])
    return Record(
        id=id,
        name=hit["name"].strip(),
        kind=kind_of(it["id"] if isinstance(it, dict) else it for it in hit.get("type") or []),
        context=(hit.get("description") or "").strip(),
        identifiers=identifiers.recognised(
            it.replace("{{id}}", id) for it in manifest.iri_patterns
        ),
    )


def _roles_in(answer: dict[str, Any]) -> dict[str, str]:
    named = {it["id"]: role_of(it["id"]) or role_of(it["name"]) for it in answer["properties"]}
    return {id: role for id, role in named.items() if role and role in properties.PROPERTIES}


def _extended(record: Record, row: Mapping[str, Any], roles: Mapping[str, str]) -> Record:
    texts: dict[str, list[str]] = defaultdict(list)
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
