"""Guessing from a table's headers which column holds what."""

import re
import tomllib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from importlib.resources import files

from placeweave.authority.identifiers import SCHEMES
from placeweave.authority.records import Kind
from placeweave.errors import InputError, suggestion
from placeweave.sources import Table, header_key
from placeweave.text import fold

_LISTS = tomllib.loads((files(__package__) / "columns.toml").read_text("utf-8"))
_NAMES = {header: kind for kind, headers in _LISTS["name"].items() for header in headers.split()}
_ROLES = {header: role for role, headers in _LISTS["roles"].items() for header in headers.split()}
_SCHEMES = {**{scheme: scheme for scheme in SCHEMES}, **_LISTS["identifiers"]}
_NAME_PARTS = ("given", "middle", "family")
_OF_A_LIFE = ("birth", "death", "life", *_NAME_PARTS)
_ONE_COLUMN = ("id", "kind", "longitude", "latitude", "radius", *_OF_A_LIFE)
_OF_A_WORK = _LISTS["exceptions"]["of_a_work"].split()
_WORKS_ROLES = _LISTS["exceptions"]["roles_of_a_named_work"].split()
_IMPERSONAL = _LISTS["exceptions"]["impersonal"].split()
_KIND_OF_NAME: dict[str, Kind] = {
    "person": "person",
    "organisation": "organisation",
    "place": "place",
}

ROLES = ("name", *_LISTS["roles"], *SCHEMES)
KINDS = {value: kind for kind, values in _LISTS["kinds"].items() for value in values.split()}
EXPECTED = (*_NAMES, *_ROLES)
"""Headers by which to find a sheet's header row."""


@dataclass(frozen=True)
class Columns:
    roles: Mapping[str, str]
    """The role of each column that is used."""
    kind: Kind | None = None
    of_agents: bool = False
    """The names are of persons or of makers, so a row's geometry is not theirs."""

    def having(self, role: str) -> list[str]:
        return [column for column, its_role in self.roles.items() if its_role == role]

    def __str__(self) -> str:
        used = (role for role in ROLES if role not in ("id", "unused") and self.having(role))
        return "; ".join(f'{role}: "' + '", "'.join(self.having(role)) + '"' for role in used)


def guess(
    table: Table,
    *,
    chosen: Mapping[str, str] | None = None,
    context: Sequence[str] = (),
    kind: Kind | None = None,
    repeats: bool = True,
) -> Columns:
    """The columns' roles, apart from those that are `chosen` by column.

    A `context` column that is plainly of dates or places is read as that, and else as free text.
    Without `repeats`, a column whose cells mostly repeat is not guessed to hold the names.
    """
    roles = {table.column(column): _known(role) for column, role in (chosen or {}).items()}
    free = [column for column in table.columns if column not in roles]
    if not {"name", "family"} & {*roles.values()} and (name := _name_column(free)):
        roles[name] = "name"
    of_makers = kind != "place" and _named(roles) == "agent"
    for column in _not_of_the_works(free, roles) if of_makers else free:
        role = role_of(column)
        taken = role in _ONE_COLUMN and role in roles.values()
        if role and not taken and not (role == "context" and context):
            roles.setdefault(column, role)
    for column in map(table.column, context):
        if roles.get(column) in (None, "unused", "id", "kind", *_NAME_PARTS):
            roles[column] = "context"
    if not {"name", "family"} & {*roles.values()}:
        roles[_likeliest_name(table, roles, repeats)] = "name"
    kind = kind or _KIND_OF_NAME.get(_named(roles))
    of_persons = kind == "person" if kind else _tells_of_lives(table, roles)
    return Columns(roles, kind, of_makers or of_persons)


def _named(roles: Mapping[str, str]) -> str:
    """What the header of the names says that they are of."""
    named = (_NAMES.get(_key(column), "") for column, role in roles.items() if role == "name")
    return next(named, "")


def _not_of_the_works(columns: Sequence[str], roles: Mapping[str, str]) -> list[str]:
    """The columns that may tell of a maker. Where the works are named too, fewer do."""
    kept = [column for column in columns if _key(column) not in _OF_A_WORK]
    if any(_NAMES.get(_key(column)) == "any" for column in columns if column not in roles):
        return [c for c in kept if _key(c) not in _IMPERSONAL and role_of(c) not in _WORKS_ROLES]
    return kept


def _tells_of_lives(table: Table, roles: Mapping[str, str]) -> bool:
    return any(
        role in _OF_A_LIFE and _key(column) not in _IMPERSONAL and table.frame[column].count()
        for column, role in roles.items()
    )


def _known(role: str) -> str:
    if role not in ROLES:
        raise InputError(
            f'"{role}" is not a role that a column can have. {suggestion(role, ROLES)}'
        )
    return role


def _key(column: str) -> str:
    return header_key(re.sub(r"\(.*\)|[.:*]", "", fold(column)))


def role_of(column: str) -> str | None:
    """The role that a header shows, if any. Names are not among them."""
    key = _key(column)
    scheme = _SCHEMES.get(key) or _SCHEMES.get(re.sub("(q?id|uri|url|number|nr)$", "", key))
    return _ROLES.get(key) or scheme


def _name_column(columns: Sequence[str]) -> str | None:
    known = [column for column in columns if _key(column) in _NAMES]
    return min(known, key=lambda column: list(_NAMES).index(_key(column)), default=None)


def _likeliest_name(table: Table, roles: Mapping[str, str], repeats: bool) -> str:
    """A column with "name" in its header, the only one of words, or a title that is no "Dr"."""
    free = [column for column in table.columns if column not in roles]
    named = [column for column in free if re.search("name|名", _key(column))]
    worded = [c for c in free if table.frame[c].str.contains(r"^\D+$").sum() * 2 > len(table)]
    worded = [column for column in worded if repeats or _mostly_distinct(table, column)]
    titled = [c for c in table.columns if _key(c) == "title" and _mostly_distinct(table, c)]
    for choices in (named, worded, titled, table.columns):
        if len(choices) == 1:
            return choices[0]
    raise InputError(
        f'{table.name}: it is not clear which column holds the names. Call it "name", or for a '
        f"sheet to link give it with --name. The columns are: {', '.join(table.columns)}."
    )


def _mostly_distinct(table: Table, column: str) -> bool:
    return table.frame[column].drop_nulls().n_unique() * 2 > len(table)
