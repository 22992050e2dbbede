"""Reading names, and saying how alike two of them are."""

from placeweave.authority.names.headings import search_text

__all__ = ["search_text"]
