"""Choosing the columns that name and identify a table's records."""

import re
from typing import Any

import polars as pl
import shapely

from placeweave.project.kinds import KINDS
from placeweave.sources import ROW
from placeweave.text import HAN, fold
from placeweave.workflows.build import keys
from placeweave.workflows.init import words
from placeweave.workflows.init.proposal import IRI, MOSTLY, Proposal

_DISTINCT_KEYS = 0.9
_KANA = r"[\p{Hiragana}\p{Katakana}]"
_LANGUAGES = {
    "英文": "en", "中文": "zh", "english": "en", "chinese": "zh", "arabic": "ar", "czech": "cs",
    "danish": "da", "dutch": "nl", "finnish": "fi", "french": "fr", "german": "de",
    "greek": "el", "hebrew": "he", "irish": "ga", "italian": "it", "japanese": "ja",
    "korean": "ko", "norwegian": "no", "polish": "pl", "portuguese": "pt", "russian": "ru",
    "spanish": "es", "swedish": "sv", "turkish": "tr", "ukrainian": "uk", "welsh": "cy",
}  # fmt: skip
_LANGUAGE_SUFFIX = re.compile(r"(?i)(?:name|title|label)[:_ @-]([a-z]{2}(?:-[a-z]{4})?)")


def whole_name(proposal: Proposal, column: str) -> str:
    """A column of surnames, joined to its forenames."""
    whose = words.without(column, "surname").removesuffix("name").strip()
    for first in proposal.candidates("forename") if words.says(column, "surname") else []:
        if words.without(first, "forename").removesuffix("name").strip() == whose:
            proposal.used |= {first, column}
            return proposal.derive(whose or "name", f"{{{first}?}} {{{column}}}")
    return column


def choose_names(proposal: Proposal) -> None:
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
        if proposal.share(column, IRI) < MOSTLY
        and (words.is_whole(column, "name") or not _repeats(proposal, column))
    ]
    if not columns and proposal.kind == "person":
        others = proposal.candidates("surname") or proposal.candidates("trade")
        columns = [whole_name(proposal, column) for column in others[:1]]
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


def choose_id(proposal: Proposal) -> None:
    """The full column that tells most records apart, and if possible does not count rows."""
    table = proposal.table
    counters = words.matching(table.columns, "row-number")
    iris = [c for c in words.matching(table.columns, "same-as") if proposal.share(c, IRI) == 1]
    content = table.frame.drop(ROW, *counters)
    records = content.n_unique() if content.width else len(table)
    # Persons and tags go by their names, which other sources can then refer to.
    last_resort = [] if KINDS[proposal.kind or ""].by_name else counters
    columns = [
        column
        for column in dict.fromkeys(words.matching(table.columns, "id") + iris + last_resort)
        if len(proposal.values(column)) == len(table)
        and (
            proposal.values(column).n_unique() >= _DISTINCT_KEYS * records
            or _goes_with_name(proposal, column)
        )
        and column not in table.joined
    ]
    if columns:
        key = min(columns, key=lambda c: (c in counters, -round(proposal.variety(c), 2)))
        proposal.used.add(key)
        if proposal.share(key, IRI) == 1:
            key = proposal.derive("key", f"{{{key}}}", without=r"^.*[/#]\b|/$")
        proposal.columns["id"] = key
    elif not KINDS[proposal.kind or ""].by_name:
        _tell_apart_by_address(proposal)
    identities = _keys(proposal)
    # A row that has no position joins its namesake.
    is_partial = identities.select(pl.last().is_null() & pl.first().is_duplicated()).to_series()
    if (is_shared := identities.is_duplicated() | is_partial).any():
        proposal.set("duplicates", "merge", "Rows that share a key become one record")
        proposal.doubts.append(
            f'Rows that share a key, such as "{identities.filter(is_shared).item(0, 0)}", become '
            "one record. The build lists those that disagree: correct any that are not one thing."
        )


def _goes_with_name(proposal: Proposal, column: str) -> bool:
    """A record may take several rows, such as one for each of its architects."""
    if not (words.is_whole(column, "id") and (names := proposal.headers("name"))):
        return False
    pairs = proposal.table.frame.select(id=column, name=names[0]).unique()
    return bool(pairs["id"].is_unique().all())


def _tell_apart_by_address(proposal: Proposal) -> None:
    """Namesakes that have neither an id nor a position."""
    columns = [*proposal.headers("name")[:1], *proposal.headers("address")[:1]]
    if len(columns) == 2 and proposal.geometries is None:
        name, address = columns
        cells = proposal.table.frame.select(columns)
        if not cells[name].has_nulls() and cells.drop_nulls().unique()[name].is_duplicated().any():
            proposal.columns["id"] = proposal.derive("key", f"{{{name}}} {{{address}?}}")


def _keys(proposal: Proposal) -> pl.DataFrame:
    """What identifies each row. Rows that nothing identifies are filtered out."""
    if "id" in proposal.columns:
        return proposal.table.frame.select(proposal.columns["id"])
    named = proposal.headers("name")
    names = proposal.table.frame.with_columns(pl.coalesce(*named, None).alias(ROW))[ROW]
    found = keys.of_name(names.cast(pl.String)).alias("name").to_frame()
    if not KINDS[proposal.kind or ""].by_name and proposal.geometries is not None:
        places = shapely.to_wkt(proposal.geometries, rounding_precision=6).tolist()
        found = found.with_columns(pl.Series("place", places, dtype=pl.String))
    nameless = found.select(pl.all_horizontal(pl.all().is_null())).to_series()
    if nameless.any():
        _leave_out_nameless(proposal, nameless)
    return found.filter(~nameless)


def _leave_out_nameless(proposal: Proposal, nameless: pl.Series) -> None:
    """By a column that is empty in just those rows."""
    frame = proposal.table.frame
    telling = [c for c in proposal.table.columns if frame[c].is_null().equals(nameless)]
    if telling and not nameless.all():
        column = next((c for c in proposal.headers("name") if c in telling), telling[0])
        proposal.add("drop", {"column": column, "present": False})
        proposal.doubts.append("Rows with nothing to identify them are dropped.")
    else:
        row = frame[ROW].filter(nameless)[0]
        proposal.obstacle = f"{proposal.table.where(row)} has no id or name. Name a column of ids."
