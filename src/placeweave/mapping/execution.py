"""Running a mapping's rules over slices of their sources."""

from collections import defaultdict
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import cache, partial
from pathlib import Path

import polars as pl

from placeweave import triples
from placeweave.errors import InputError
from placeweave.files import keep_apart
from placeweave.mapping.distinct import distinct
from placeweave.mapping.json_records import from_json
from placeweave.mapping.records import Records, exploded, from_file, from_frame
from placeweave.mapping.rules import Join, Mapping, Rule, Source, Value, references
from placeweave.mapping.terms import Terms, texts
from placeweave.progress import progress
from placeweave.vocabulary import is_iri

SLICE_ROWS = 100_000


def run(
    mapping: Mapping,
    *,
    tables: dict[str, pl.DataFrame] | None = None,
    optional_columns: bool = False,
    base: str | None = None,
    strict: bool = False,
) -> Iterator[pl.DataFrame]:
    """Triple frames, each from one rule and one slice of rows. A triple may come more than once.

    Args:
        tables: Frames to read instead of files, by access name. The rules of a source that is
            not among them are left out.
        optional_columns: Whether a column that one of `tables` lacks counts as empty.
        base: What goes before a relative IRI, where the mapping names no base.
        strict: Whether an invalid IRI stops the run, as it always does in RML-Core. Otherwise
            its triples are skipped and reported.
    """
    if base is not None and not is_iri(base):
        raise InputError(f'The base "{base}" is not an IRI. Write one like https://example.org/.')
    terms = Terms(base, strict or mapping.core)
    names = mapping.references()

    def records_of(source: Source) -> Records:
        if tables is not None:
            frame = tables[source.access]
            return from_frame(frame, source.access, names[source], optional=optional_columns)
        path = mapping.path.parent / source.access
        if not path.is_file():
            raise InputError(f"{mapping.path}: its source {path} is not there.")
        if source.iterator:
            return from_json(path, source.iterator, names[source], core=mapping.core)
        return from_file(path, source, names[source])

    @cache
    def parents(join: Join) -> pl.DataFrame:
        has_rules = any(rule.subject == join.subject for rule in by_source.get(join.source, ()))
        # A parent's own rules report its faults, and once is enough.
        return _parents(
            join, records_of(join.source), Terms(base, terms.strict) if has_rules else terms
        )

    by_source: dict[Source, list[Rule]] = defaultdict(list)
    for rule in mapping.rules:
        parent = rule.object if isinstance(rule.object, Join) else rule
        if tables is None or {rule.source.access, parent.source.access} <= tables.keys():
            by_source[rule.source].append(rule)
    for source, rules in by_source.items():
        records = records_of(source)
        with progress(f"Mapping {source.access}", len(records)) as advance:
            for part in records.slices(SLICE_ROWS):
                if tables is None:
                    _note_empty(rules, part, terms)
                subjects = cache(partial(terms.of, records=part))
                for rule in (rule for rule in rules if not _is_idle(rule, part)):
                    links = parents(rule.object) if isinstance(rule.object, Join) else None
                    if len(frame := _quads(rule, part, subjects(rule.subject), links, terms)):
                        yield frame
                advance(len(part))
    terms.report()


def write(mapping: Mapping, path: Path, *, base: str | None = None, strict: bool = False) -> int:
    """Save the distinct quads in the RDF format that the suffix names, and count them."""
    keep_apart(path, mapping.path, *mapping.files())
    return triples.save(_ahead(distinct(_ahead(run(mapping, base=base, strict=strict)))), path)


def _ahead(frames: Iterator[pl.DataFrame]) -> Iterator[pl.DataFrame]:
    """The same frames, each made in another thread while the one before is being used."""
    with ThreadPoolExecutor(1) as thread:
        coming = thread.submit(next, frames, None)
        while (frame := coming.result()) is not None:
            coming = thread.submit(next, frames, None)
            yield frame


def _is_idle(rule: Rule, records: Records) -> bool:
    """Whether a column that the rule cannot do without is empty throughout."""
    needed = [rule.subject, rule.predicate, rule.object]
    names = references(*(term.value for term in needed if not isinstance(term, Join)))
    return any(records.columns[name].null_count() == len(records) for name in names)


def _note_empty(rules: list[Rule], records: Records, terms: Terms) -> None:
    for subject in dict.fromkeys(rule.subject for rule in rules):
        terms.note_empty(subject, records, "subject")
    for graph in dict.fromkeys(rule.graph for rule in rules if rule.graph):
        terms.note_empty(graph, records, "graph")


def _keys(values: list[Value], records: Records) -> dict[str, pl.Series]:
    return {
        f"key {number}": records.each(references(value), partial(texts, value))
        for number, value in enumerate(values)
    }


def _parents(join: Join, records: Records, terms: Terms) -> pl.DataFrame:
    keys = _keys([key.right for key in join.keys], records)
    subjects = terms.of(join.subject, records)
    return exploded(pl.DataFrame(keys | {"o": subjects})).drop_nulls().unique(maintain_order=True)


def _quads(
    rule: Rule, records: Records, subjects: pl.Series, parents: pl.DataFrame | None, terms: Terms
) -> pl.DataFrame:
    columns = {"s": subjects, "p": terms.of(rule.predicate, records)}
    if isinstance(rule.object, Join):
        columns |= _keys([key.left for key in rule.object.keys], records)
    else:
        columns["o"] = terms.of(rule.object, records)
    if rule.graph:
        columns["g"] = terms.of(rule.graph, records)
    frame = exploded(pl.DataFrame(columns))
    if any(column.has_nulls() for column in frame):
        frame = frame.drop_nulls()
    if parents is not None:
        frame = frame.join(parents, on=parents.columns[:-1], maintain_order="left_right")
    if rule.inverse:
        frame = frame.rename({"s": "o", "o": "s"})
    return frame[["s", "p", "o", "g"] if rule.graph else ["s", "p", "o"]]
