"""A date, and the ways to make one from numbers or from other dates."""

import calendar
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from placeweave.errors import InputError

Part = Literal["early", "middle", "late", "first half", "second half"]

# A larger number in a date column is a typing error or a spreadsheet's count of days.
LAST_YEAR = 2200
_DAYS = (31, 29, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31)


class DateError(InputError):
    """Text that is no date, or that can be read in more than one way."""


@dataclass(frozen=True)
class Date:
    """The wording, its meaning in EDTF, and the first and last year that it can fall in.

    Years are astronomical, so 214 BC is -213. A bound that is open or unknown is None.
    `period` names the period or dynasty, if the wording is one or counts its years in one.
    """

    edtf: str
    earliest: int | None
    latest: int | None
    wording: str = ""
    period: str | None = None


UNKNOWN = Date("XXXX", None, None)


def day(year: int | str, month: int | None = None, number: int | None = None) -> Date:
    """A year, month or day. A year such as `XX90` has no bounds."""
    known = year if isinstance(year, int) else None
    if known is not None and known > LAST_YEAR:
        raise DateError(f"lies after {LAST_YEAR}. Correct the year.")
    if month is not None and not exists(known, month, 1 if number is None else number):
        raise DateError("names a month or day that does not exist. Correct it.")
    parts = (f"-{part:02}" for part in (month, number) if part is not None)
    return Date((year if isinstance(year, str) else _year(year)) + "".join(parts), known, known)


def exists(year: int | None, month: int, number: int) -> bool:
    if (month, number) == (2, 29) and year is not None:
        return calendar.isleap(year)
    return 1 <= month <= 12 and 1 <= number <= _DAYS[month - 1]


def years(earliest: int | None, latest: int | None) -> Date:
    """Some time in these years, with unspecified digits for a whole decade or century."""
    if earliest is None or latest is None:
        return between(*(UNKNOWN if end is None else day(end) for end in (earliest, latest)))
    for digits in (1, 2):
        if earliest > 0 and earliest % 10**digits == 0 and latest - earliest + 1 == 10**digits:
            return Date(day(earliest).edtf[:-digits] + "X" * digits, earliest, latest)
    return between(day(earliest), day(latest))


def between(first: Date, last: Date) -> Date:
    """From the start of one date to the end of another."""
    start, end = _ends(first)[0], _ends(last)[1]
    if first.earliest is not None and last.latest is not None:
        shared = min(len(start.rstrip("~?%")), len(end.rstrip("~?%")))
        same_year = first.earliest == last.latest and not (_is_season(start) or _is_season(end))
        if first.earliest > last.latest or (same_year and start[:shared] > end[:shared]):
            raise DateError("ends before it starts. Put the earlier date first.")
    if {start, end} <= {"", ".."}:
        return UNKNOWN
    return Date(start if start == end else f"{start}/{end}", first.earliest, last.latest)


def before(date: Date) -> Date:
    """A date no later than this one."""
    return UNKNOWN if date.latest is None else Date(f"[..{_year(date.latest)}]", None, date.latest)


def after(date: Date) -> Date:
    """A date no earlier than this one."""
    start = date.earliest
    return UNKNOWN if start is None else Date(f"[{_year(start)}..]", start, None)


def since(date: Date) -> Date:
    """An interval that has not ended."""
    start = _ends(date)[0]
    return Date(f"{start}/..", date.earliest, None) if start else UNKNOWN


def qualified(date: Date, mark: Literal["~", "?"]) -> Date:
    """The date as approximate (`~`) or uncertain (`?`). Its bounds stay as they are."""

    def marked(end: str) -> str:
        bare = end.rstrip("~?%")
        if bare in ("", ".."):
            return end
        return bare + (mark if end.removeprefix(bare) in ("", mark) else "%")

    if date.edtf[0] in "[{" or not any(_ends(date)):
        return date
    edtf = "/".join(dict.fromkeys(map(marked, _ends(date))))
    return Date(edtf, date.earliest, date.latest, period=date.period)


def part_of(date: Date, part: Part) -> Date:
    """A third or a half of a span of years. Part of a single year is that year."""
    first, last = date.earliest, date.latest
    if first is None or last is None or last - first < 2:
        return date
    count = last - first + 1
    middle, late, half = first - (-count // 3), last + 1 - count // 3, first + count // 2
    start, end = {
        "early": (first, middle - 1),
        "middle": (middle, late - 1),
        "late": (late, last),
        "first half": (first, half - 1),
        "second half": (half, last),
    }[part]
    return qualified(Date(years(start, end).edtf, start, end, period=date.period), "~")


def several(dates: Sequence[Date], brackets: Literal["[]", "{}"]) -> Date:
    """One of these dates (`[]`), or all of them (`{}`)."""
    if len(set(dates)) == 1:
        return dates[0]
    starts = [date.earliest for date in dates if date.earliest is not None]
    ends = [date.latest for date in dates if date.latest is not None]
    earliest = min(starts) if len(starts) == len(dates) else None
    latest = max(ends) if len(ends) == len(dates) else None
    # EDTF's sets hold plain dates and runs of them. Anything else becomes the enclosing interval.
    members = dict.fromkeys("..".join(dict.fromkeys(_ends(date))) for date in dates)
    if earliest is None or latest is None or not all(map(_is_plain, dates)):
        return years(earliest, latest)
    return Date(brackets[0] + ",".join(members) + brackets[1], earliest, latest)


def _is_plain(date: Date) -> bool:
    start, end = _ends(date)
    return len(start) == len(end) and not _is_season(start) and not set(date.edtf) & set("~?%Y[{")


def _is_season(edtf: str) -> bool:
    return bool(re.fullmatch(r"-?\w{4}-2[1-4][~?%]?", edtf))


def _ends(date: Date) -> tuple[str, str]:
    """The date as the start and as the end of an interval. An unknown end is empty."""
    if "/" in date.edtf:
        start, end = date.edtf.split("/")
        return start, end
    if date.edtf[0] in "[{" or date.edtf.endswith("X"):
        start, end = ("" if end is None else _year(end) for end in (date.earliest, date.latest))
        return start, end
    return date.edtf, date.edtf


def _year(year: int) -> str:
    if abs(year) > 9999:
        return f"Y{year}"
    return f"{year:05}" if year < 0 else f"{year:04}"
