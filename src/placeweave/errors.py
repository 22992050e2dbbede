"""The failures that a user can act on. Each message says where, what and what to do."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from difflib import get_close_matches

SHOWN_PROBLEMS = 10


class PlaceweaveError(Exception):
    """A failure that the command line prints without a traceback."""

    exit_status = 2


class InputError(PlaceweaveError):
    """A file, setting or argument cannot be used as it is."""


class CheckError(PlaceweaveError):
    """The data was read, and failed a check."""

    exit_status = 1


def listing(problems: Iterable[str]) -> str:
    """The first problems, one to a line, and how many more there are."""
    lines = list(problems)
    if (more := len(lines) - SHOWN_PROBLEMS) > 0:
        lines[SHOWN_PROBLEMS:] = [f"... and {more:,} more."]
    return "\n".join(lines)


def suggestion(word: str, known: Iterable[str]) -> str:
    """A sentence that offers the known word nearest to a mistyped one, or else all of them."""
    choices = list(known)
    if close := get_close_matches(word, choices, n=1, cutoff=0.7):
        return f'Did you mean "{close[0]}"?'
    return f"Choose from: {', '.join(choices)}." if choices else ""


@contextmanager
def needs_extra(extra: str) -> Iterator[None]:
    """Turn a failed import inside the block into advice on what to install."""
    try:
        yield
    except ModuleNotFoundError as error:
        raise InputError(
            f"This needs the {extra} extra, as {error.name} is not installed. "
            f"In Placeweave's folder, run: pip install '.[{extra}]'"
        ) from error
