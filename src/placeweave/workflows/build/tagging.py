"""Tags that several people gave to the same records, and where they disagree."""

from collections.abc import Iterator
from itertools import repeat

import polars as pl

from placeweave.progress import log
from placeweave.sources import ROW
from placeweave.sources.writing import write_table
from placeweave.text import counted
from placeweave.vocabulary import PW
from placeweave.workflows.build.context import Fragment
from placeweave.workflows.build.references import References
from placeweave.workflows.build.source import Source


def fragments(source: Source, known: References) -> Iterator[Fragment]:
    """Publishes the reviewer's tags for a record, else those that all its taggers gave.

    The other tags of unreviewed records are listed in `review/SOURCE.csv`.
    """
    table = source.table
    taggers = source.cells(table, "tagger")
    if taggers.has_nulls():
        faulty = table.frame.filter(taggers.is_null())
        raise table.error_at(None, faulty, repeat("no tagger is named."))
    reviewer = source.settings.reviewer
    if reviewer and reviewer not in taggers:
        log.warning('%s: no row is by the reviewer "%s".', table.name, reviewer)

    def referred(field: str, target: str) -> pl.DataFrame:
        found = (
            known.resolve(table, column, source.values(table, taggers, column), target)
            for column in source.columns(field)
        )
        names = {"iri": "tagger", "written": field, "target": f"{field}-iri"}
        return pl.concat(found).drop("language").rename(names)

    # A row with no tag still shows that its tagger saw the record.
    rows = referred("record", PW.HistoricPlace).join(
        referred("tag", PW.CulturalTag), on=[ROW, "tagger"], how="left", maintain_order="left_right"
    )
    is_reviewer = pl.col("tagger") == (reviewer or "")
    rows = rows.filter(is_reviewer | ~is_reviewer.any().over("record-iri"))
    votes = (
        rows.with_columns(
            everyone=pl.col("tagger").unique().sort().over("record-iri", mapping_strategy="join")
        )
        .drop_nulls("tag-iri")
        .group_by("record-iri", "tag-iri", maintain_order=True)
        .agg(
            pl.col(ROW, "record", "tag", "everyone").first(), given=pl.col("tagger").unique().sort()
        )
        .with_columns(withheld=pl.col("everyone").list.set_difference("given").list.sort())
    )
    is_agreed = pl.col("withheld").list.len() == 0
    _list_for_review(source, votes.filter(~is_agreed))
    yield source.provenance()
    agreed = votes.filter(is_agreed).select(ROW, iri="record-iri", written="tag", tag="tag-iri")
    yield Fragment(agreed.with_columns(source=pl.lit(source.iri)))
    yield from known.created(only=agreed["tag"])


def _list_for_review(source: Source, disputed: pl.DataFrame) -> None:
    path = source.build.project.folder / "review" / f"{source.name}.csv"
    if disputed.is_empty():
        path.unlink(missing_ok=True)
        return
    columns = {"given by": "given", "not given by": "withheld"}
    names = (pl.col(column).list.join("; ").alias(name) for name, column in columns.items())
    write_table(disputed.select("record", "tag", *names), path)
    log.warning(
        "%s: the taggers disagree on %s, left out until reviewed. See review/%s.",
        *(source.table.name, counted(len(disputed), "tag"), path.name),
    )
