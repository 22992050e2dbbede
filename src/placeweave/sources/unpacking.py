"""Files to bytes and bytes to text, within limits."""

import bz2
import gzip
import lzma
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import chardet

from placeweave.errors import InputError

MAX_BYTES = 4 << 30
MAX_EXPANSION = 500
"""How many times its own size a file may unpack to, once that is over `FREE_BYTES`."""
FREE_BYTES = 128 << 20

_ENCODINGS = [
    "ascii",
    "utf-8",
    "utf-8-sig",
    "utf-16",
    "utf-16-le",
    "utf-16-be",
    "gb18030",
    "cp1252",
]
_CHUNK = 16 << 20


def _open_zstd(path: Path) -> Any:
    import pyarrow

    return pyarrow.input_stream(str(path), compression="zstd")


COMPRESSIONS: dict[str, Callable[[Path], Any]] = {
    ".gz": gzip.open,
    ".bz2": bz2.open,
    ".xz": lzma.open,
    ".zst": _open_zstd,
}


def read_text(path: Path, *, encoding: str | None = None) -> str:
    """A text file, compressed or not, in UTF-8, UTF-16, GB18030 or Windows-1252."""
    data = read_bytes(path)
    encoding = (
        encoding
        or (chardet.detect(data, max_bytes=len(data) + 1, include_encodings=_ENCODINGS)["encoding"])
    )
    if encoding is None:
        raise InputError(f"{path.name} is not a text file. Is its extension right?")
    try:
        return data.decode(encoding).removeprefix("\ufeff")
    except LookupError as error:
        raise InputError(f'{path.name}: "{encoding}" is not a known encoding.') from error
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise InputError(
            f"{path.name}, line {line}: this is not {encoding} text. "
            "Save the file as UTF-8, or set its encoding."
        ) from error


def read_bytes(path: Path) -> bytes:
    opener = COMPRESSIONS.get(path.suffix.lower())
    check_size(path, path.stat().st_size)
    if opener is None:
        return path.read_bytes()
    chunks: list[bytes] = []
    with _intact(path), opener(path) as stream:
        while chunk := stream.read(_CHUNK):
            chunks.append(chunk)
            check_size(path, sum(map(len, chunks)))
    return b"".join(chunks)


@contextmanager
def open_zip(path: Path) -> Iterator[zipfile.ZipFile]:
    with _intact(path), zipfile.ZipFile(path) as archive:
        check_size(path, sum(member.file_size for member in archive.infolist()))
        if any(member.flag_bits & 1 for member in archive.infolist()):
            raise InputError(f"{path.name} is locked with a password. Unpack it first.")
        yield archive


def check_size(path: Path, unpacked: int) -> None:
    if unpacked > MAX_BYTES:
        raise InputError(
            f"{path.name} holds over {MAX_BYTES >> 30} GB. Split it, or save it as Parquet."
        )
    if unpacked > max(FREE_BYTES, MAX_EXPANSION * path.stat().st_size):
        raise InputError(
            f"{path.name} unpacks to over {MAX_EXPANSION} times its size, which real tables "
            "do not. If you trust it, unpack it first."
        )


@contextmanager
def _intact(path: Path) -> Iterator[None]:
    damage = (
        EOFError,
        OSError,
        NotImplementedError,
        zlib.error,
        lzma.LZMAError,
        zipfile.BadZipFile,
    )
    try:
        yield
    except damage as error:
        if isinstance(error, OSError) and error.errno:
            raise
        raise InputError(
            f"{path.name} cannot be unpacked ({error}). It may be cut short: fetch it again."
        ) from error
