"""The protocol's requests, read and checked, and its answers."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Annotated, Any, Literal, Self, TypeVar

from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    TypeAdapter,
    ValidationError,
    model_validator,
)

from placeweave.authority import properties
from placeweave.authority.identifiers import SCHEMES
from placeweave.authority.matching import KEPT_CANDIDATES, conclude, gather
from placeweave.authority.records import Authority, AuthorityError, Kind, Query, Record
from placeweave.authority.results import Candidate
from placeweave.errors import InputError, suggestion

T = TypeVar("T")
Json = dict[str, Any]

MAX_QUERIES = 100
MAX_IDS = 1000
MAX_VALUES = 50
MAX_NAME = 1000

TYPES: dict[Kind, str] = {"person": "Person", "organisation": "Organisation", "place": "Place"}

_AsList = BeforeValidator(lambda value: value if isinstance(value, list) else [value])


class _Entity(BaseModel):
    id: str
    name: str | None = None


class _Condition(BaseModel):
    pid: str
    v: Annotated[list[str | int | float | bool | _Entity], _AsList]


class _Question(BaseModel):
    model_config = ConfigDict(extra="forbid")

    query: str | None = Field(default=None, max_length=MAX_NAME)
    type: Annotated[list[Kind], _AsList] = []
    limit: int = Field(default=KEPT_CANDIDATES, ge=0)
    properties: list[_Condition] = []
    type_strict: Literal["any", "should", "all"] = "any"

    @model_validator(mode="after")
    def _asks_something(self) -> Self:
        if self.query is None and not self.properties:
            raise ValueError("give a query or properties")
        if sum(len(condition.v) for condition in self.properties) > MAX_VALUES:
            raise ValueError(f"give at most {MAX_VALUES} values of properties")
        return self


class _Property(BaseModel):
    id: str


class _Extension(BaseModel):
    ids: list[str] = Field(max_length=MAX_IDS)
    properties: list[_Property] = Field(max_length=MAX_VALUES)


_BATCH = TypeAdapter(dict[str, _Question])
_EXTENSION = TypeAdapter(_Extension)


def reconcile(text: str, authority: Authority) -> Json:
    """The answer to a batch of queries."""
    questions = _read(_BATCH, "queries", text)
    if len(questions) > MAX_QUERIES:
        raise InputError(f"queries: a batch has at most {MAX_QUERIES}. Send them in parts.")
    queries = [_query(key, question) for key, question in questions.items()]
    answers = {}
    for (key, question), query, cases in zip(
        questions.items(), queries, gather(queries, authority), strict=True
    ):
        if isinstance(cases, AuthorityError):
            raise cases
        kinds = (None, *(question.type or TYPES))
        match = conclude(query, [case for case in cases if case[0].kind in kinds], keep_all=True)
        accepted = match.best if match.status == "accepted" else None
        results = [_scored(each, each is accepted) for each in match.candidates]
        if not accepted and (record := authority.get(query.name)):
            results = [entity(record) | {"score": 100, "match": False, "type": types(record)}]
        answers[key] = {"result": results[: question.limit]}
    return answers


def extend(text: str, authority: Authority) -> Json:
    """The answer to a request for properties. An unknown id has no values."""
    asked = _read(_EXTENSION, "extend", text)
    roles = [_known(property.id) for property in asked.properties]
    rows = {}
    for id in asked.ids:
        values = properties.values(record) if (record := authority.get(id)) else {}
        rows[id] = {role: [{"str": text} for text in values.get(role, ())] for role in roles}
    return {"meta": named({role: properties.PROPERTIES[role] for role in roles}), "rows": rows}


def entity(record: Record) -> Json:
    life = f"{record.birth}–{record.death}".strip() if record.birth or record.death else ""
    said = (life, *record.periods, *record.places, record.context)
    return {"id": record.id, "name": record.name, "description": "; ".join(filter(None, said))}


def types(record: Record) -> list[Json]:
    return named({record.kind: TYPES[record.kind]} if record.kind else {})


def named(names: Mapping[Any, str], containing: str = "") -> list[Json]:
    """Types or properties as the protocol lists them, by a part of their id or name."""
    part = containing.casefold()
    return [{"id": id, "name": it} for id, it in names.items() if part in f"{id} {it}".casefold()]


def _read(model: TypeAdapter[T], field: str, text: str) -> T:
    try:
        return model.validate_json(text)
    except ValidationError as error:
        fault = error.errors()[0]
        where = ", ".join(map(str, (field, *fault["loc"])))
        raise InputError(f"{where}: {fault['msg'].removeprefix('Value error, ')}.") from None


def _known(role: str) -> str:
    if role not in properties.PROPERTIES:
        raise InputError(f'"{role}" is not a property. {suggestion(role, properties.PROPERTIES)}')
    return role


def _query(key: str, question: _Question) -> Query:
    texts: dict[str, list[str]] = defaultdict(list)
    try:
        for condition in question.properties:
            role = _known(condition.pid)
            texts["variants" if role == "name" else role] += _texts(condition.v, role)
        fields = properties.fields(texts)
    except InputError as error:
        raise InputError(f"queries, {key}: {error}") from None
    kind = question.type[0] if len(question.type) == 1 else None
    return Query(name=(question.query or "").strip(), kind=kind, **fields)


def _texts(values: Sequence[object], role: str) -> list[str]:
    """A cell that is itself reconciled comes as an entity: its name, or for an id, its id."""
    by_id = role in SCHEMES
    return [
        (it.id if by_id else it.name or it.id) if isinstance(it, _Entity) else str(it)
        for it in values
    ]


def _scored(candidate: Candidate, accepted: bool) -> Json:
    weights: dict[str, float] = defaultdict(float)
    for evidence in candidate.evidence:
        weights[evidence.field] += evidence.weight
    return entity(candidate.record) | {
        "score": round(100 * candidate.probability, 2),
        "match": accepted,
        "type": types(candidate.record),
        "features": [{"id": field, "value": round(it, 2)} for field, it in weights.items()],
    }
