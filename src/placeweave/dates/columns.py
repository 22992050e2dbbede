"""A column of dates, in which the plain cases settle how to read the doubtful ones."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

from placeweave.dates import phrases
from placeweave.dates.conventions import (
    THREE_NUMBERS,
    YEAR_AND_PAIR,
    Conventions,
    Hyphen,
    Order,
    Periods,
    hyphen_readings,
    orders,
)
from placeweave.dates.date import LAST_YEAR, UNKNOWN, Date, DateError


@dataclass(frozen=True)
class Column:
    """Each distinct text has a date or a problem. Notices say where a setting would tell more."""

    dates: dict[str, Date]
    problems: dict[str, str]
    notices: list[str]


def parse_column(
    texts: Iterable[str | None],
    *,
    periods: Periods | None = None,
    order: Order | None = None,
    century: int | None = None,
    hyphen: Hyphen | None = None,
) -> Column:
    """Read the distinct texts of a column. The keywords are those of `parse`."""
    distinct = [text for text in dict.fromkeys(texts) if text and not text.isspace()]
    short = [phrases.normal(text) for text in distinct if len(text) <= phrases.LONGEST_WORDING]
    numeric = _occurrences(THREE_NUMBERS, short)
    pairs = [
        match for match in _occurrences(YEAR_AND_PAIR, short) if int(match[1]) < LAST_YEAR - 99
    ]
    conventions = Conventions(
        periods=phrases.named_periods(periods),
        order=order or _settled_order(numeric),
        century=century,
        hyphen=hyphen or _settled_hyphen(pairs),
    )
    column = Column({}, {}, [])
    for text in distinct:
        try:
            column.dates[text] = phrases.read(text, conventions)
        except DateError as error:
            column.problems[text] = str(error)

    partial = (d for d in column.dates.values() if d.edtf[:2] == "XX" and d.edtf != UNKNOWN.edtf)
    if example := next(partial, None):
        column.notices.append(
            f'Dates such as "{example.wording}" have no century, so they get no year bounds. '
            "If they all fall in one hundred years, set date-century to the first, such as 1900."
        )
    doubtful = next((match[0] for match in pairs if len(hyphen_readings(match)) > 1), None)
    if doubtful and not conventions.hyphen:
        column.notices.append(
            f'Dates such as "{doubtful}" may be a month or a range of years, and are read as the '
            'range, which contains the month. Set date-hyphen to "month" or "years" to choose.'
        )
    return column


def _occurrences(form: re.Pattern[str], texts: list[str]) -> list[re.Match[str]]:
    alone = re.compile(rf"(?<![\d./-]){form.pattern}(?![\d./-])")
    return [match for text in texts for match in alone.finditer(text)]


def _settled_order(matches: list[re.Match[str]]) -> Order | None:
    """The one order that reads every date that any order can read."""
    possible = [found for match in matches if (found := orders(match))]
    votes = Counter(order for found in possible for order in found)
    fitting = [order for order, count in votes.items() if count == len(possible)]
    return fitting[0] if len(fitting) == 1 else None


def _settled_hyphen(matches: list[re.Match[str]]) -> Hyphen | None:
    """The reading of those like `1923-05` or `1923-25`, which have only one, if they agree."""
    readings = map(hyphen_readings, matches)
    certain = {hyphen for found in readings if len(found) == 1 for hyphen in found}
    return certain.pop() if len(certain) == 1 else None
