"""Mistakes in a shapes file that would otherwise switch a check off without a word."""

import re
from collections.abc import Iterator

import polars as pl

from placeweave.errors import suggestion
from placeweave.vocabulary import RDF, SH, XSD

NODE_KINDS = {
    "IRI": "<",
    "BlankNode": "_",
    "Literal": '"',
    "BlankNodeOrIRI": "_<",
    "BlankNodeOrLiteral": '_"',
    "IRIOrLiteral": '<"',
}
"""Each node kind, with the characters that its terms start with."""

_XSD = re.escape(XSD.iri)
# Parameters, the terms that they take, and how to say so.
_VALUES = (
    (
        "minCount maxCount minLength maxLength qualifiedMinCount qualifiedMaxCount",
        rf'"\+?\d+"\^\^<{_XSD}\w+>',
        "a whole number, without quotes",
    ),
    (
        "closed deactivated uniqueLang qualifiedValueShapesDisjoint",
        rf'"(true|false|0|1)"\^\^<{_XSD}boolean>',
        "true or false, without quotes",
    ),
    (
        "class datatype equals disjoint lessThan lessThanOrEquals severity "
        "targetClass targetSubjectsOf targetObjectsOf",
        "<.*",
        "one IRI",
    ),
    ("minInclusive maxInclusive minExclusive maxExclusive pattern message", '".*', "a literal"),
    ("flags", '"[ismxq]*"', "letters from ismxq"),
    ("node not property qualifiedValueShape path", "[<_].*", "an IRI or a node in [ ]"),
    (
        "nodeKind",
        f"<{re.escape(SH.iri)}({'|'.join(NODE_KINDS)})>",
        f"one of sh:{', sh:'.join(NODE_KINDS)}",
    ),
)
_EXPECTED = {name: (form, words) for names, form, words in _VALUES for name in names.split()}
_OTHER_PROPERTIES = """
    alternativePath and annotationProperty annotationValue annotationVarName ask condition conforms
    construct declare defaultValue description detail entailment expression filterShape focusNode
    group hasValue ignoredProperties in intersection inversePath labelTemplate languageIn name
    namespace nodeValidator nodes object oneOrMorePath optional or order parameter predicate prefix
    prefixes propertyValidator result resultAnnotation resultMessage resultPath resultSeverity
    returnType rule select shapesGraph shapesGraphWellFormed sourceConstraint
    sourceConstraintComponent sourceShape sparql subject suggestedShapesGraph target targetNode
    union update validator value xone zeroOrMorePath zeroOrOnePath
"""
_PROPERTIES = sorted({*_EXPECTED, *_OTHER_PROPERTIES.split()})
_CLASSES = """
    AbstractResult ConstraintComponent Function NodeKind NodeShape Parameter Parameterizable
    PrefixDeclaration PropertyGroup PropertyShape ResultAnnotation Rule Severity Shape
    SPARQLAskExecutable SPARQLAskValidator SPARQLConstraint SPARQLConstructExecutable
    SPARQLExecutable SPARQLFunction SPARQLRule SPARQLSelectExecutable SPARQLSelectValidator
    SPARQLTarget SPARQLTargetType SPARQLUpdateExecutable Target TargetType TripleRule
    ValidationReport ValidationResult Validator
"""
# The predicates whose values, when in SHACL's namespace, come from a fixed list.
_NAMES = {RDF.type: _CLASSES.split(), SH.severity: ["Violation", "Warning", "Info"]}
_NEAR_MISS = re.compile(r"https?://(www\.)?w3\.org/(ns|TR)/shacl(#|/#?|(?!-))", re.IGNORECASE)


def problems(rows: pl.DataFrame) -> list[str]:
    """What is wrong with the triples `s`, `p`, `o` of one file, each problem once."""
    s, p, o = map(pl.col, "spo")
    in_shacl = p.is_in([f"<{SH[name]}>" for name in _PROPERTIES]) | o.str.starts_with(f"<{SH.iri}")
    # A file may hold its data too. An instance of some other class is no shape.
    is_data = (p == f"<{RDF.type}>").any().over(s) & ~in_shacl.any().over(s)
    found = [
        problem
        for predicate, value in rows.filter(~is_data | is_data.all()).select(p, o).iter_rows()
        for problem in _in_statement(predicate[1:-1], value)
    ]
    if rows.filter(p == f"<{SH.path}>").unique()["s"].is_duplicated().any():
        found.append("a shape has more than one sh:path. Give each path a shape of its own.")
    if not found and not rows["p"].str.starts_with(f"<{SH.iri}").any():
        found.append("holds no SHACL shapes. Give the file with the shapes.")
    return list(dict.fromkeys(found))


def _in_statement(predicate: str, value: str) -> Iterator[str]:
    if predicate in _NAMES and value.startswith(f"<{SH.iri}"):
        yield from _unknown(value[1:-1].removeprefix(SH.iri), _NAMES[predicate])
    if predicate.startswith(SH.iri):
        name = predicate.removeprefix(SH.iri)
        yield from _unknown(name, _PROPERTIES)
        if name in _EXPECTED and not re.fullmatch(_EXPECTED[name][0], value):
            shown = "a list or a node in [ ]" if value.startswith("_") else value
            yield f"sh:{name} takes {_EXPECTED[name][1]}, and has {shown}."
    elif near := _NEAR_MISS.match(predicate):
        yield f"<{near[0]}> is not SHACL's namespace. Write <{SH.iri}>."


def _unknown(name: str, known: list[str]) -> Iterator[str]:
    if name not in known:
        advice = suggestion(name, known)
        yield f"sh:{name} is not a term of SHACL 1.0. " + (
            advice if advice.endswith("?") else "Correct or remove it."
        )
