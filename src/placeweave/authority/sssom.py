"""Links as an SSSOM/TSV file: YAML metadata in comments, then one row for each link."""

import csv
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from datetime import datetime
from io import StringIO
from itertools import takewhile
from pathlib import Path
from typing import Any
from urllib.parse import quote, unquote
from uuid import NAMESPACE_URL, uuid4, uuid5

import polars as pl
import yaml
from filelock import FileLock

from placeweave.authority.identifiers import SCHEMES
from placeweave.authority.links import UNNAMED, Link, Verdict
from placeweave.errors import InputError, check_format
from placeweave.files import cache_folder, digest, replacing
from placeweave.sources.writing import as_text
from placeweave.unpacking import read_text
from placeweave.vocabulary import LA, OWL, PREFIXES, PW, RDFS, SEMAPV, SKOS, SSSOM

FORMAT = 1

_AUTHORITIES = "urn:placeweave:authority:"
# The prefix that records the base of a project when its links were saved.
_BASE = "project"
_BUILT_IN = {name: PREFIXES[name] for name in ("la", "pw", "rdfs", "semapv", "sssom")}
_USUAL = {scheme.iri: name for name, scheme in SCHEMES.items()} | {UNNAMED: "record"}
# Each verdict's predicate and modifier. `none` is told from `accept` by its object.
_FORMS: dict[Verdict, tuple[str, str]] = {
    "accept": (LA.equivalent, ""),
    "reject": (LA.equivalent, "Not"),
    "unsure": (RDFS.seeAlso, ""),
    "none": (LA.equivalent, ""),
    "split": (PW.knownFor, "Not"),
}
_TEXTS = {
    "subject_label": "subject_label",
    "object_label": "target_label",
    "object_source_version": "authority_version",
    "author_label": "reviewer",
    "comment": "evidence",
}
_OTHER = {"id": "target_id", "time": "time", "cells": "cells"}
_COLUMNS = (
    *("subject_id", "subject_label", "predicate_id", "predicate_modifier", "object_id"),
    *("object_label", "mapping_justification", "author_label", "object_source"),
    *("object_source_version", "mapping_date", "confidence", "other", "comment"),
)


def read(path: Path, base: str = "") -> list[Link]:
    """The links in a file, which need not exist. A project's links follow a change of `base`."""
    return _rebased(*_load(path), base)[1]


@contextmanager
def editing(path: Path, title: str, base: str = "") -> Iterator[list[Link]]:
    """The file's links, to change in place. They are on the disk when the block ends."""
    with FileLock(cache_folder("locks") / digest(path.resolve())):
        metadata, links = _rebased(*_load(path), base)
        before = list(links)
        yield links
        if links != before:
            # Two reviewers of one project then start the same header, which git can merge.
            id = uuid5(NAMESPACE_URL, base + path.name) if base else uuid4()
            _save(path, {"mapping_set_id": id.urn, "mapping_set_title": title} | metadata, links)


def _rebased(
    metadata: dict[str, Any], links: list[Link], base: str
) -> tuple[dict[str, Any], list[Link]]:
    if not base:
        return metadata, links
    prefixes = metadata.get("curie_map", {})
    former = _international(str(prefixes.get(_BASE, base)))

    def moved(iri: str) -> str:
        return base + iri.removeprefix(former) if iri.startswith(former) else iri

    return metadata | {"curie_map": prefixes | {_BASE: _ascii(base)}}, [
        replace(
            link,
            subject=moved(link.subject),
            target=moved(link.target) if link.verdict == "split" else link.target,
        )
        for link in links
    ]


def _load(path: Path) -> tuple[dict[str, Any], list[Link]]:
    if not path.exists():
        return {}, []
    lines = StringIO(read_text(path), newline=None).readlines()
    if conflict := next((n for n, line in enumerate(lines, 1) if line.startswith("<<<<<<< ")), 0):
        raise InputError(
            f"{path}, line {conflict}: a merge is unfinished. Keep the rows of both sides, and "
            "delete the lines that start with <<<<<<<, ======= and >>>>>>>."
        )
    # A spreadsheet pads the comments with tabs, and quotes some of them.
    comments = list(takewhile(lambda line: line.lstrip('"').startswith("#"), lines))
    header = "\n".join(row[0][1:] for row in csv.reader(comments, dialect="excel-tab"))
    number = 1
    try:
        metadata = dict(yaml.safe_load(header) or {})
        # As text, a list of YAML aliases can be without end.
        other = metadata["other"] if isinstance(metadata.get("other"), str) else ""
        version = re.search(r"placeweave-format=(\d+)", other)
        check_format(path, int(version[1]) if version else FORMAT, FORMAT)
        prefixes = PREFIXES | metadata.get("curie_map", {})
        links = []
        rows = csv.DictReader(lines[len(comments) :], dialect="excel-tab", restval="")
        rows.fieldnames = [name.strip().lower() for name in rows.fieldnames or ()]
        for row in rows:
            number = len(comments) + rows.line_num
            if any(str(cell).strip() for cell in row.values()):
                links.append(_link(row, prefixes))
    except (KeyError, ValueError, TypeError, RecursionError, csv.Error, yaml.YAMLError) as error:
        problem = f"it lacks the column or prefix {error}" if type(error) is KeyError else error
        raise InputError(f"{path}, line {number}: {problem}. Correct or restore it.") from error
    return metadata, links


def _link(row: dict[str, str], prefixes: dict[str, str]) -> Link:
    def iri(curie: str) -> str:
        prefix, _, local = curie.partition(":")
        return curie if local.startswith("//") else prefixes[prefix] + local

    form, target = (
        (iri(row["predicate_id"]), row.get("predicate_modifier", "")),
        iri(row["object_id"]),
    )
    if form[0] in (OWL.sameAs, SKOS.exactMatch):
        form = LA.equivalent, form[1]
    verdict = next((verdict for verdict, known in _FORMS.items() if known == form), None)
    if verdict is None:
        raise ValueError(f"{row['predicate_id']} is no predicate of a link: use la:equivalent")
    if target == SSSOM.NoTermFound:
        verdict, target = "unsure" if verdict == "unsure" else "none", ""
    other = dict(pair.partition("=")[::2] for pair in row.get("other", "").split("|"))
    values = {"target_id": target, "time": row.get("mapping_date", "")}
    values |= {field: unquote(other[key]) for key, field in _OTHER.items() if key in other}
    values |= {
        field: re.sub(r"^'(?=[=@+-])", "", row.get(column, "")) for column, field in _TEXTS.items()
    }
    if not values["reviewer"] and row["mapping_justification"].endswith("ManualMappingCuration"):
        values["reviewer"] = "a reviewer"
    if verdict == "split" or target == _ascii(values["target_id"]) != values["target_id"]:
        target = _international(target)
    if values["time"]:
        datetime.fromisoformat(values["time"])
    source = row.get("object_source")
    return Link(
        subject=_international(iri(row["subject_id"])),
        verdict=verdict,
        target=target,
        authority=unquote(iri(source).removeprefix(_AUTHORITIES)) if source else "",
        probability=float(row["confidence"].replace(",", ".")) if row.get("confidence") else None,
        extras={column: cell for column, cell in row.items() if column and column not in _COLUMNS},
        **values,
    )


def _save(path: Path, metadata: dict[str, Any], links: Sequence[Link]) -> None:
    prefixes = _BUILT_IN | metadata.pop("curie_map", {})
    rows = [_row(link, prefixes) for link in links]
    columns = dict.fromkeys([*_COLUMNS, *(column for row in rows for column in row)], pl.String)
    metadata = {
        "license": f"{SSSOM.iri}license/unspecified",
        **metadata,
        "other": f"placeweave-format={FORMAT}",
        "curie_map": prefixes,
    }
    header = yaml.safe_dump(metadata, allow_unicode=True, sort_keys=False, width=1000)
    cells = pl.all().str.replace_all(r"\s+", " ").replace("", None)
    table = pl.DataFrame(rows, schema=columns).select(cells).select(as_text(pl.all()))
    with replacing(path) as draft:
        text = "".join(f"#{line}\n" for line in header.splitlines()) + table.write_csv(
            separator="\t"
        )
        draft.write_text(text, "utf-8", newline="")


def _row(link: Link, prefixes: dict[str, str]) -> dict[str, str]:
    predicate, modifier = _FORMS[link.verdict]
    justification = SEMAPV.ManualMappingCuration if link.reviewer else SEMAPV.CompositeMatching
    iris = {
        "subject_id": link.subject,
        "predicate_id": predicate,
        "object_id": link.target or SSSOM.NoTermFound,
        "mapping_justification": justification,
        "object_source": link.authority and _AUTHORITIES + quote(link.authority, safe=""),
    }
    other = {key: getattr(link, field) for key, field in _OTHER.items()}
    return {
        **link.extras,
        **{column: _curie(_ascii(iri), prefixes) for column, iri in iris.items() if iri},
        **{column: getattr(link, field) for column, field in _TEXTS.items()},
        "predicate_modifier": modifier,
        "mapping_date": link.time[:10],
        "confidence": "" if link.probability is None else f"{link.probability:g}",
        "other": "|".join(
            f"{key}={quote(text, safe=':+/')}" for key, text in other.items() if text
        ),
    }


def _curie(iri: str, prefixes: dict[str, str]) -> str:
    """An IRI in short. Its prefix joins `prefixes` if it is new."""
    namespace = re.sub(r"[^/#:=]*.$", "", iri)
    name = next((name for name, known in prefixes.items() if known == namespace), None)
    if name is None:
        words = re.findall(r"[a-z][a-z0-9]*", namespace.lower())
        name = _USUAL.get(namespace, words[-1])
        while name in (*prefixes, _BASE) or PREFIXES.get(name, namespace) != namespace:
            name += "_"
        prefixes[name] = namespace
    return f"{name}:{iri.removeprefix(namespace)}"


def _ascii(iri: str) -> str:
    """SSSOM's tools refuse a CURIE that has letters beyond ASCII."""
    return re.sub(r"[^\x00-\x7f]+", lambda letters: quote(letters[0]), iri)


def _international(uri: str) -> str:
    return re.sub(r"(%[89A-F][0-9A-F])+", lambda escapes: unquote(escapes[0]), uri)
