"""Dates that are already in the Extended Date/Time Format."""

import re

from placeweave.dates.date import Date, between, day

_POINT = re.compile(
    r"(?P<year>-?[\dX]{4}|Y-\d{5,})(?:-(?P<month>[\dX]{2})(?:-(?P<day>[\dX]{2}))?)?[~?%]?",
    re.ASCII,
)
_SEASONS = ("21", "22", "23", "24")


def read(text: str) -> Date | None:
    """A date, interval or set as it is written, or None if the text is not EDTF."""
    if text[:1] + text[-1:] in ("[]", "{}") and ("," in text or ".." in text):
        text = text.replace(" ", "")
        members = [_interval(member.split("..")) for member in text[1:-1].split(",")]
    else:
        members = [_interval(text.split("/"))]
    if not all(members):
        return None
    starts, ends = zip(*((date.earliest, date.latest) for date in members if date), strict=True)
    return Date(text, None if None in starts else min(starts), None if None in ends else max(ends))


def _interval(ends: list[str]) -> Date | None:
    points = [_point(end) for end in ends if end not in ("", "..")]
    if len(ends) > 2 or not points or not (points[0] and points[-1]):
        return None
    whole = between(points[0], points[-1])
    earliest = None if ends[0] in ("", "..") else whole.earliest
    return Date("", earliest, None if ends[-1] in ("", "..") else whole.latest)


def _point(text: str) -> Date | None:
    if not (match := _POINT.fullmatch(text)):
        return None
    year = match["year"].removeprefix("Y")
    if "X" not in text and not (match["month"] in _SEASONS and not match["day"]):
        day(int(year), *(int(part) for part in match.group("month", "day") if part))
    elif "X" not in year:
        day(int(year))
    if year.lstrip("-").startswith("X"):
        return Date(text, None, None)
    earliest, latest = sorted(int(year.replace("X", digit)) for digit in "09")
    return Date(text, earliest, latest)
