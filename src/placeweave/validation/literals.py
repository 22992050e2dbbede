"""XML Schema's datatypes over columns of terms: which literals are well formed, and their order."""

import polars as pl

from placeweave import triples
from placeweave.datatypes import FORMS, INTEGERS, MOMENTS, NUMBERS
from placeweave.vocabulary import RDF, RDFS, XSD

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
    if name in FORMS:
        fits &= terms.str.contains(rf'^"(?:{FORMS[name]})"')
    least, most = INTEGERS.get(name, (None, None))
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
    if name in NUMBERS:
        # Large integers that round to one float are told apart by `fine`.
        fine = text.cast(pl.Int128, strict=False) if name in INTEGERS else pl.lit(None, pl.Int128)
        return {"kind": pl.lit("number"), "number": text.cast(pl.Float64), "fine": fine}
    if name in MOMENTS:
        return _moment(name.removesuffix("Stamp"), text.str.extract_groups(_MOMENT_PARTS))
    if name == "boolean":
        return {"kind": pl.lit(name), "number": text.is_in(["true", "1"]).cast(pl.Float64)}
    if name == "string":
        return {"kind": pl.lit(name), "text": triples.value(pl.col("term"))}
    if name in FORMS:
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
