"""Choosing a column for each field of a kind, by its header and then by its values."""

import re
from typing import Any

from placeweave import dates
from placeweave.project.kinds import KINDS, Field
from placeweave.sources import ROW
from placeweave.text import HAN, fold
from placeweave.vocabulary import PW
from placeweave.workflows.init import words
from placeweave.workflows.init.positions import MOSTLY
from placeweave.workflows.init.proposal import Proposal

NUMBER = r"^\p{Sc}?[-+]?[\d.,' ]*\d([eE][-+]?\d+)?$"

_IRI = r'^https?://[^\s<>"{}|\\^`]+$'
_ITEM = r"^Q\d+$"
_KANA = r"[\p{Hiragana}\p{Katakana}]"
_LANGUAGES = {"英文": "en", "中文": "zh", "english": "en", "chinese": "zh"}
_LANGUAGE_SUFFIX = re.compile(r"(?i)(?:name|title|label)[:_ @-]([a-z]{2}(?:-[a-z]{4})?)")
_NOBODY = (
    r"(?i)^(unknown|not determined|not known|none|anonymous|n/?a|\?+|不详|不詳|未知|佚名|无|無)$"
)
_SEPARATORS = ";；|、"
_CHAIN = 5


def choose_fields(proposal: Proposal) -> None:
    fields = KINDS[proposal.kind or ""].fields
    # The narrower fields go first, so that "Architect name" is not taken for the name.
    for name, field in sorted(fields.items(), key=lambda f: f[0] in ("date", "category", "tag")):
        if field.form != "id" and name != "name":
            _choose(proposal, name, field)
    if "name" in fields:
        _choose_names(proposal)
        _choose_id(proposal)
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
            return column if proposal.share(column, NUMBER) == 1 else None
        case "category":
            return column if proposal.share(column, _IRI) == 0 else None
    if proposal.share(column, f"{NUMBER}|{_IRI}|^(?i:[yn]|yes|no|true|false)$") > 1 / 2:
        return None
    if field.form != "reference":
        return column
    if field.target == PW.Agent:
        # In OpenStreetMap, architect:en is the same person as architect.
        if words.says(column, "forename") or column.partition(":")[0] in proposal.used:
            return None
        column = _whole_name(proposal, column)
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
    return column if proposal.share(column, _IRI) == 1 else None


def _references(proposal: Proposal, column: str) -> Any:
    values = proposal.values(column)
    if len(nobodies := values.filter(values.str.contains(_NOBODY)).unique().sort()):
        proposal.add("replace", {"column": column, "values": dict.fromkeys(nobodies, "")})
    marks = "".join(mark for mark in _SEPARATORS if values.str.contains(mark, literal=True).any())
    if marks and column not in proposal.table.lists:
        return {"column": column, "split": marks if marks == ";" else f"[{marks}]"}
    return column


def _whole_name(proposal: Proposal, column: str) -> str:
    """A column of surnames, joined to its forenames."""
    whose = words.without(column, "surname").removesuffix("name").strip()
    for first in proposal.candidates("forename") if words.says(column, "surname") else []:
        if words.without(first, "forename").removesuffix("name").strip() == whose:
            proposal.used |= {first, column}
            return proposal.derive(whose or "name", f"{{{first}?}} {{{column}}}")
    return column


def _choose_names(proposal: Proposal) -> None:
    """The best column for each language."""

    def merit(column: str) -> tuple[float, ...]:
        is_slug = proposal.share(column, r"^[^\p{Lu}\p{Lo}]*$") > MOSTLY
        is_plain = words.is_whole(column, "name") and column not in proposal.table.joined
        is_traditional = _language(proposal, column) == "zh-Hant"
        return not is_slug, is_plain, not is_traditional, len(proposal.values(column))

    # In a table of tracts, "borough_name" repeats, and names something else.
    columns = [
        column
        for column in proposal.candidates("name")
        if proposal.share(column, _IRI) < MOSTLY
        and (words.is_whole(column, "name") or not _repeats(proposal, column))
    ]
    if not columns and proposal.kind == "person":
        columns = [_whole_name(proposal, column) for column in proposal.candidates("surname")[:1]]
    names: dict[str | None, Any] = {}
    for column in sorted(columns, key=merit, reverse=True):
        language = _language(proposal, column)
        if language not in names and (language or not names):
            names[language] = {"column": column, "language": language} if language else column
            proposal.used.add(column)
    if names:
        chosen = list(names.values())
        proposal.columns["name"] = chosen[0] if len(chosen) == 1 else chosen


def _repeats(proposal: Proposal, column: str) -> bool:
    return proposal.values(column).n_unique() < len(proposal.values(column)) / 4


def _language(proposal: Proposal, column: str) -> str | None:
    """The language that the header states, else Chinese if the script shows it."""
    if suffix := _LANGUAGE_SUFFIX.fullmatch(column):
        return "zh" if suffix[1].lower() == "cn" else suffix[1][:2].lower() + suffix[1][2:]
    if stated := [tag for word, tag in _LANGUAGES.items() if word in column.lower()]:
        return stated[0]
    if proposal.share(column, f"[{HAN}]") < MOSTLY or proposal.share(column, _KANA) > 1 - MOSTLY:
        return None
    sample = "".join(re.findall(f"[{HAN}]", "".join(proposal.values(column).head(200))))
    traditional = sum(character != fold(character) for character in sample)
    return "zh-Hant" if traditional > len(sample) / 10 else "zh"


def _choose_id(proposal: Proposal) -> None:
    """The full column that tells most records apart, and if possible does not count rows."""
    table = proposal.table
    counters = words.matching(table.columns, "row-number")
    addresses = [
        c for c in words.matching(table.columns, "same-as") if proposal.share(c, _IRI) == 1
    ]
    records = table.frame.drop(ROW, *counters).n_unique() if table.columns != counters else 0
    columns = [
        column
        for column in dict.fromkeys(words.matching(table.columns, "id") + addresses + counters)
        if len(proposal.values(column)) == len(table)
        and proposal.values(column).n_unique() >= 0.9 * records
        and column not in table.joined
    ]
    if not columns or (KINDS[proposal.kind or ""].by_name and columns[0] in counters):
        key = proposal.columns.get("name")
        is_unique = isinstance(key, str) and proposal.variety(key) == 1
    else:
        key = min(columns, key=lambda c: (c in counters, -round(proposal.variety(c), 2)))
        proposal.used.add(key)
        if proposal.share(key, _IRI) == 1:
            key = proposal.derive("key", f"{{{key}}}", without=".*[/#]")
        proposal.columns["id"] = key
        is_unique = proposal.variety(key) == 1
    if not is_unique:
        proposal.set("duplicates", "merge", "Rows that share a key become one record")
