"""Whole wordings: single dates with their qualifiers, ranges, lists and notes."""

import re
from collections.abc import Callable
from dataclasses import replace
from functools import cache, partial

from placeweave.dates import chronology, edtf, points
from placeweave.dates import date as algebra
from placeweave.dates.conventions import YEAR_AND_PAIR, Conventions, Hyphen, Order, Periods
from placeweave.dates.date import UNKNOWN, Date, DateError
from placeweave.text import fold

LONGEST_WORDING = 120

_TIME = re.compile(
    r"(?<=\d)[t ]\d\d?:\d\d(:\d\d([.,]\d+)?)?( ?[ap]m)? ?(z|utc|[+-]\d\d(:?\d\d)?)?$"
)
_UNKNOWN = re.compile(r"\?+|unknown|undated|no date|[ns]\. ?d\.?|(年代|时间)?(不详|未知|不明|待考)")
_DASHES = str.maketrans(dict.fromkeys("–—―〜", "--"))
_OTHER_DIGIT = re.compile(r"[^\D0-9]")
# A cataloguer's `189-` or `18--`, which is no open range.
_DASHED_DIGITS = re.compile(r"\b((?:1\d|20)\d?)(?:(?<=\d{3})-|--)(?=[?\])]|$)")
_RANGE = re.compile(r" ?(?:-+|~+|/|\bto\b|\buntil\b|\bthrough\b|至|到) ?")
_ONE_OF = re.compile(r"[,;/( ]*(?:\bor\b|一说|或者?) ?")
# A comma may belong to a date, so it separates only when nothing else does.
_ALL_OF = [re.compile(rf" ?(?:[;、&{comma}]|\band\b|及) ?") for comma in ("", ",")]
_NOTE = re.compile(r"(.+?) ?\((.+)\)")
_OTHER_CALENDAR = re.compile(
    r"(?:a\.? ?)?h\.?|b\.? ?[eps]\.?|.*\b(?:hijr[ai]|hegira|islamic|buddhist|saka|samvat)\b.*"
)
_EVENT = (
    r"(?:re-?)?(?:built|completed|constructed|erected|founded|opened|dedicated|installed|cast|"
    r"made|designed|unveiled|established|restored|enlarged|original(?:ly)?)"
)
_CHINESE_EVENT = "(?:[始创重改扩增修兴]?建(?:成|造|立)?|重修|竣工|落成|完工|开业|创办)"

_Change = Callable[[Date], Date]
# Each pattern holds a date in its one group that matches. Looser bindings come first.
_AROUND_A_RANGE: dict[str, _Change] = {
    rf"{_EVENT}:? (?:in |on )?(.+)|{_CHINESE_EVENT}于?(.+)|(.+?){_CHINESE_EVENT}": lambda d: d,
    r"from (\d{3,4})": lambda date: algebra.between(date, UNKNOWN),
    r"(?:in|during|from|the) (.+)|自(.+)|(.+)[.。]|(.+年)间|(.+)之间": lambda d: d,
    r"\[(.+)\]|\((.+)\)": lambda d: d,
    r"since (.+)|(.+?) ?(?:[-~to]+ ?(?:present|now)|onwards?|[-~]*至今|以来|起)": algebra.since,
    r"(.+?) ?[-~]+ ?\??": lambda date: algebra.between(date, UNKNOWN),
    r"(?:\? ?[-~]+|--|until) ?(.+)": lambda date: algebra.between(UNKNOWN, date),
}
_AROUND_A_DATE: dict[str, _Change] = {
    r"(?:before|by|pre|prior to|not? later than|not after|<|早于)[- ]?(.+)|(.+?)[以之]?前"
    r"|(.+?),? (?:or earlier|or before|at (?:the )?latest)": algebra.before,
    r"(?:after|post|not? earlier than|not before|>|晚于)[- ]?(.+)|(.+?)[以之]?(?<!前)后"
    r"|(.+?),? (?:or later|or after|at (?:the )?earliest)": algebra.after,
    r"(.+?) ?(?:\?|\(\?\))|(?:probably|possibly|perhaps|\?) ?(.+)": partial(
        algebra.qualified, mark="?"
    ),
    r"(?:circa|ca?|about|abt|around|approx|approximately|~|大?约)\.? ?(.+)"
    r"|(.+?) ?(?:前后|左右|\((?:circa|ca?|approx|约)\.?\))": partial(algebra.qualified, mark="~"),
    r"(?:early[- ]|beginning of )(.+)|(.+?)(?:初[期年叶]?|[早前]期)|[早初](.+)": partial(
        algebra.part_of, part="early"
    ),
    r"(?:mid[- ]?|middle of )(.+)|(.+?)中[期叶]?": partial(algebra.part_of, part="middle"),
    r"(?:late[- ]|end of )(.+)|(.+?)(?:末[期年叶]?|[晚后]期|底)|晚(.+)": partial(
        algebra.part_of, part="late"
    ),
    r"(?:first|1st) half of (.+)|(.+)[上前]半[叶期]": partial(algebra.part_of, part="first half"),
    r"(?:second|2nd) half of (.+)|(.+)[下后]半[叶期]": partial(algebra.part_of, part="second half"),
}
# What one end of a range leaves to the other: (start, end, start in full, end in full).
_SHARED = (
    (r"(?P<a>\d+)", rf"(?P<b>\d+) ?(?P<z>{points.BC})", "{a} {z}", "{b} {z}"),
    (r"(?P<z>(?:公元)?前)(?P<a>\d+)年?", r"(?P<b>\d+)年", "{z}{a}年", "{z}{b}年"),
    (r"(?P<a>.*(?:\d|st|nd|rd|th))", rf"(?P<b>.+?)(?P<z>{points.CENTURY}.*)", "{a}{z}", "{b}{z}"),
    (r"(?P<a>early|mid)", r"(?P<b>mid|late)[- ](?P<z>.+)", "{a} {z}", "{b} {z}"),
    (r"(?P<a>\d+)", r"(?P<b>\d+)(?P<z>世纪|年代)", "{a}{z}", "{b}{z}"),
    (r"(?P<a>\D*(?P<z>\d\d)\d\d(?:s|年代?))", r"(?P<b>\d\d(?:s|年代?))", "{a}", "{z}{b}"),
    (r"(?P<a>(?P<z>\d{3})\d)", r"(?P<b>\d)", "{a}", "{z}{b}"),
    (
        r"(?P<a>\d\d?|[a-z]+(?: \d\d?)?)",
        r"(?P<b>\D+(?: \d\d?)?),? (?P<z>\d{4})",
        "{a} {z}",
        "{b} {z}",
    ),
    (r"(?P<a>\d\d?)", r"(?P<b>\d\d?) (?P<z>[a-z].+)", "{a} {z}", "{b} {z}"),
    (r"(?P<a>[a-z.]+) (?P<x>\d\d?)", r"(?P<b>\d\d?), (?P<z>\d{4})", "{a} {x} {z}", "{a} {b} {z}"),
    (
        rf"(?P<z>\D{{2,}}?)(?P<a>{chronology.NUMBER})年?",
        rf"(?P<b>{chronology.NUMBER})年",
        "{z}{a}年",
        "{z}{b}年",
    ),
)


def parse(
    text: str,
    *,
    periods: Periods | None = None,
    order: Order | None = None,
    century: int | None = None,
    hyphen: Hyphen | None = None,
) -> Date:
    """Read one wording, or raise `DateError`.

    `periods` gives a project's own period names with their first and last years. `order` says how
    to read `4/5/1910`, `century` is the first of the hundred years that two-digit years fall in,
    and `hyphen` says whether `1905-07` is a range of years or a month.
    """
    named = named_periods(periods)
    return read(text, Conventions(periods=named, order=order, century=century, hyphen=hyphen))


def named_periods(periods: Periods | None) -> dict[str, Date]:
    return {
        normal(name): replace(algebra.years(*bounds), period=name)
        for name, bounds in (periods or {}).items()
    }


def normal(text: str) -> str:
    """Folded, with Western digits and `--` for a long dash, and without the time of day."""
    text = _OTHER_DIGIT.sub(lambda digit: str(int(digit[0])), fold(text.translate(_DASHES)))
    text = _DASHED_DIGITS.sub(lambda known: known[1].ljust(4, "x"), text)
    return _TIME.sub("", " ".join(text.split()))


def read(wording: str, conventions: Conventions) -> Date:
    text = wording.strip()
    if len(text) > LONGEST_WORDING:
        raise DateError(f'"{text[:30]}..." is over {LONGEST_WORDING} characters. Shorten it.')
    try:
        # As EDTF, 1905-07 is a month and 1905-21 a season, but people mean ranges by both.
        pair = YEAR_AND_PAIR.fullmatch(text)
        is_season = pair and conventions.hyphen == "month" and "21" <= pair[3] <= "24"
        date = edtf.read(text) if is_season or not pair else None
        date = date or _Reader(conventions).phrase(normal(text)) or edtf.read(text)
    except DateError as error:
        raise DateError(f'"{text}" {error}') from None
    if date is None:
        raise DateError(
            f'"{text}" is not a date or a known period. '
            "Write it like 1890, c. 1890, 1805/1895 or 1920s, or leave it empty."
        )
    return replace(date, wording=text)


class _Reader:
    """Tries each way to take a wording apart. No piece is read twice, which bounds the work."""

    def __init__(self, conventions: Conventions) -> None:
        self._conventions = conventions
        self.phrase = cache(self._phrase)
        self.span = cache(self._span)
        self.single = cache(self._single)

    def _phrase(self, text: str) -> Date | None:
        return self.span(text) or self._list(text) or self._with_note(text)

    def _span(self, text: str) -> Date | None:
        return (
            self._plain(text)
            or self._range(text)
            or _changed(text, _AROUND_A_RANGE, self.span)
            or self.single(text)
        )

    def _single(self, text: str) -> Date | None:
        text = text.removeprefix("the ")
        return self._plain(text) or _changed(text, _AROUND_A_DATE, self.single)

    def _plain(self, text: str) -> Date | None:
        for name in (text, *chronology.names(text)):
            if period := self._conventions.periods.get(name):
                return period
        if _UNKNOWN.fullmatch(text):
            return UNKNOWN
        return points.read(text, self._conventions) or chronology.read(text) or self._dotted(text)

    def _dotted(self, text: str) -> Date | None:
        """OpenStreetMap's `1905..1908` is one date, so `after` and the like govern all of it."""
        start, dots, end = (part.strip() for part in text.partition(".."))
        if not dots:
            return None
        first = self._plain(start) if start else UNKNOWN
        last = self.single(end) if end else UNKNOWN
        return algebra.between(first, last) if first and last else None

    def _range(self, text: str) -> Date | None:
        halves = [(text[: gap.start()], text[gap.end() :]) for gap in _RANGE.finditer(text)]
        for pattern in (r"between (.+) and (.+)", r"(.+末)(.+初)", r"(\D)(\D)(?:时期|两代)?"):
            if match := re.fullmatch(pattern, text):
                halves.append((match[1], match[2]))
        for start, end in halves:
            for ends in (*_in_full(start, end), (start, end)):
                first, last = map(self.single, ends)
                if first and last and not (_lacks_century(first) ^ _lacks_century(last)):
                    return algebra.between(first, last)
        return None

    def _list(self, text: str) -> Date | None:
        alternatives = _ONE_OF.split(text)
        if len(alternatives) > 1:
            dates = [self.span(part.rstrip(")")) for part in alternatives]
            return algebra.several(list(filter(None, dates)), "[]") if all(dates) else None
        for separator in _ALL_OF:
            if len(parts := separator.split(text)) > 1:
                dates = [self.span(part) or self._with_note(part) for part in parts]
                if all(date and not _lacks_century(date) for date in dates):
                    return algebra.several(list(filter(None, dates)), "{}")
        return None

    def _with_note(self, text: str) -> Date | None:
        """`1928 (rebuilt)`, or one date in two calendars: `光绪十四年 (1888)`."""
        if not (match := _NOTE.fullmatch(text)) or not (date := self.phrase(match[1])):
            return None
        if whole := self.single(f"{match[1]} {match[2]}") or self.single(f"{match[2]} {match[1]}"):
            return whole
        if note := self.span(match[2]):
            for inner, outer in ((date, note), (note, date)):
                if _within(inner, outer):
                    return replace(inner, period=inner.period or outer.period)
            raise DateError("holds two dates that disagree. Keep one, or join them with 'or'.")
        if _OTHER_CALENDAR.fullmatch(match[2]):
            raise DateError("counts in another calendar. Give the common year.")
        return None if re.search(r"\d", match[2]) else date


def _changed(
    text: str, changes: dict[str, _Change], read: Callable[[str], Date | None]
) -> Date | None:
    for pattern, change in changes.items():
        match = re.fullmatch(pattern, text)
        if match and (date := read(match[match.lastindex or 0].strip())):
            return change(date)
    return None


def _in_full(start: str, end: str) -> list[tuple[str, str]]:
    filled = []
    for start_pattern, end_pattern, *templates in _SHARED:
        if match := re.fullmatch(f"{start_pattern}\n{end_pattern}", f"{start}\n{end}"):
            first, last = (template.format_map(match.groupdict()) for template in templates)
            filled.append((first, last))
    return filled


def _lacks_century(date: Date) -> bool:
    return date != UNKNOWN and date.edtf.startswith("XX")


def _within(inner: Date, outer: Date) -> bool:
    whole = algebra.several([inner, outer], "[]")
    return (whole.earliest, whole.latest) == (outer.earliest, outer.latest)
