"""XML Schema's datatypes over columns of terms: which literals are well formed, and their order."""

import polars as pl

from placeweave import triples
from placeweave.vocabulary import RDF, RDFS, XSD

_INTEGERS: dict[str, tuple[int | None, int | None]] = {
    "integer": (None, None),
    "nonNegativeInteger": (0, None),
    "positiveInteger": (1, None),
    "nonPositiveInteger": (None, 0),
    "negativeInteger": (None, -1),
}
for _name, _bits in {"byte": 8, "short": 16, "int": 32, "long": 64}.items():
    _INTEGERS[_name] = (-(2 ** (_bits - 1)), 2 ** (_bits - 1) - 1)
    _INTEGERS[f"unsigned{_name.title()}"] = (0, 2**_bits - 1)

_DECIMAL = r"[+-]?(\d+(\.\d*)?|\.\d+)"
_FLOAT = rf"{_DECIMAL}([eE][+-]?\d+)?|[+-]?INF|NaN"
_YEAR = r"-?([1-9]\d*)?\d{4}"
_LEAP_YEAR = r"-?([1-9]\d*)?(\d\d(0[48]|[2468][048]|[13579][26])|([02468][048]|[13579][26])00)"
_MONTH = r"(0[1-9]|1[0-2])"
_DAY = rf"({_MONTH}-(0[1-9]|1\d|2[0-8])|(0[13-9]|1[0-2])-(29|30)|(0[13578]|1[02])-31)"
_DATE = rf"({_YEAR}-{_DAY}|{_LEAP_YEAR}-02-29)"
_TIME = r"(([01]\d|2[0-3]):[0-5]\d:[0-5]\d(\.\d+)?|24:00:00(\.0+)?)"
_ZONE = r"(Z|[+-]((0\d|1[0-3]):[0-5]\d|14:00))"
_HOURS = r"T(\d+H(\d+M)?(\d+(\.\d+)?S)?|\d+M(\d+(\.\d+)?S)?|\d+(\.\d+)?S)"
_MONTHS, _DAYS = r"(\d+Y(\d+M)?|\d+M)", rf"(\d+D({_HOURS})?|{_HOURS})"
_MOMENTS = {
    "dateTime": rf"{_DATE}T{_TIME}{_ZONE}?",
    "dateTimeStamp": rf"{_DATE}T{_TIME}{_ZONE}",
    "date": rf"{_DATE}{_ZONE}?",
    "gYearMonth": rf"{_YEAR}-{_MONTH}{_ZONE}?",
    "gYear": rf"{_YEAR}{_ZONE}?",
}
_NUMBERS = dict.fromkeys(_INTEGERS, r"[+-]?\d+") | {
    "decimal": _DECIMAL,
    "float": _FLOAT,
    "double": _FLOAT,
}
_FORMS = {
    **_NUMBERS,
    **_MOMENTS,
    "boolean": "true|false|0|1",
    "time": rf"{_TIME}{_ZONE}?",
    "gMonth": rf"--{_MONTH}{_ZONE}?",
    "gMonthDay": rf"--({_DAY}|02-29){_ZONE}?",
    "gDay": rf"---(0[1-9]|[12]\d|3[01]){_ZONE}?",
    "duration": rf"-?P({_MONTHS}{_DAYS}?|{_DAYS})",
    "yearMonthDuration": rf"-?P{_MONTHS}",
    "dayTimeDuration": rf"-?P{_DAYS}",
    "hexBinary": "([0-9a-fA-F]{2})*",
    "base64Binary": "(([A-Za-z0-9+/] ?){4})*(([A-Za-z0-9+/] ?){2}(= ?=|[A-Za-z0-9+/] ?=))?",
    "language": "[a-zA-Z]{1,8}(-[a-zA-Z0-9]{1,8})*",
}
_MOMENT_PARTS = (
    r"^(?<year>-?\d+)(?:-(?<month>\d\d))??(?:-(?<day>\d\d))??"
    r"(?:T(?<hour>\d\d):(?<minute>\d\d):(?<second>[\d.]+))?"
    r"(?<zone>Z|(?<zone_hour>[+-]\d\d):(?<zone_minute>\d\d))?$"
)
_KEYS = pl.Schema(
    {
        "term": pl.String,
        "kind": pl.String,
        "number": pl.Float64,
        "fine": pl.Int128,
        "text": pl.String,
    }
)


class UnorderedError(Exception):
    """A datatype has an order that is not implemented here."""


def has_datatype(terms: pl.Expr, datatype: str) -> pl.Expr:
    """Whether each term is a well-formed literal of the datatype."""
    if datatype == XSD.string:
        return terms.str.ends_with('"')
    if datatype == RDF.langString:
        return triples.is_literal(terms) & ~terms.str.ends_with('"') & ~terms.str.ends_with(">")
    if datatype == RDFS.Literal:
        return triples.is_literal(terms)
    suffix = f'"^^<{datatype}>'
    name = datatype.removeprefix(XSD.iri)
    fits = terms.str.ends_with(suffix)
    if name in _FORMS:
        form = _FORMS[name].replace(r"\d", "[0-9]")
        fits &= terms.str.contains(rf'^"(?:{form})"')
    least, most = _INTEGERS.get(name, (None, None))
    number = terms.str.strip_suffix(suffix).str.strip_prefix('"')
    # An integer too long for 128 bits is out of range unless that side has no limit.
    whole, negative = number.cast(pl.Int128, strict=False), number.str.starts_with("-")
    if least is not None:
        fits &= (whole >= least).fill_null(~negative)
    if most is not None:
        fits &= (whole <= most).fill_null(negative)
    return fits


def compare(frame: pl.DataFrame, left: str, right: str) -> pl.Series:
    """-1, 0 or 1 as the left term is below, at or above the right. Null where SPARQL cannot say."""
    a, b = (
        frame.select(term=side).join(
            _keys(frame[side]), on="term", how="left", maintain_order="left"
        )
        for side in (left, right)
    )
    signs = [
        ((a[key] > b[key]).cast(pl.Int8) - (a[key] < b[key]).cast(pl.Int8)).replace(0, None)
        for key in ("number", "fine", "text")
    ]
    return pl.select(pl.when(a["kind"] == b["kind"]).then(pl.coalesce(*signs, 0))).to_series()


def _keys(terms: pl.Series) -> pl.DataFrame:
    """Sort keys for the distinct terms that have an order. Only terms of one `kind` compare."""
    term = pl.col("term")
    distinct = terms.unique().to_frame("term")
    suffixes = distinct.with_columns(suffix=term.str.split('"').list.last()).filter(
        triples.is_literal(term)
    )
    keys = [_KEYS.to_frame()]
    for (suffix,), group in suffixes.group_by("suffix"):
        name = suffix.removeprefix(f"^^<{XSD.iri}").removesuffix(">") or "string"
        text = term.str.strip_suffix(f'"{suffix}').str.strip_prefix('"')
        if columns := _key_columns(name, text):
            keys.append(group.filter(has_datatype(term, XSD[name])).select("term", **columns))
    return pl.concat(keys, how="diagonal").filter(pl.col("number").is_not_nan().fill_null(True))


def _key_columns(name: str, text: pl.Expr) -> dict[str, pl.Expr] | None:
    if name in _NUMBERS:
        # Large integers that round to one float are told apart by `fine`.
        fine = text.cast(pl.Int128, strict=False) if name in _INTEGERS else pl.lit(None, pl.Int128)
        return {"kind": pl.lit("number"), "number": text.cast(pl.Float64), "fine": fine}
    if name in _MOMENTS:
        return _moment(name.removesuffix("Stamp"), text.str.extract_groups(_MOMENT_PARTS))
    if name == "boolean":
        return {"kind": pl.lit(name), "number": text.is_in(["true", "1"]).cast(pl.Float64)}
    if name == "string":
        return {"kind": pl.lit(name), "text": triples.value(pl.col("term"))}
    if name in _FORMS:
        raise UnorderedError(name)
    return None


def _moment(name: str, parts: pl.Expr) -> dict[str, pl.Expr]:
    def part(field: str, default: int = 0) -> pl.Expr:
        return parts.struct[field].cast(pl.Float64).fill_null(default)

    # Counting years from March puts the leap day last, and holds for years before Christ.
    year = part("year") - (part("month", 1) <= 2)
    days = year * 365 + year // 4 - year // 100 + year // 400
    days += (153 * ((part("month", 1) + 9) % 12) + 2) // 5 + part("day", 1)
    zone = parts.struct["zone"]
    zone_minutes = part("zone_minute") * pl.when(zone.str.starts_with("-")).then(-1).otherwise(1)
    minutes = (days * 24 + part("hour") - part("zone_hour")) * 60 + part("minute") - zone_minutes
    return {
        "kind": pl.when(zone.is_null()).then(pl.lit(name)).otherwise(pl.lit(f"zoned {name}")),
        "number": minutes,
        "fine": (part("second") * 1e12).round().cast(pl.Int128),
    }
