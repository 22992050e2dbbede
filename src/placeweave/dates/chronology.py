"""Chinese dynasties and reign eras, from two model-labelled tables."""

import csv
import re
from dataclasses import dataclass, replace
from functools import cache
from importlib.resources import files

from placeweave.dates.date import LAST_YEAR, Date, DateError, day, several, years
from placeweave.text import fold

_DIGITS = {
    digit: value
    for value, digits in enumerate(("〇零○", "一元正", *"二三四五六七八九"))
    for digit in digits
}
_TENS = {"十": 10, "廿": 20, "卅": 30, "百": 100}
NUMBER = r"(?:[\d〇零○一二三四五六七八九十廿卅百]+|[元正])"

_STEMS, _BRANCHES = "甲乙丙丁戊己庚辛壬癸", "子丑寅卯辰巳午未申酉戌亥"
_SUFFIX = re.compile(r"( dynasty| period| era| reign|[朝代]|时[期代]|年间|期间|间)$")
_IN_ERA = re.compile(
    rf"(?P<era>\D+?) ?(?:(?P<cycle>[{_STEMS}][{_BRANCHES}])年?|(?P<year>{NUMBER})年?)"
    rf"(?:闰?(?P<month>{NUMBER}|[冬腊])月(?:初?(?P<day>{NUMBER})[日号]?)?)?"
)
_REPUBLIC = "Republic of China"
_JAPAN_ADOPTED_SOLAR_YEAR = 1873


@dataclass(frozen=True)
class Period:
    """A dynasty, with its conventional first and last years."""

    name: str
    chinese: str
    earliest: int
    latest: int
    other_names: tuple[str, ...] = ()


@dataclass(frozen=True)
class _Era:
    earliest: int
    latest: int
    dynasty: str | None
    lunar: bool


@cache
def dynasties() -> tuple[Period, ...]:
    """The built-in periods, by their first year."""
    return tuple(
        Period(
            row["name"],
            row["chinese"],
            int(row["earliest"]),
            int(row["latest"]),
            tuple(filter(None, row["other_names"].split("|"))),
        )
        for row in _rows("dynasties.csv")
    )


def number(text: str) -> int:
    """The value of digits or Chinese numerals: `14`, `十四`, `廿三`, `一九二三`."""
    total = pending = 0
    for character in text:
        if character in _TENS:
            total += (pending or 1) * _TENS[character]
            pending = 0
        else:
            pending = pending * 10 + (
                _DIGITS[character] if character in _DIGITS else int(character)
            )
    return total + pending


def names(text: str) -> tuple[str, str]:
    """A folded name as it stands, and without `dynasty`, `年间` and the like."""
    text = text.removeprefix("the ")
    return text, _SUFFIX.sub("", text)


def read(text: str) -> Date | None:
    """A dynasty, a reign era, or a date counted in an era, from folded text."""
    for name in names(text):
        if period := _dynasties().get(name):
            return replace(years(period.earliest, period.latest), period=period.name)
        if eras := _eras().get(name):
            return _one_of([years(era.earliest, era.latest) for era in eras], eras[0])
    if not (match := _IN_ERA.fullmatch(text)) or not (eras := _eras().get(match["era"])):
        return None
    dates = [_in_year(era, year, match) for era in eras for year in _years(era, match)]
    if not dates:
        lasted = " and ".join(f"{era.earliest} to {era.latest}" for era in eras)
        raise DateError(f"names a year outside its era, which lasted from {lasted}. Correct it.")
    return _one_of(dates, eras[0])


def _one_of(dates: list[Date], era: _Era) -> Date:
    date = several(dates, "[]")
    if era.dynasty == _REPUBLIC and (date.latest or 0) > _dynasties()["民国"].latest:
        return date
    return replace(date, period=era.dynasty)


def _years(era: _Era, match: re.Match[str]) -> list[int]:
    span = range(era.earliest, era.latest + 1)
    if cycle := match["cycle"]:
        # 4 AD was the first year of a cycle.
        return [y for y in span if _STEMS[(y - 4) % 10] + _BRANCHES[(y - 4) % 12] == cycle]
    count = number(match["year"])
    # A number such as that in 清光绪1888年 is already a common year.
    return [year for year in (era.earliest + count - 1, count) if year in span][:1]


def _in_year(era: _Era, year: int, match: re.Match[str]) -> Date:
    if not match["month"]:
        return day(year)
    month = {"冬": 11, "腊": 12}.get(match["month"]) or number(match["month"])
    if era.lunar or year < _JAPAN_ADOPTED_SOLAR_YEAR:
        # The last two lunar months can run into the next solar year.
        return day(year) if month < 11 else several([day(year), day(year + 1)], "[]")
    return day(year, month, number(match["day"]) if match["day"] else None)


@cache
def _dynasties() -> dict[str, Period]:
    return {
        fold(name): period
        for period in dynasties()
        for name in (period.name, period.chinese, *period.other_names)
    }


@cache
def _eras() -> dict[str, list[_Era]]:
    """Each era under its name alone, and after each name of a dynasty that it fell in."""
    republic = [_Era(1912, LAST_YEAR, _REPUBLIC, lunar=False)]
    eras = dict.fromkeys(("民国", "中华民国", "民", "minguo"), republic)
    for row in _rows("eras.csv"):
        lunar = row["calendar"] == "lunar"
        era = _Era(int(row["earliest"]), int(row["latest"]), row["dynasty"] or None, lunar)
        houses = [
            name
            for name, period in _dynasties().items()
            if row["dynasty"].endswith(period.name) and period.latest >= era.earliest
        ]
        prefixes = ["", *(house + link for house in houses for link in ("", "代", "朝", " "))]
        for prefix in prefixes:
            for name in (row["name"], row["chinese"]):
                eras.setdefault(prefix + fold(name), []).append(era)
    return eras


def _rows(name: str) -> list[dict[str, str]]:
    return list(csv.DictReader((files(__package__) / name).read_text("utf-8").splitlines()))
