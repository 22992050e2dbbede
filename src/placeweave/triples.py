"""Triple frames: the form in which RDF moves between stages.

A triple frame has the string columns `s`, `p` and `o`, and `g` if it has graphs (null for the
default graph). Each cell is one term in N-Triples syntax, so equal terms are equal strings and a
line of N-Quads is a concatenation.
"""

import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from io import BufferedReader, BytesIO
from itertools import accumulate, islice
from pathlib import Path
from typing import IO, Any, BinaryIO

import polars as pl
import pyoxigraph as ox

from placeweave.errors import InputError
from placeweave.files import replacing
from placeweave.unpacking import COMPRESSIONS, read_bytes, skip_mark, watched
from placeweave.vocabulary import PREFIXES, XSD

SCHEMA = {"s": pl.String, "p": pl.String, "o": pl.String}

# Oxigraph's canonical spelling, so that parsed and generated literals compare equal.
_ESCAPES = {chr(code): f"\\u{code:04X}" for code in (*range(0x20), 0x7F, 0xFFFE, 0xFFFF)} | {
    "\\": "\\\\",
    '"': '\\"',
    "\b": "\\b",
    "\t": "\\t",
    "\n": "\\n",
    "\f": "\\f",
    "\r": "\\r",
}
SUFFIXES = (".ttl", ".nt", ".nq", ".trig", ".rdf", ".jsonld")
MAX_DEPTH = 1000
MAX_ENTITY = 1000
TOO_LONG = "has a term of over 16 MB, or does not fit in memory. Shorten or split it."
"""What a `MemoryError` from Oxigraph's parser means."""

_BATCH = 200_000
# What opens a level, what closes one, and the text in which neither counts.
_LEVELS = {
    ox.RdfFormat.JSON_LD.name: (rb"[\[{]", rb"[\]}]", rb'"(?:[^"\\]++|\\.)*+"?'),
    ox.RdfFormat.RDF_XML.name: (rb"<[^/?!]", rb"</|/>", rb"<!(?:\[.*?(?:]]>|$)|--.*?(?:-->|$))"),
}
# Turtle's brackets and lists may nest without harm, but not its triple terms.
_TRIPLE_TERMS = (rb"<<\(", rb"\)>>", rb"^$")
_ENTITY = re.compile(rb'<!ENTITY[\s%]*+([^\s<]++)\s++"([^"]*)')


def term(iri: str) -> str:
    """A constant IRI as it stands in a frame."""
    return f"<{iri}>"


def iri(*text: pl.Expr) -> pl.Expr:
    """IRI terms from text, whole or in pieces, that is known to be a valid IRI."""
    return pl.concat_str(pl.lit("<"), *text, pl.lit(">"))


def literal(
    text: pl.Expr,
    *,
    datatype: str | pl.Expr | None = None,
    language: str | pl.Expr | None = None,
) -> pl.Expr:
    """Literal terms from any text. A null language or datatype gives a plain string."""
    escaped = text.cast(pl.String).str.replace_many(_ESCAPES)
    suffix = pl.lit("")
    if datatype is not None:
        name = pl.lit(datatype) if isinstance(datatype, str) else datatype
        suffix = pl.when(name != XSD.string).then(pl.lit("^^") + iri(name)).otherwise(suffix)
    if language is not None:
        tag = pl.lit(language) if isinstance(language, str) else language
        suffix = pl.coalesce(pl.lit("@") + tag.str.to_lowercase(), suffix)
    return pl.concat_str(pl.lit('"'), escaped, pl.lit('"'), suffix)


def is_literal(terms: pl.Expr) -> pl.Expr:
    return terms.str.starts_with('"')


def value(terms: pl.Expr) -> pl.Expr:
    """The IRI or the lexical form of each term."""
    lexical = terms.str.extract(r'^"(.*)"').str.replace_many({v: k for k, v in _ESCAPES.items()})
    bare = terms.str.strip_prefix("<").str.strip_suffix(">")
    return pl.when(is_literal(terms)).then(lexical).otherwise(bare)


def language(terms: pl.Expr) -> pl.Expr:
    """The language tag of each term, or null."""
    return terms.str.extract(r'"@([\w-]+)$')


def from_quads(quads: Iterable[ox.Quad]) -> pl.DataFrame:
    """A triple frame, with `g`, of Oxigraph's quads."""
    rows = (
        (str(s), str(p), str(o), None if type(g) is ox.DefaultGraph else str(g))
        for s, p, o, g in quads
    )
    schema = SCHEMA | {"g": pl.String}
    frames = [pl.DataFrame(schema=schema)]
    while batch := list(islice(rows, _BATCH)):
        frames.append(pl.DataFrame(batch, schema=schema, orient="row"))
    return pl.concat(frames)


def read(path: Path) -> pl.DataFrame:
    """A triple frame, with `g`, of an RDF file in the format that its suffix names."""
    with parsing(path) as quads:
        return from_quads(quads)


@contextmanager
def parsing(path: Path, *, base: str | None = None) -> Iterator[ox.QuadParser]:
    """The quads of an RDF file. A fault met while reading them becomes an `InputError`."""
    syntax = format_of(plain_name(path))
    try:
        with _opened(path) as stream:
            skip_mark(stream)
            base = base or path.resolve().as_uri()
            yield parse(stream, syntax, base_iri=base, rename_blank_nodes=True)
    except MemoryError as error:
        raise InputError(f"{path} {TOO_LONG}") from error
    except SyntaxError as error:
        raise InputError(f"{path}: {error}") from error
    except OSError as error:
        raise InputError(f"{path}: {error.strerror or error}.") from error


def parse(source: BinaryIO | bytes, syntax: ox.RdfFormat, **options: Any) -> ox.QuadParser:
    """Oxigraph's parser for RDF from outside. What would crash or stall it is a `SyntaxError`."""
    entities: dict[bytes, int] = {}

    def check(chunk: bytes) -> None:
        _check_depth(chunk, *_LEVELS.get(syntax.name, _TRIPLE_TERMS))
        for name, text in _ENTITY.findall(chunk) if syntax == ox.RdfFormat.RDF_XML else ():
            inner = re.findall(rb"&([^&;]+);", text)
            entities[name] = len(text) + sum(entities.get(other, 0) for other in inner)
            if entities[name] > MAX_ENTITY:
                raise SyntaxError(f"An XML entity expands to over {MAX_ENTITY:,} bytes.")

    stream = BytesIO(source) if isinstance(source, bytes) else source
    return ox.parse(watched(stream, check), syntax, **options)


def _check_depth(chunk: bytes, opening: bytes, closing: bytes, text: bytes) -> None:
    """Each chunk starts from nought, so that miscounts at their edges do not add up."""
    if not any(islice(re.finditer(opening, chunk), MAX_DEPTH, None)):
        return
    marks = re.findall(b"(%b)|%b" % (opening, closing), re.sub(text, b"", chunk, flags=re.DOTALL))
    if max(accumulate(1 if opens else -1 for opens in marks), default=0) > MAX_DEPTH:
        raise SyntaxError(f"It nests over {MAX_DEPTH:,} levels deep.")


def plain_name(path: Path) -> Path:
    """The path without the suffix of a compression: `facts.nt` for `facts.nt.gz`."""
    return path.with_suffix("") if path.suffix.lower() in COMPRESSIONS else path


def _opened(path: Path) -> BufferedReader:
    is_plain = plain_name(path) == path
    return path.open("rb") if is_plain else BufferedReader(BytesIO(read_bytes(path)))


def format_of(path: Path) -> ox.RdfFormat:
    suffix = path.suffix.lower().removeprefix(".")
    if found := ox.RdfFormat.from_extension("rdf" if suffix == "owl" else suffix):
        return found
    raise InputError(f"{path}: an RDF file's name ends in one of {', '.join(SUFFIXES)}.")


def write(triples: pl.DataFrame | pl.LazyFrame, file: Path | IO[bytes]) -> None:
    """Write a triple frame as N-Quads, in the order of its rows."""
    frame = triples.lazy()
    last = pl.col("o")
    if "g" in frame.collect_schema():
        last = pl.concat_str("o", "g", separator=" ", ignore_nulls=True)
    frame.select("s", "p", last).sink_csv(
        file, include_header=False, separator=" ", quote_style="never", line_terminator=" .\n"
    )


def to_quads(frames: Iterable[pl.DataFrame]) -> Iterator[ox.Quad]:
    """Oxigraph's quads of triple frames."""
    for frame in frames:
        write(frame, lines := BytesIO())
        yield from ox.parse(lines.getvalue(), ox.RdfFormat.N_QUADS, lenient=True)


def save(frames: Iterable[pl.DataFrame], path: Path) -> int:
    """Write triple frames, whole or not at all, in the format that the suffix names.

    Returns how many rows there were.
    """
    rdf_format = format_of(path)
    count = 0

    def checked() -> Iterator[pl.DataFrame]:
        nonlocal count
        for frame in frames:
            if not rdf_format.supports_datasets and "g" in frame and frame["g"].count():
                raise InputError(
                    f"{path}: {rdf_format.name} cannot hold named graphs. "
                    "End the name in .nq, .trig or .jsonld."
                )
            if rdf_format == ox.RdfFormat.RDF_XML:
                _check_for_xml(frame, path)
            count += len(frame)
            yield frame

    with replacing(path) as draft, draft.open("wb") as file:
        if rdf_format in (ox.RdfFormat.N_QUADS, ox.RdfFormat.N_TRIPLES):
            for frame in checked():
                write(frame, file)
        else:
            output: Any = _XmlFile(file) if rdf_format == ox.RdfFormat.RDF_XML else file
            ox.serialize(to_quads(checked()), output, rdf_format, prefixes=PREFIXES)
    return count


def _check_for_xml(frame: pl.DataFrame, path: Path) -> None:
    """Oxigraph writes these without complaint, into a file that no XML parser reads."""
    control = value(pl.col("o")).str.contains(r"[\x00-\x08\x0b\x0c\x0e-\x1f\x{FFFE}\x{FFFF}]")
    unnameable = ~pl.col("p").str.contains(r"[\p{L}_][\w.-]*>$")
    for subject, predicate in frame.filter(control | unnameable).select("s", "p").head(1).rows():
        raise InputError(
            f"{path}: RDF/XML cannot hold {predicate} of {subject}, as the text has a control "
            "character or the property does not end in a name. Write .ttl or .jsonld instead."
        )


class _XmlFile:
    """Escapes carriage returns, which an XML parser would otherwise drop."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file = file
        self.flush = file.flush

    def write(self, data: bytes) -> int:
        self._file.write(data.replace(b"\r", b"&#13;"))
        return len(data)
