"""Small synthetic inputs that stand for huge ones."""

import gzip

from tests.projects import HEAD

DEEP = 100_000
ALIASES = [
    "a0: &a0 [x]",
    *(f"a{n}: &a{n} [{', '.join([f'*a{n - 1}'] * 9)}]" for n in range(1, 12)),
]
"""Lines of YAML in which `*a11` stands for 31 billion items."""
TRIPLE = "<urn:s> <urn:p> <urn:o> .\n"


def nested(opening, inmost, closing, depth=DEEP):
    return opening * depth + inmost + closing * depth


def endless(start=b""):
    """Three gigabytes without a line break, as a gzip file of three megabytes."""
    return gzip.compress(start) + gzip.compress(b"0" * (16 << 20)) * 200


def project(name, content, settings="", kind="poi"):
    source = f'[sources.a]\nkind = "{kind}"\nfile = "{name}"\n{settings}'
    return {"placeweave.toml": HEAD + source, name: content}


def rdf_xml(body, entities=""):
    names = 'xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#" xmlns="http://example.org/"'
    return f"<!DOCTYPE r [{entities}]><rdf:RDF {names}>{body}</rdf:RDF>"


def entities():
    """Declarations in which `&a10;` stands for a hundred gigabytes."""
    levels = (f'<!ENTITY a{n} "{f"&a{n - 1};" * 10}">' for n in range(1, 11))
    return '<!ENTITY a0 "xxxxxxxxxx">' + "".join(levels)
