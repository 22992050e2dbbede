"""Reading a file that may be compressed, from start to end."""

import lzma
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO
from xml.etree import ElementTree

from placeweave.errors import InputError
from placeweave.triples import TOO_LONG, plain_name
from placeweave.unpacking import open_stream, skip_mark


def suffix(path: Path) -> str:
    """The suffix before any that names a compression."""
    return plain_name(path).suffix.lower()


@contextmanager
def open_bytes(path: Path) -> Iterator[BinaryIO]:
    """The unpacked bytes, after any mark that a Windows editor put before UTF-8."""
    with open_stream(path) as stream:
        skip_mark(stream)
        yield stream


def root_element(path: Path) -> str:
    with open_bytes(path) as stream:
        _, root = next(ElementTree.iterparse(stream, ("start",)))
        return str(root.tag).rpartition("}")[2]


@contextmanager
def reading(path: Path) -> Iterator[None]:
    """Turn a parser's complaint inside the block into a message that names the file."""
    try:
        yield
    except (SyntaxError, ValueError, EOFError, OSError, zlib.error, lzma.LZMAError) as error:
        raise InputError(
            f"{path.name} cannot be read: {str(error).rstrip('.')}. "
            "It may be cut short, or not be in the format that its name says."
        ) from error
    except MemoryError as error:
        raise InputError(f"{path.name} {TOO_LONG}") from error
    except RecursionError as error:
        raise InputError(f"{path.name} is nested too deeply to be an authority file.") from error
