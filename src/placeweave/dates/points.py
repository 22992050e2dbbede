"""Single dates: a day, month, season, year, decade or century, in figures or in words."""

import re
from collections.abc import Callable
from datetime import UTC, datetime, timedelta

from placeweave.dates.chronology import NUMBER, number
from placeweave.dates.conventions import THREE_NUMBERS, YEAR_AND_PAIR, Conventions
from placeweave.dates.date import Date, DateError, day, years

_MONTH_NAMES = (
    "january february march april may june july august september october november december"
)
_MONTHS = {
    spelling: index
    for index, name in enumerate(_MONTH_NAMES.split(), 1)
    for spelling in (name, name[:3])
} | {"sept": 9}
_SEASONS = {"spring": 21, "summer": 22, "autumn": 23, "fall": 23, "winter": 24} | dict(
    zip("春夏秋冬", range(21, 25), strict=True)
)
_ORDINAL_NAMES = (
    "first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth thirteenth "
    "fourteenth fifteenth sixteenth seventeenth eighteenth nineteenth twentieth twenty-first"
)
_ORDINALS = {name: index for index, name in enumerate(_ORDINAL_NAMES.split(), 1)}

MONTH = rf"(?P<month>{'|'.join(_MONTHS)})\.?"
ORDINAL = rf"(?:(?P<nth>\d\d?)(?:st|nd|rd|th)?|(?P<word>{'|'.join(_ORDINALS)}))"
CENTURY = r"[ -]?(?:centur(?:y|ies)|cent\.?|c\.?)"
BC = r"b\.? ?c\.?(?: ?e\.?)?"
_AD = r"(?:a\.? ?d|c\.? ?e)\.?"
_ERA = rf"(?: ?(?:(?P<bc>{BC})|{_AD}))"
_CHINESE_ERA = r"(?:公元|西元)?(?P<bc>前)?"
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th)?"
_YEAR = r"'?(?P<year>\d{2,4})"
_GAP = r"[-/., ]*"
_MILLISECONDS_A_DAY = 86_400_000

_Reader = Callable[[re.Match[str], Conventions], Date | None]
_FORMS: list[tuple[re.Pattern[str], _Reader]] = [
    (THREE_NUMBERS, lambda match, conventions: conventions.three_numbers(match)),
    (YEAR_AND_PAIR, lambda match, conventions: conventions.year_and_pair(match)),
]


def read(text: str, conventions: Conventions) -> Date | None:
    """The date that folded text is, or None if it has none of the forms."""
    for pattern, reader in _FORMS:
        if match := pattern.fullmatch(text):
            return reader(match, conventions)
    return None


def _form(*patterns: str) -> Callable[[_Reader], _Reader]:
    def register(reader: _Reader) -> _Reader:
        _FORMS.extend((re.compile(pattern), reader) for pattern in patterns)
        return reader

    return register


@_form(
    r"'?(?P<year>\d{2,4})(?:\.0)?",
    r"(?P<year>\d{4})[-/.](?P<month>\d\d?)(?:[-/.](?P<day>\d\d?))?",
    r"(?P<year>(?:1\d|20)\d\d)(?P<month>\d\d)(?P<day>\d\d)?",
    r"(?P<month>\d\d?)[-/.](?P<year>\d{4})",
    rf"{_DAY}(?: of)?{_GAP}{MONTH}{_GAP}{_YEAR}",
    rf"{MONTH}{_GAP}{_DAY}[-/., ]+{_YEAR}",
    rf"{MONTH}(?:-|{_GAP}(?:of )?(?='|\d{{3}})){_YEAR}",
    rf"(?P<year>\d{{4}}){_GAP}{MONTH}(?:{_GAP}{_DAY})?",
)
def _calendar_date(match: re.Match[str], conventions: Conventions) -> Date:
    month, number_ = match.groupdict().get("month"), match.groupdict().get("day")
    return day(
        conventions.year(match["year"]),
        (_MONTHS.get(month) or int(month)) if month else None,
        int(number_) if number_ else None,
    )


@_form(
    rf"(?P<era>{_CHINESE_ERA})(?P<year>{NUMBER}) ?年"
    rf"(?: ?(?P<month>{NUMBER}) ?月份?(?: ?(?P<day>{NUMBER}) ?[日号]?)?)?"
)
def _chinese_date(match: re.Match[str], conventions: Conventions) -> Date:
    year: int | str = number(match["year"])
    if match["era"]:
        year = _year_of_era(number(match["year"]), match)
    elif number(match["year"]) < 100:
        year = conventions.year(f"{year:02}")
    return day(year, *(number(part) for part in match.group("month", "day") if part))


@_form(rf"(?P<year>\d{{1,6}}|\d\d?,\d{{3}}){_ERA}", rf"(?P<bc>{BC}) ?(?P<year>\d{{1,6}})")
@_form(rf"{_AD} ?(?P<year>\d{{1,4}})")
def _year_with_era(match: re.Match[str], _: Conventions) -> Date:
    return day(_year_of_era(int(match["year"].replace(",", "")), match))


def _year_of_era(year: int, match: re.Match[str]) -> int:
    if year == 0:
        raise DateError("names the year 0, but 1 AD follows 1 BC. Correct it.")
    return 1 - year if match.groupdict().get("bc") else year


@_form(r"-\d{1,4}")
def _astronomical_year(match: re.Match[str], _: Conventions) -> Date:
    return day(int(match[0]))


@_form(
    rf"(?P<season>{'|'.join(_SEASONS)})(?: of)?[, ]+(?P<year>\d{{4}})",
    rf"(?P<year>\d{{4}})[年, ]+(?P<season>{'|'.join(_SEASONS)})[天季]?",
)
def _season(match: re.Match[str], _: Conventions) -> Date:
    year = day(int(match["year"]))
    return Date(f"{year.edtf}-{_SEASONS[match['season']]}", year.earliest, year.latest)


@_form(rf"'?(?P<year>\d{{1,3}}0) ?'?s{_ERA}?")
def _decade(match: re.Match[str], conventions: Conventions) -> Date:
    start = int(match["year"])
    # "The 1800s" may be ten years or a hundred, and the hundred contain the ten.
    length = 100 if start % 100 == 0 and 0 < start < 2000 else 10
    if match["bc"]:
        return years(2 - start - length, 1 - start)
    return _years_from(conventions.year(match["year"]), length)


@_form(r"(?:1\d|20)(?:\d[_xu]|\?\?|__|xx|uu)")
def _unknown_digits(match: re.Match[str], _: Conventions) -> Date:
    length = 10 if match[0][2].isdigit() else 100
    return _years_from(int(match[0].rstrip("?_xu")) * length, length)


@_form(r"((?:1\d|20)\d)\?")
def _doubtful_digit(match: re.Match[str], _: Conventions) -> Date:
    raise DateError(f'may be a decade or an early year. Write "{match[1]}0s" or "AD {match[0]}".')


@_form(rf"(?:(?P<century>{NUMBER})世纪)?(?P<year>{NUMBER})年代")
def _chinese_decade(match: re.Match[str], conventions: Conventions) -> Date | None:
    start = number(match["year"])
    if start % 10:
        return None
    if match["century"]:
        return _years_from((number(match["century"]) - 1) * 100 + start % 100, 10)
    return _years_from(conventions.year(f"{start:02}"), 10)


def _years_from(start: int | str, length: int) -> Date:
    if isinstance(start, str):
        return Date(start[:-1] + "X", None, None)
    return years(start, start + length - 1)


@_form(
    rf"{ORDINAL}{CENTURY}{_ERA}?",
    rf"c(?P<nth>\d\d)(?:st|nd|rd|th)?{_ERA}?",
    rf"{_CHINESE_ERA}(?P<nth>{NUMBER})世纪",
)
def _century(match: re.Match[str], _: Conventions) -> Date | None:
    nth = number(match["nth"]) if match["nth"] else _ORDINALS[match["word"]]
    if nth == 0:
        return None
    if match["bc"]:
        return years(1 - 100 * nth, 100 - 100 * nth)
    return years(max(1, 100 * nth - 100), 100 * nth - 1)


@_form(r"-?\d{5,13}(?:\.0)?")
def _count(match: re.Match[str], _: Conventions) -> Date:
    count = int(float(match[0]))
    if 0 < count < 100_000:
        raise DateError("may be a spreadsheet's count of days. Format the column as dates.")
    if abs(count) < 10**10 and count % _MILLISECONDS_A_DAY:
        raise DateError("may count seconds or milliseconds from 1970. Write it as a date.")
    moment = datetime(1970, 1, 1, tzinfo=UTC) + timedelta(milliseconds=count)
    return day(moment.year, moment.month, moment.day)
