"""Reading large RDF files, which takes longer than checking them.

Polars splits N-Triples, N-Quads and Turtle without nesting on all cores. It keeps only the terms
that are plainly valid and canonical. Oxigraph reads every other term, and every other file.
"""

import re
from collections.abc import Sequence
from pathlib import Path

import polars as pl
import pyoxigraph as ox

from placeweave import triples
from placeweave.vocabulary import RDF, XSD

_PATH = r"(?:[A-Za-z0-9/._~:@!$&'()*+,;=?\u00a0-\ud7ff-]|%[0-9A-Fa-f]{2})*"
_IRI = rf"<https?://[A-Za-z0-9.-]+(?::[0-9]+)?(?:/{_PATH})?(?:#{_PATH})?>"
_BLANK = r"_:[A-Za-z0-9_]+"
_STRING = r'"(?:[^"\\\x00-\x1f\x7f\ufffe\uffff]|\\[\\"nrt])*"'
_LANGUAGE = r"@[a-z]{2,3}(?:-[a-z]{4})?(?:-[a-z]{2})?"
_NODE = f"(?:{_IRI}|{_BLANK})"
_TRIPLE = rf"{_NODE} {_IRI} (?:{_NODE}|{_STRING}(?:{_LANGUAGE}|\^\^{_IRI})?)"
_STRING_TYPE = f"^^<{XSD.string}>"

_WORD = r"""[^ \t\r"'<>;,.#\[\]()\\]+"""
_NAME = rf"{_WORD}(?:\.+{_WORD})*"
_LITERAL = rf'"(?:[^"\\]|\\.)*"(?:@[A-Za-z0-9-]+|\^\^(?:<[^<> ]*>|{_NAME}))?'
_TOKEN = rf"{_LITERAL}|<[^<> ]*>|{_NAME}|#[^\r]*|[^ \t\r]"
_HEADER = re.compile(
    rb"(?i:[ \t]*(?:(?:@?prefix|@?base)[ \t][^>\n]*>[ \t.]*)?(?:#[^\r\n]*)?\r?\n)*"
)
_HEADER_BYTES = 1 << 16

LINE, TOKEN = pl.col("line"), pl.col("token")


class _IrregularError(Exception):
    """A file that Oxigraph has to read as a whole."""


def read_graph(files: Sequence[Path]) -> pl.DataFrame:
    """The triples of all the files' graphs, as `s`, `p` and `o`."""
    frames = [pl.DataFrame(schema=triples.SCHEMA)]
    for number, file in enumerate(files):
        frame = _read(file)
        for column in ("s", "o") if number else ():
            if frame[column].str.starts_with("_").any():
                frame = frame.with_columns(pl.col(column).str.replace("^_:", f"_:file{number}-"))
        frames.append(frame)
    return pl.concat(frames)


def _read(file: Path) -> pl.DataFrame:
    syntax = triples.format_of(triples.plain_name(file))
    is_plain = file.is_file() and triples.plain_name(file) == file
    try:
        if is_plain and syntax in (ox.RdfFormat.N_TRIPLES, ox.RdfFormat.N_QUADS):
            return _lines(file, syntax)
        if is_plain and syntax == ox.RdfFormat.TURTLE:
            return _turtle(file)
    except (_IrregularError, SyntaxError, MemoryError, pl.exceptions.ComputeError):
        # If the file is at fault, Oxigraph will say where.
        pass
    with triples.parsing(file) as quads:
        return _canonical(quads, syntax)


def _canonical(quads: ox.QuadParser, syntax: ox.RdfFormat) -> pl.DataFrame:
    text = ox.serialize(quads, format=ox.RdfFormat.N_QUADS) or b""
    return _split(pl.scan_lines(text), syntax).drop("line").collect()


def _split(lines: pl.LazyFrame, syntax: ox.RdfFormat) -> pl.LazyFrame:
    terms = LINE.str.strip_suffix(" .").str.splitn(" ", 3).struct.rename_fields(["s", "p", "o"])
    split = lines.with_columns(terms=terms).unnest("terms")
    if syntax.supports_datasets:
        return split.with_columns(pl.col("o").str.replace(r' (?:<[^ "]*>|_:[^ "]*)$', ""))
    return split


def _lines(file: Path, syntax: ox.RdfFormat) -> pl.DataFrame:
    graph = f"(?: {_NODE})?" if syntax.supports_datasets else ""
    plain = LINE.str.contains(rf"^{_TRIPLE}{graph} \.$") & ~pl.col("o").str.ends_with(_STRING_TYPE)
    lines = _split(pl.scan_lines(file, glob=False), syntax)
    frame = lines.select("s", "p", "o", odd=pl.when(~plain).then(LINE)).collect()
    odd = frame.drop_in_place("odd")
    if odd.null_count() == odd.len():
        return frame
    rest = _canonical(triples.parse(odd.str.join("\n").item().encode(), syntax), syntax)
    return pl.concat([frame.filter(odd.is_null()), rest])


def _turtle(file: Path) -> pl.DataFrame:
    with file.open("rb") as stream:
        start = stream.read(_HEADER_BYTES)
    header = _HEADER.findall(start)[0]
    # A file that nests does so from the start, as a rule, and need not be split to find that out.
    if re.search(rb'\s[\[(]\s|"""', start):
        raise _IrregularError
    lines = pl.scan_lines(file, glob=False).slice(header.count(b"\n"))
    found = lines.select(token=LINE.str.extract_all(_TOKEN)).explode("token").drop_nulls()
    tokens = found.filter(~TOKEN.str.starts_with("#")).collect()["token"]
    subjects, predicates, objects = _roles(tokens)

    expand = _Prologue(header, file.resolve().as_uri()).expand
    verbs = tokens.filter(predicates)
    distinct = verbs.unique()
    s, p = expand(tokens.filter(subjects)), expand(distinct.replace("a", triples.term(RDF.type)))
    if s.str.starts_with('"').any() or not p.str.starts_with("<").all():
        raise _IrregularError
    return pl.DataFrame(
        {
            "s": s.gather(subjects.cum_sum().filter(objects) - 1),
            "p": verbs.replace_strict(distinct, p).gather(predicates.cum_sum().filter(objects) - 1),
            "o": expand(tokens.filter(objects)),
        }
    )


def _roles(tokens: pl.Series) -> tuple[pl.Series, pl.Series, pl.Series]:
    """Which tokens are subjects, predicates and objects, counting back from each mark."""

    def previous(mask: pl.Series, first: bool = False) -> pl.Series:
        return mask.shift(1, fill_value=first)

    stop, semicolon, comma = (tokens == mark for mark in ".;,")
    mark = stop | semicolon | comma
    objects = ~mark & mark.shift(-1, fill_value=False)
    predicates = ~mark & objects.shift(-1, fill_value=False)
    subjects = ~mark & predicates.shift(-1, fill_value=False)
    in_place = (
        (subjects & previous(stop, first=True))
        | (predicates & (previous(subjects) | previous(semicolon)))
        | (objects & (previous(predicates) | previous(comma)))
        | (mark & previous(objects))
        | (stop & previous(semicolon))
    )
    if not (in_place.all() and stop.last()):
        raise _IrregularError
    return subjects, predicates, objects


class _Prologue:
    """The prefixes and base at the top of a Turtle file."""

    def __init__(self, header: bytes, base: str) -> None:
        self._header, self._base = header, base
        parser = ox.parse(header, ox.RdfFormat.TURTLE, base_iri=base)
        list(parser)
        self._namespaces = {
            name: f"<{iri}" for name, iri in parser.prefixes.items() if iri.endswith(("/", "#"))
        }

    def expand(self, tokens: pl.Series) -> pl.Series:
        """Tokens as terms in N-Triples syntax."""
        prefix, local = (TOKEN.str.splitn(":", 2).struct[field] for field in (0, 1))
        namespace = prefix.replace_strict(self._namespaces, return_dtype=pl.String)
        # No token matches "$.", which stands in when there are no prefixes.
        prefixes = "|".join(map(pl.escape_regex, self._namespaces)) or "$."
        forms = {
            rf"(?:{prefixes}):[A-Za-z0-9_][A-Za-z0-9_.-]*": namespace + local + ">",
            rf"{_NODE}|{_STRING}(?:{_LANGUAGE})?": TOKEN,
            r"[+-]?[0-9]+": '"' + TOKEN + f'"^^<{XSD.integer}>',
            r"[+-]?[0-9]+\.[0-9]+": '"' + TOKEN + f'"^^<{XSD.decimal}>',
        }
        rest, parts = tokens.to_frame("token").with_row_index(), []
        for form, term in forms.items():
            fits = rest.lazy().select(TOKEN.str.contains(f"^(?:{form})$")).collect().to_series()
            parts.append(rest.filter(fits).lazy().select("index", term=term).collect())
            rest = rest.filter(~fits)

        # Of a plain string with a datatype, Oxigraph need only see the datatype.
        halves = TOKEN.str.splitn('"', 3)
        simple = TOKEN.str.contains(r'^"[^"\\\x00-\x1f\x7f\ufffe\uffff]*"')
        text = pl.when(simple).then(halves.struct[1])
        rest = (
            rest.lazy()
            .select(
                "index",
                text=text,
                token=pl.when(simple).then('""' + halves.struct[2]).otherwise(TOKEN),
            )
            .collect()
        )
        distinct = rest["token"].unique()
        parsed = TOKEN.replace_strict(distinct, self._parsed(distinct), return_dtype=pl.String)
        term = pl.coalesce('"' + pl.col("text") + parsed.str.slice(1), parsed)
        terms = pl.concat([*parts, rest.select("index", term=term)])
        return terms["term"].gather(terms["index"].arg_sort())

    def _parsed(self, tokens: pl.Series) -> pl.Series:
        statements = ("<s:> <p:> " + tokens + " .\n").str.join().item() or ""
        text = self._header + statements.encode()
        quads = ox.parse(text, ox.RdfFormat.TURTLE, base_iri=self._base)
        terms = _canonical(quads, ox.RdfFormat.TURTLE)["o"]
        if terms.len() != tokens.len():
            raise _IrregularError
        return terms
