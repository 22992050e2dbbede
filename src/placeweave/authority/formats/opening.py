"""Choosing a file's reader, and keeping its index."""

import shutil
from collections.abc import Iterator
from pathlib import Path
from tempfile import mkdtemp

import polars as pl

from placeweave import __version__, triples
from placeweave.authority.formats import streams
from placeweave.authority.index import Index, frames
from placeweave.authority.records import Record
from placeweave.errors import InputError
from placeweave.files import cache_folder, digest, sha256
from placeweave.progress import log
from placeweave.sources import is_table

INDEX_FORMAT = 1

_MARC = (".mrc", ".marc")
_XML = (".xml", ".marcxml")
_JSON = (".json", ".jsonld", ".jsonl", ".ndjson")
_RDF = (*triples.SUFFIXES, ".n3", ".owl")
_SQLITE = (".db", ".sqlite", ".sqlite3")


def open_file(path: Path) -> Index:
    """A file's index, which is made if the file is new or has changed."""
    if not path.is_file():
        raise InputError(f"{path} is not a file.")
    home = cache_folder("authorities") / digest(str(path.resolve()))
    folder = home / _stamp(path)
    if not folder.is_dir():
        _index(path, folder)
        for outdated in set(home.glob("[!.]*")) - {folder}:
            shutil.rmtree(outdated, ignore_errors=True)
    return Index.open(folder, name=path.name)


def _index(path: Path, folder: Path) -> None:
    folder.parent.mkdir(exist_ok=True)
    draft = Path(mkdtemp(prefix=".", dir=folder.parent))
    try:
        count = Index.write(_chunks(path), draft, version=f"sha256:{sha256(path)}")
        if not count:
            raise InputError(f"{path.name} holds no records of persons, organisations or places.")
        try:
            draft.rename(folder)
        except OSError:
            # Another process may have finished the same index first.
            if not folder.is_dir():
                raise
    finally:
        shutil.rmtree(draft, ignore_errors=True)
    log.info("%s: indexed %s records.", path.name, f"{count:,}")


def _stamp(path: Path) -> str:
    """What an index depends on. Polars keeps its hashes the same only within a version."""
    status = path.stat()
    changes = (status.st_size, status.st_mtime_ns, status.st_ctime_ns)
    return digest(changes, INDEX_FORMAT, __version__, pl.__version__)


def _chunks(path: Path) -> Iterator[pl.DataFrame]:
    if streams.suffix(path) in (*_MARC, *_XML, *_JSON, *_RDF, *_SQLITE) or not is_table(path):
        return frames(read_file(path))
    from placeweave.authority.formats import table

    return table.chunks(path)


def read_file(path: Path) -> Iterator[Record]:
    """The records of a file in one of the authorities' own formats."""
    from placeweave.authority.formats import cbdb, documents, marc, rdf

    suffix = streams.suffix(path)
    with streams.reading(path):
        if suffix in _MARC:
            yield from marc.read_binary(path)
        elif suffix in _JSON:
            yield from documents.read(path)
        elif suffix in _SQLITE:
            yield from cbdb.read(path)
        elif suffix in _RDF or (suffix in _XML and streams.root_element(path) == "RDF"):
            yield from rdf.read(path)
        elif suffix in _XML:
            yield from marc.read_xml(path)
        else:
            known = ", ".join((".csv", ".xlsx", *_MARC, *_XML, *_JSON, *_RDF, *_SQLITE))
            raise InputError(f"{path.name}: an authority file's name ends in one of {known}.")
