"""The failures that a user can act on. Each message says where, what and what to do."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from difflib import get_close_matches
from itertools import islice

SHOWN_PROBLEMS = 10


class PlaceweaveError(Exception):
    """A failure that the command line prints without a traceback."""

    exit_status = 2


class InputError(PlaceweaveError):
    """A file, setting or argument cannot be used as it is."""


class CheckError(PlaceweaveError):
    """The data was read, and failed a check."""

    exit_status = 1


def listing(problems: Iterable[str], total: int | None = None) -> str:
    """The first problems, one to a line, and how many more there are.

    Given the `total`, only as many are worded as are shown.
    """
    rest = iter(problems)
    lines = list(islice(rest, SHOWN_PROBLEMS))
    if more := sum(1 for _ in rest) if total is None else total - len(lines):
        lines.append(f"... and {more:,} more.")
    return "\n".join(lines)


def suggestion(word: str, known: Iterable[str]) -> str:
    """A sentence that offers the known word nearest to a mistyped one, or else all of them."""
    choices = list(known)
    if close := get_close_matches(word, choices, n=1, cutoff=0.7):
        return f'Did you mean "{close[0]}"?'
    return f"Choose from: {', '.join(choices)}." if choices else ""


def check_format(stored: object, found: int, newest: int) -> None:
    """Refuse what a later release has stored, in a format that this one does not know."""
    if found > newest:
        raise InputError(
            f"{stored} was written by a newer Placeweave, in format {found}. "
            f"This one reads up to format {newest}. Upgrade to open it."
        )


@contextmanager
def needs_extra(extra: str) -> Iterator[None]:
    """Turn a failed import inside the block into advice on what to install."""
    try:
        yield
    except ModuleNotFoundError as error:
        raise InputError(
            f"This needs the {extra} extra, as {error.name} is not installed. "
            f"Run: pip install 'placeweave[{extra}]'"
        ) from error
