"""The keys in IRIs. Published IRIs depend on these rules, so they must never change."""

import polars as pl

from placeweave.mapping.iris import encoded


def of_name(names: pl.Series) -> pl.Series:
    """Names without their case, punctuation and spacing: `mckim-mead-and-white`.

    Accents and scripts stay, since they may tell two people apart.
    """
    words = (
        names.str.normalize("NFKC")
        .str.to_lowercase()
        .str.replace_many({"&": " and ", "'": "", "’": ""})
        .str.replace_all(r"[^\p{L}\p{M}\p{N}]+", "-")
        .str.strip_chars("-")
    )
    return of_id(words.zip_with((words != "").fill_null(True), names))


def of_id(ids: pl.Series) -> pl.Series:
    """Ids exactly as they are, percent-encoded where an IRI requires it."""
    return encoded(ids, ascii_only=False)


def last_segment(iris: pl.Expr) -> pl.Expr:
    return iris.str.split("/").list.last()
