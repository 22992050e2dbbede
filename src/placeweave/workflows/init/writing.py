"""Proposals as the commented TOML of a project file."""

import json
import re
import textwrap
from collections.abc import Iterator, Mapping
from typing import Any

from placeweave.text import printable

_WIDTH = 100
_SHOWN_COLUMNS = 40
_ORDER = ("file", "sheet", "layer", "records", "kind", "x", "y", "wkt", "crs")


def section(
    header: str,
    settings: Mapping[str, Any],
    *,
    comments: Mapping[str, str] | None = None,
    remarks: list[str] | None = None,
    unused: list[str] | None = None,
    obstacle: str | None = None,
) -> str:
    """A TOML table. With an obstacle, it is commented out below the reason."""
    lines = list(_table(header, settings, comments or {}))
    if obstacle:
        lines = [*comment(f"Not built yet. {obstacle}"), *(f"# {n}".rstrip() for n in lines)]
    opening = [line for remark in remarks or [] for line in comment(f"Check: {remark}")]
    if unused:
        more = ", ..." if len(unused) > _SHOWN_COLUMNS else ""
        lines += comment(f"Not used: {', '.join(unused[:_SHOWN_COLUMNS])}{more}")
    return "\n".join([*opening, *lines]) + "\n"


def comment(text: str) -> list[str]:
    return textwrap.wrap(printable(text), _WIDTH, initial_indent="# ", subsequent_indent="# ")


def key(name: str) -> str:
    return name if re.fullmatch(r"[A-Za-z0-9_-]+", name) else value(name)


def value(item: Any) -> str:
    if isinstance(item, dict):
        pairs = ", ".join(f"{key(name)} = {value(inner)}" for name, inner in item.items())
        return f"{{ {pairs} }}"
    if isinstance(item, list):
        return f"[{', '.join(map(value, item))}]"
    if isinstance(item, str) and "\\" in item and "'" not in item and item.isprintable():
        return f"'{item}'"
    return json.dumps(item, ensure_ascii=False).replace("\x7f", "\\u007f")


def _table(header: str, settings: Mapping[str, Any], comments: Mapping[str, str]) -> Iterator[str]:
    yield f"[{header}]"
    inner = {name: settings[name] for name in ("derive", "columns", "measures") if name in settings}
    for name in sorted(settings, key=lambda n: _ORDER.index(n) if n in _ORDER else len(_ORDER)):
        if name in inner:
            continue
        line = f"{key(name)} = {value(settings[name])}"
        reason = f"  # {printable(comments[name])}" if name in comments else ""
        if len(line) > _WIDTH and isinstance(settings[name], list):
            yield f"{key(name)} = [{reason}"
            yield from [*(f"  {value(item)}," for item in settings[name]), "]"]
        else:
            yield line + reason
    for name, table in inner.items():
        if table:
            yield ""
            yield from _table(f"{header}.{name}", table, {})
