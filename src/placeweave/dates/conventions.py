"""What a column's writer took for granted, and the short forms that depend on it."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

from placeweave.dates.date import Date, DateError, day, exists, years

Order = Literal["day-first", "month-first", "year-first"]
Hyphen = Literal["years", "month"]
Periods = Mapping[str, tuple[int | None, int | None]]

THREE_NUMBERS = re.compile(r"(\d\d?) ?([-/.]) ?(\d\d?) ?\2 ?(\d{4}|\d\d)\.?")
YEAR_AND_PAIR = re.compile(r"(\d{4}) ?(--?|[/~]|to) ?(\d\d?)年?")

# 1898-02 might be a building's four years, but nobody shortens 1850 to 1905 as 1850-05.
_LONGEST_SHORT_RANGE = 20


@dataclass(frozen=True, kw_only=True)
class Conventions:
    periods: Mapping[str, Date] = field(default_factory=dict)
    order: Order | None = None
    century: int | None = None
    hyphen: Hyphen | None = None

    def year(self, digits: str) -> int | str:
        """The year that some digits stand for: `XX90` if there are two and no century is set."""
        if len(digits) != 2:
            return int(digits)
        if self.century is None:
            return f"XX{digits}"
        return self.century + (int(digits) - self.century) % 100

    def three_numbers(self, match: re.Match[str]) -> Date:
        """`4/5/1910`, in the set order or else in the only order that gives a date."""
        possible = orders(match)
        if self.order and self.order not in possible:
            raise DateError(f"is not a date when read {self.order}. Correct it, or date-order.")
        chosen = [possible[self.order]] if self.order else possible.values()
        dates = {day(self.year(year), month, number) for year, month, number in chosen}
        if not dates:
            raise DateError("names a month or day that does not exist. Correct it.")
        if len(dates) > 1:
            choices = " or ".join(f'"{order}"' for order in possible)
            raise DateError(f"can be read in more than one order. Set date-order to {choices}.")
        return dates.pop()

    def year_and_pair(self, match: re.Match[str]) -> Date | None:
        """`1905-07`. Unless told otherwise, it is the range, which contains the month."""
        possible = hyphen_readings(match)
        chosen = self.hyphen if self.hyphen in possible else next(iter(possible), None)
        return possible[chosen] if chosen else None


def orders(match: re.Match[str]) -> dict[Order, tuple[str, int, int]]:
    """The year, month and day of `THREE_NUMBERS`, in each order that gives a date."""
    first, _, second, third = match.groups()
    readings: dict[Order, tuple[str, int, int]] = {
        "day-first": (third, int(second), int(first)),
        "month-first": (third, int(first), int(second)),
    }
    if len(first) == len(third):
        readings["year-first"] = (first, int(second), int(third))
    return {order: date for order, date in readings.items() if exists(None, *date[1:])}


def hyphen_readings(match: re.Match[str]) -> dict[Hyphen, Date]:
    """What `YEAR_AND_PAIR` can mean, the widest reading first."""
    year, pair = int(match[1]), int(match[3])
    cycle = 10 ** len(match[3])
    length = (pair - year) % cycle
    readings: dict[Hyphen, Date] = {}
    if length and (pair > year % cycle or length <= _LONGEST_SHORT_RANGE < cycle):
        readings["years"] = years(year, year + length)
    if 1 <= pair <= 12 and match[2] in ("-", "/"):
        readings["month"] = day(year, pair)
    return readings
