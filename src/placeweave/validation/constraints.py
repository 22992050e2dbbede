"""The constraint components of SHACL Core. Each gives the rows that fail, and its rule."""

import operator
import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import polars as pl

from placeweave import triples
from placeweave.validation import literals
from placeweave.validation.graph import NO_PAIRS, Graph, among, outside
from placeweave.validation.paths import Path
from placeweave.validation.shapes import TRUE, Shapes, short
from placeweave.validation.syntax import NODE_KINDS
from placeweave.vocabulary import SH, XSD

VALUE = pl.col("value")
_SHOWN_CHOICES = 8
_DATATYPES = {
    XSD.string: "plain text",
    XSD.integer: "a whole number",
    XSD.decimal: "a decimal number",
    XSD.double: "a number",
    XSD.boolean: "true or false",
    XSD.date: "a date",
    XSD.dateTime: "a date and time",
}
_KINDS = {"<": "an IRI", "_": "a blank node", '"': "a literal"}


class UncoveredError(Exception):
    """A constraint that pySHACL has to check."""


@dataclass(frozen=True)
class Check:
    """One shape at its focus nodes. `pairs` holds each `focus` with each `value`, maybe twice."""

    shapes: Shapes
    graph: Graph
    shape: str
    path: Path | None
    focus: pl.Series
    pairs: pl.DataFrame
    failing: Callable[[str, pl.Series], pl.Series]

    @property
    def values(self) -> pl.Series:
        return self.pairs["value"].unique() if self.path else self.focus.alias("value")

    def unless(self, passes: pl.Expr) -> pl.DataFrame:
        return self.pairs.filter(~passes.fill_null(False)) if self.pairs.height else self.pairs

    def beside(self, predicate: str) -> pl.DataFrame:
        """The focus nodes with their values of another property."""
        return Path(predicate).follow(self.graph, self.focus)

    def conforming(self, shape: str, pairs: pl.DataFrame) -> pl.DataFrame:
        return outside(pairs, "value", self.failing(shape, pairs["value"].unique()))

    def text(self, term: str) -> str:
        return self.shapes.texts[term]


Outcome = tuple[pl.DataFrame, str]
"""The failures, as `focus` and maybe `value` and `path`, and the rule in words."""


def _class(check: Check, kind: str) -> Outcome:
    return outside(check.pairs, "value", check.graph.instances(kind)), f"must be a {short(kind)}"


def _datatype(check: Check, datatype: str) -> Outcome:
    words = _DATATYPES.get(iri := check.text(datatype))
    rule = f"must be {words} ({short(datatype)})" if words else f"must be a valid {short(datatype)}"
    return check.unless(literals.has_datatype(VALUE, iri)), rule


def _node_kind(check: Check, kind: str) -> Outcome:
    starts = NODE_KINDS[check.text(kind).removeprefix(SH.iri)]
    fits = pl.any_horizontal(VALUE.str.starts_with(start) for start in starts)
    return check.unless(fits), f"must be {' or '.join(_KINDS[start] for start in starts)}"


def _min_count(check: Check, count: str) -> Outcome:
    least = int(check.text(count))
    rule = "is missing" if least == 1 else f"must have at least {least} values"
    return _fewer(check, check.pairs, least), rule


def _max_count(check: Check, count: str) -> Outcome:
    most = int(check.text(count))
    rule = {0: "must have no value", 1: "must have only one value"}
    return _more(check.pairs, most), rule.get(most, f"must have at most {most} values")


def _fewer(check: Check, pairs: pl.DataFrame, least: int) -> pl.DataFrame:
    if least == 0:
        return NO_PAIRS
    enough = pairs if least == 1 else _more(pairs, least - 1)
    return outside(check.focus.to_frame("focus"), "focus", enough["focus"])


def _more(pairs: pl.DataFrame, most: int) -> pl.DataFrame:
    """The focus nodes (with any further key) that have more than so many distinct values."""
    keys = [column for column in pairs.columns if column != "value"]

    def crowded(rows: pl.DataFrame) -> pl.DataFrame:
        return rows.lazy().group_by(keys).len().filter(pl.col("len") > most).drop("len").collect()

    # Counting rows is cheaper than counting distinct values, and clears nearly every node.
    if pairs.is_empty() or (suspects := crowded(pairs)).is_empty():
        return NO_PAIRS
    return crowded(among(pairs, "focus", suspects["focus"]).unique())


_Test = Callable[[pl.Expr, int], pl.Expr]


def _range(test: _Test, words: str, check: Check, bound: str) -> Outcome:
    values = check.values.to_frame().with_columns(bound=pl.lit(bound))
    failed = _out_of_order(values, "bound", test)["value"]
    return among(check.pairs, "value", failed), f"must be {words} {short(bound)}"


def _ordered(test: _Test, words: str, check: Check, predicate: str) -> Outcome:
    both = check.pairs.join(check.beside(predicate).rename({"value": "other"}), on="focus")
    return _out_of_order(both, "other", test), f"must be {words} {short(predicate)}"


def _out_of_order(rows: pl.DataFrame, other: str, test: _Test) -> pl.DataFrame:
    if rows.is_empty():
        return rows
    try:
        signs = literals.compare(rows, "value", other)
    except literals.UnorderedError as error:
        raise UncoveredError from error
    return rows.filter(~test(pl.lit(signs), 0).fill_null(False))


def _length(test: _Test, words: str, check: Check, length: str) -> Outcome:
    fits = test(triples.value(VALUE).str.len_chars(), int(check.text(length)))
    rule = f"must be {words} {check.text(length)} characters long"
    return check.unless(fits & ~VALUE.str.starts_with("_")), rule


def _pattern(check: Check, pattern: str) -> Outcome:
    flags = check.text(given) if (given := check.shapes.one(check.shape, "flags")) else ""
    if "q" in flags:
        expression, flags = pl.escape_regex(check.text(pattern)), "i" * ("i" in flags)
    else:
        # XPath subtracts a character class with one hyphen, and Rust with two.
        expression = re.sub(r"((?<!\\)\[[^\[\]]*[^\\\[\]])-\[", r"\1--[", check.text(pattern))
    matches = triples.value(VALUE).str.contains(f"(?{flags}){expression}" if flags else expression)
    try:
        failed = check.unless(matches & ~VALUE.str.starts_with("_"))
    except pl.exceptions.ComputeError as error:
        # Rust's regular expressions have no look-around and no back-references.
        raise UncoveredError from error
    return failed, f"must match the pattern {check.text(pattern)}"


def _language_in(check: Check, head: str) -> Outcome:
    tags = [check.text(tag).lower() for tag in check.shapes.members(head)]
    ranges = "|".join("[a-z]+" if tag == "*" else pl.escape_regex(tag) for tag in tags)
    fits = VALUE.str.contains(f'"@(?:{ranges})(?:-[a-z0-9-]*)?$')
    return check.unless(fits), f"must be in {_choices(tags)}"


def _unique_language(check: Check, switch: str) -> Outcome:
    tagged = check.pairs.with_columns(tag=VALUE.str.split('"').list.last())
    repeated = _more(tagged.filter(pl.col("tag").str.starts_with("@"), switch == TRUE), 1)
    return repeated, "must have only one value in each language"


def _equals(check: Check, predicate: str) -> Outcome:
    other = check.beside(predicate)
    sides = ((check.pairs, other), (other, check.pairs))
    failed = pl.concat(a.join(b, on=["focus", "value"], how="anti") for a, b in sides)
    return failed, f"must have the same values as {short(predicate)}"


def _disjoint(check: Check, predicate: str) -> Outcome:
    failed = check.pairs.join(check.beside(predicate), on=["focus", "value"], how="semi")
    return failed, f"must share no value with {short(predicate)}"


def _has_value(check: Check, value: str) -> Outcome:
    return _fewer(check, check.pairs.filter(value=value), 1), f"must include {short(value)}"


def _in(check: Check, head: str) -> Outcome:
    members = check.shapes.members(head)
    rule = f"must be {_choices([short(member) for member in members])}"
    return check.unless(VALUE.is_in(members)), rule


def _closed(check: Check, switch: str) -> Outcome:
    shapes = check.shapes
    allowed = {shapes.one(shape, "path") for shape in shapes.all(check.shape, "property")}
    allowed.update(*map(shapes.members, shapes.all(check.shape, "ignoredProperties")))
    values = check.values
    extra = [
        among(check.graph.pairs(predicate), "focus", values).with_columns(path=pl.lit(predicate))
        for predicate in check.graph.predicates
        if switch == TRUE and predicate not in allowed
    ]
    rule = "has a property that its shape does not list"
    if not extra:
        return NO_PAIRS, rule
    found = pl.concat(extra).rename({"focus": "node"})
    return check.pairs.rename({"value": "node"}).join(found, on="node"), rule


def _node(check: Check, shape: str) -> Outcome:
    failed = among(check.pairs, "value", check.failing(shape, check.values))
    return failed, f"must fit {_shape_name(check, shape)}"


def _not(check: Check, shape: str) -> Outcome:
    return check.conforming(shape, check.pairs), f"must not fit {_shape_name(check, shape)}"


def _logical(words: str, check: Check, head: str) -> Outcome:
    members = check.shapes.members(head)
    values = check.values
    fits = [~VALUE.is_in(check.failing(shape, values).implode()) for shape in members]
    count = pl.sum_horizontal(0, *fits)
    passes = {"all": count == len(members), "one": count >= 1, "exactly one": count == 1}[words]
    names = "; ".join(_shape_name(check, shape) for shape in members)
    return check.unless(passes), f"must fit {words} of: {names}"


def _qualified(words: str, check: Check, count: str) -> Outcome:
    shapes, limit = check.shapes, int(check.text(count))
    if not (shape := shapes.one(check.shape, "qualifiedValueShape")):
        return NO_PAIRS, ""
    pairs = check.conforming(shape, check.pairs)
    if TRUE in shapes.all(check.shape, "qualifiedValueShapesDisjoint"):
        parents = shapes.having("property", check.shape)
        siblings = (sibling for parent in parents for sibling in shapes.all(parent, "property"))
        for other in {
            s for sibling in siblings for s in shapes.all(sibling, "qualifiedValueShape")
        }:
            if other != shape:
                pairs = among(pairs, "value", check.failing(other, pairs["value"].unique()))
    failed = _fewer(check, pairs, limit) if words == "at least" else _more(pairs, limit)
    return failed, f"must have {words} {limit} of its values fit {_shape_name(check, shape)}"


def _shape_name(check: Check, shape: str) -> str:
    """A shape's name, or for one without a name what it is about."""
    if shape.startswith("<"):
        return short(shape)
    names = ("path", "class", "datatype", "nodeKind", "hasValue", "node", "pattern")
    about = [term for name in names for term in check.shapes.all(shape, name) if term[0] != "_"]
    return f"the shape for {short(about[0])}" if about else "an unnamed shape"


def _choices(names: list[str]) -> str:
    more = len(names) - _SHOWN_CHOICES
    return f"one of {', '.join(names[:_SHOWN_CHOICES])}" + (f" and {more} more" if more > 0 else "")


COMPONENTS: dict[str, Callable[[Check, str], Outcome]] = {
    "class": _class,
    "datatype": _datatype,
    "nodeKind": _node_kind,
    "minCount": _min_count,
    "maxCount": _max_count,
    "minInclusive": partial(_range, operator.ge, "at least"),
    "maxInclusive": partial(_range, operator.le, "at most"),
    "minExclusive": partial(_range, operator.gt, "more than"),
    "maxExclusive": partial(_range, operator.lt, "less than"),
    "minLength": partial(_length, operator.ge, "at least"),
    "maxLength": partial(_length, operator.le, "at most"),
    "pattern": _pattern,
    "languageIn": _language_in,
    "uniqueLang": _unique_language,
    "equals": _equals,
    "disjoint": _disjoint,
    "lessThan": partial(_ordered, operator.lt, "less than"),
    "lessThanOrEquals": partial(_ordered, operator.le, "no more than"),
    "hasValue": _has_value,
    "in": _in,
    "closed": _closed,
    "node": _node,
    "not": _not,
    "and": partial(_logical, "all"),
    "or": partial(_logical, "one"),
    "xone": partial(_logical, "exactly one"),
    "qualifiedMinCount": partial(_qualified, "at least"),
    "qualifiedMaxCount": partial(_qualified, "at most"),
}
"""Each component, under the name of the parameter that brings it in."""
