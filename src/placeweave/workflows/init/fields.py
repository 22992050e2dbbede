"""Choosing a column for each field of a kind, by its header and then by its values."""

from typing import Any

from placeweave import dates
from placeweave.project.kinds import KINDS, Field
from placeweave.sources import ROW
from placeweave.vocabulary import PW
from placeweave.workflows.init import words
from placeweave.workflows.init.identity import choose_id, choose_names, whole_name
from placeweave.workflows.init.proposal import IRI, NUMBER, Proposal

_ITEM = r"^Q\d+$"
_NOBODY = (
    r"(?i)^(unknown|not determined|not known|none|anonymous|n/?a|\?+|不详|不詳|未知|佚名|无|無"
    "|inconnu|unbekannt|onbekend|desconocido|desconhecido|ignoto|nieznany|okänd|tuntematon)$"
)
_SEPARATORS = ";；|、\n"
_CHAIN = 5


def choose_fields(proposal: Proposal) -> None:
    fields = KINDS[proposal.kind or ""].fields
    # The narrower fields go first, so that "Architect name" is not taken for the name.
    for name, field in sorted(fields.items(), key=lambda f: f[0] in ("date", "category", "tag")):
        if field.form != "id" and name != "name":
            _choose(proposal, name, field)
    _drop_reversed(proposal, "date", "end")
    _drop_reversed(proposal, "born", "died")
    if "name" in fields:
        choose_names(proposal)
        choose_id(proposal)
    if proposal.kind == "poi" and "brand" not in proposal.columns and "name" in proposal.columns:
        proposal.set("chains", _CHAIN, "A name that this many share becomes a brand")


def _choose(proposal: Proposal, name: str, field: Field) -> None:
    chosen = []
    for column in proposal.candidates(name) if words.is_role(name) else []:
        if column not in proposal.used and (setting := _suits(proposal, column, field)):
            proposal.used.add(column)
            chosen.append(setting)
            if not field.many or name in ("address", "description", "tag"):
                break
    if chosen:
        proposal.columns[name] = chosen[0] if len(chosen) == 1 else chosen


def _suits(proposal: Proposal, column: str, field: Field) -> Any:
    """The column's setting if its values suit the field, else None."""
    match field.form:
        case "date":
            return _date(proposal, column)
        case "iri":
            return _iri(proposal, column)
        case "number":
            return column if proposal.is_numeric(column, at_least=0) else None
        case "category":
            return column if proposal.share(column, IRI) == 0 else None
    if proposal.share(column, f"{NUMBER}|{IRI}|^(?i:[yn]|yes|no|true|false)$") > 1 / 2:
        return None
    if field.form != "reference":
        return column
    if field.target == PW.Agent:
        # In OpenStreetMap, architect:en is the same person as architect.
        if words.says(column, "forename") or column.partition(":")[0] in proposal.used:
            return None
        column = whole_name(proposal, column)
    elif proposal.share(column, ", ") > 1 / 4:
        proposal.doubts.append(f'If commas separate the values in "{column}", add split = ",".')
    return _references(proposal, column)


def _date(proposal: Proposal, column: str) -> str | None:
    values = proposal.values(column).unique(maintain_order=True)
    read = dates.parse_column(values)
    if len(read.problems) > len(values) / 2:
        read = dates.parse_column(values, order="day-first")
        if len(read.problems) > len(values) / 2:
            return None
    if "0" in values:
        proposal.add("replace", {"column": column, "values": {"0": ""}})
        proposal.reload()
    if problems := dates.parse_column(values.filter(values != "0")).problems:
        proposal.settings["unreadable-dates"] = "keep-wording"
        proposal.doubts.append(
            f'Cells of "{column}" that are not one date ({len(problems):,}) keep their wording, '
            f"but get no year. {next(iter(problems.values()))}"
        )
    proposal.doubts += [f'"{column}": {notice}' for notice in read.notices]
    return column


def _iri(proposal: Proposal, column: str) -> str | None:
    if proposal.share(column, _ITEM) == 1:
        proposal.used.add(column)
        return proposal.derive(f"{column} IRI", f"http://www.wikidata.org/entity/{{{column}}}")
    return column if proposal.share(column, IRI) == 1 else None


def _references(proposal: Proposal, column: str) -> Any:
    values = proposal.values(column)
    if len(nobodies := values.filter(values.str.contains(_NOBODY)).unique().sort()):
        proposal.add("replace", {"column": column, "values": dict.fromkeys(nobodies, "")})
    marks = "".join(mark for mark in _SEPARATORS if values.str.contains(mark, literal=True).any())
    if marks:
        _blank_nobodies_among(proposal, column, marks)
    if "\n" in marks:
        proposal.doubts.append(
            f'Each line in a cell of "{column}" is taken for a value of its own.'
        )
    if marks and column not in proposal.table.lists:
        return {"column": column, "split": marks if marks == ";" else f"[{marks}]"}
    return column


def _blank_nobodies_among(proposal: Proposal, column: str, marks: str) -> None:
    """As in "Unknown; Jo Roe"."""
    lists = proposal.values(column).str.extract_all(f"[^{marks}]+")
    items = lists.filter(lists.list.len() > 1).explode().str.strip_chars()
    for nobody in items.filter(items.str.contains(_NOBODY)).unique().sort().str.escape_regex():
        pattern = rf"(^|[{marks}])\s*{nobody}\s*([{marks}]|$)"
        proposal.add("replace", {"column": column, "pattern": pattern, "by": marks[0]})


def _drop_reversed(proposal: Proposal, first: str, last: str) -> None:
    """A build refuses a record that ends before it begins, so such a column waits for a fix."""
    if not (first in proposal.columns and last in proposal.columns):
        return
    cells = proposal.table.frame.select(ROW, a=proposal.columns[first], b=proposal.columns[last])
    starts, ends = (dates.parse_column(cells[column]).dates for column in "ab")
    for row, start, end in cells.iter_rows():
        earliest = starts[start].earliest if start in starts else None
        latest = ends[end].latest if end in ends else None
        if earliest is not None and latest is not None and latest < earliest:
            column = proposal.columns.pop(last)
            proposal.doubts.append(
                f'{proposal.table.where(row, column)}: "{end}" is before "{start}". '
                f'Correct that, then add {last} = "{column}".'
            )
            return
