"""Years from date cells, headings, dynasties and free text, read as far as they can be."""

import re
from functools import cache, lru_cache
from typing import NamedTuple

from placeweave import dates
from placeweave.authority.names import lexicon
from placeweave.text import fold

Span = tuple[int, int]
"""The first and last year that something can fall in."""
OpenSpan = tuple[int | None, int | None]

ABOUT = 3
"""How many years either way "circa" allows."""
_OPEN_END = 30

_YEAR = re.compile(r"(?<!\d)(?:1\d{3}|20\d\d)(?!\d)")
# A spreadsheet may format a year as it does any number.
_THOUSANDS = re.compile(r"^([12])[,.'\s](\d{3})$")
_PLAIN_YEARS = re.compile(r"([0-9]{3,4})/([0-9]{3,4})|([0-9]{1,4})")
_BEFORE_YEAR = r"(?:(?:ca?\.?|circa|approximately|约) ?)?(?:公元前|前)?"
_LIFE = re.compile(
    rf"(?P<birth>{_BEFORE_YEAR}\d{{1,4}}[^-~\d]{{0,8}}?(?:(?:/|or )\d+)?)? ?[-~] ?"
    rf"(?P<death>{_BEFORE_YEAR}\d{{1,4}}\??(?: ?b\.?c\.?e?)?)?"
)
_FULL_RANGE = re.compile(r"(\d{4})(?:[-./]\d\d?){1,2} ?[-~] ?(\d{4})?")
_BORN = re.compile(
    r"(?:\b(?:born|b\.|geb\.|est\.|founded)|\*|生于)\D{0,20}?(\d{3,4})|(\d{3,4})年?生"
)
_DIED = re.compile(r"(?:\b(?:died|d\.|gest\.)|†|卒于)\D{0,20}?(\d{3,4})|(\d{3,4})年?卒")
_ACTIVE = re.compile(r"\b(?:fl|flourished|active|act)\b\.?(.*)|(\d+\w\w cent.*)")
_SEPARATORS = re.compile(r"[\s,;/|、.:()\[\]〔〕【】]+")

# Names that several dynasties had.
_SEVERAL = {
    "梁": ((502, 557), (907, 923)),
    "齐": ((479, 502), (550, 577)),
    "魏": ((220, 266), (386, 557)),
    "周": ((-1045, -255), (557, 581), (690, 705), (951, 960)),
    "宋": ((420, 479), (960, 1279)),
    "晋": ((265, 420), (936, 947)),
    "汉": ((-205, 220), (947, 951)),
    "后汉": ((25, 220), (947, 951)),
    "后梁": ((555, 587), (907, 923)),
    "秦": ((-220, -205), (351, 431)),
    "吴": ((222, 280), (902, 937)),
}
# After these, a dynasty's character starts the name of a place: 明州, 金陵, 清凉.
_PLACE_ENDINGS = "州陵华山阳郡县凉城"


class Life(NamedTuple):
    birth: Span | None = None
    death: Span | None = None
    active: Span | None = None


@lru_cache(maxsize=1 << 14)
def span(text: str) -> Span | None:
    """The years of a date in any wording. Year 0 is how databases write "unknown"."""
    if not text.strip("0-"):
        return None
    text = _THOUSANDS.sub(r"\1\2", text)
    if plain := _PLAIN_YEARS.fullmatch(text):
        start, end = int(plain[1] or plain[3]), int(plain[2] or plain[3])
        return (start, end) if start <= end <= dates.date.LAST_YEAR else None
    try:
        date = dates.parse(text)
    except dates.DateError:
        # The year is plain even where the order of day and month is not.
        text = text[:4] if len(text) == 8 and text.isdigit() else text
        found = [int(year) for year in _YEAR.findall(text)]
        return (min(found), max(found)) if found else None
    first, last = date.earliest, date.latest
    if first is None:
        return None if last is None else (last - _OPEN_END, last)
    if last is None:
        return first, first + _OPEN_END
    slack = ABOUT if date.edtf[-1] in "~?%" else 0
    return first - slack, last + slack


def span_text(years: Span | None) -> str:
    """The years in EDTF, which `span` reads back."""
    return dates.date.years(*years).edtf if years and years[1] <= dates.date.LAST_YEAR else ""


@lru_cache(maxsize=1 << 14)
def life(text: str) -> Life:
    """The dates in `1706-1790`, `American, born 1933` or `fl. 1520`."""
    if not any(map(str.isdigit, text)):
        return Life()
    text = fold(text).replace("־", "-")
    if active := _ACTIVE.search(text):
        return Life(active=span((active[1] or active[2]).strip()))
    if days := _FULL_RANGE.search(text):
        return Life(span(days[1]), span(days[2] or ""))
    for found in _LIFE.finditer(text):
        birth, death = (found[end] or "" for end in ("birth", "death"))
        if re.search(r"\d{3}|前|b\.?c", birth + " " + death):
            if len(death) == 2 and len(birth) == 4:
                death = birth[:2] + death
            era = " BC" if re.search(r"b\.?c", death) and "b" not in birth else ""
            return Life(span(birth.strip() + era), span(death))
    born, died = (
        span(event[1] or event[2]) if (event := pattern.search(text)) else None
        for pattern in (_BORN, _DIED)
    )
    return Life(born, died) if born or died else Life(active=span(" ".join(_YEAR.findall(text))))


@lru_cache(maxsize=1 << 12)
def periods(text: str) -> dict[str, tuple[Span, ...]]:
    """The periods that a cell lists, each with its years if those are known."""
    folded = fold(text)
    if folded not in _dynasties() and (whole := span(folded)):
        return {folded: (whole,)}
    names = [folded] if folded.isascii() else _SEPARATORS.split(folded)
    return {name: _years_of(name) for name in names if name}


def period_in(context: str, name: str) -> str:
    """The dynasty or country that folded text puts before a name, or else opens with."""
    before, found, _ = context.partition(name)
    clauses = _SEPARATORS.split(before)
    for clause in reversed(clauses if found else clauses[:1]):
        if clause in _dynasties() and not clause.isascii():
            return clause
    opening = _period_pattern().search(before)
    return (opening[1] or opening[2]) if opening else ""


def _years_of(name: str) -> tuple[Span, ...]:
    if name in _dynasties():
        return _dynasties()[name]
    return (known,) if (known := span(name)) else ()


@cache
def _dynasties() -> dict[str, tuple[Span, ...]]:
    known = {
        fold(name): ((period.earliest, period.latest),)
        for period in dates.dynasties()
        for name in (period.name, period.chinese, *period.other_names)
    }
    return {**known, **_SEVERAL, **dict.fromkeys(lexicon.COUNTRIES, ())}


@cache
def _period_pattern() -> re.Pattern[str]:
    names = sorted(_dynasties(), key=len, reverse=True)
    chinese = "|".join(name for name in names if not name.isascii())
    english = "|".join(name for name in names if name.isascii())
    return re.compile(rf"^({chinese})(?![{_PLACE_ENDINGS}])|\b({english})[ -]dynasty")
