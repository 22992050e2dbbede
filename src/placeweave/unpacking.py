"""Files to bytes and bytes to text, within limits."""

import bz2
import gzip
import io
import lzma
import re
import zipfile
import zlib
from codecs import BOM_UTF8
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO

from placeweave.errors import InputError
from placeweave.progress import log
from placeweave.text import printable

MAX_BYTES = 4 << 30
MAX_EXPANSION = 500
"""How many times its own size a file may unpack to, once that is over `FREE_BYTES`."""
FREE_BYTES = 128 << 20

_UNICODE = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be")
# With any second one-byte encoding among these, Western text is often taken for it.
_LEGACY = ("gb18030", "big5hkscs", "cp932", "cp949", "cp1252")
_BEYOND_ASCII = re.compile(rb"[\x80-\xff][^\n\r\t,;]{0,30}")
_CHUNK = 16 << 20
_WATCHED_CHUNK = 1 << 20


def _open_zstd(file: BinaryIO) -> Any:
    import pyarrow

    return pyarrow.input_stream(file, compression="zstd")


COMPRESSIONS: dict[str, Callable[[BinaryIO], Any]] = {
    ".gz": gzip.open,
    ".bz2": bz2.open,
    ".xz": lzma.open,
    ".zst": _open_zstd,
}


def read_text(path: Path, *, encoding: str | None = None) -> str:
    """A text file, compressed or not, in Unicode or a Western or East Asian encoding."""
    data = read_bytes(path)
    return decode(data, encoding or detect_encoding(data, path.name), path.name)


def read_utf8(path: Path, *, encoding: str | None = None) -> bytes:
    """The same text in UTF-8, for a parser that takes bytes and checks them itself."""
    data = read_bytes(path)
    encoding = encoding or detect_encoding(data, path.name)
    return data if encoding in ("ascii", "utf-8") else decode(data, encoding, path.name).encode()


def decode(data: bytes, encoding: str, name: str) -> str:
    try:
        return data.decode(encoding).removeprefix("\ufeff")
    except LookupError as error:
        raise InputError(f'{name}: "{encoding}" is not a known encoding.') from error
    except UnicodeError as error:
        raise InputError(
            f"{name} is not {encoding} text ({error}). If its extension is right, "
            "save it as UTF-8 or set its encoding."
        ) from error


def detect_encoding(data: bytes, name: str) -> str:
    import chardet

    found = chardet.detect(
        data, max_bytes=len(data) + 1, include_encodings=_UNICODE + _LEGACY, compat_names=False
    )
    encoding = found["encoding"] or "utf-8"
    if encoding in _LEGACY and (sample := _BEYOND_ASCII.search(data)):
        log.warning(
            '%s is read as %s, which gives "%s". If wrong, save it as UTF-8 or set encoding.',
            *(name, encoding, printable(sample[0].decode(encoding, "ignore"))),
        )
    return encoding


def read_bytes(path: Path) -> bytes:
    check_size(path, path.stat().st_size, path.stat().st_size)
    if (opener := COMPRESSIONS.get(path.suffix.lower())) is None:
        return path.read_bytes()
    unpacked = io.BytesIO()
    with _intact(path), path.open("rb") as file, opener(file) as stream:
        while unpacked.write(stream.read(_CHUNK)):
            check_size(path, file.tell(), unpacked.tell())
    return unpacked.getvalue()


@contextmanager
def open_stream(path: Path) -> Iterator[io.BufferedReader]:
    """A file of any size, unpacked as it is read."""
    with path.open("rb") as file:
        if (opener := COMPRESSIONS.get(path.suffix.lower())) is None:
            yield file
            return
        unpacked = 0

        def check(chunk: bytes) -> None:
            nonlocal unpacked
            unpacked += len(chunk)
            _check_expansion(path, file.tell(), unpacked)

        with opener(file) as stream:
            yield watched(stream, check)


def watched(stream: BinaryIO, check: Callable[[bytes], None]) -> io.BufferedReader:
    """The same bytes, each megabyte of which `check` sees before the reader does."""
    return io.BufferedReader(_Watched(stream, check), _WATCHED_CHUNK)


class _Watched(io.RawIOBase):
    def __init__(self, stream: BinaryIO, check: Callable[[bytes], None]) -> None:
        self._stream, self._check = stream, check

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        self._check(chunk := self._stream.read(len(buffer)))
        buffer[: len(chunk)] = chunk
        return len(chunk)


def skip_mark(stream: io.BufferedReader) -> None:
    """Windows editors start UTF-8 with a mark that parsers do not expect."""
    if stream.peek(len(BOM_UTF8)).startswith(BOM_UTF8):
        stream.read(len(BOM_UTF8))


@contextmanager
def open_zip(path: Path) -> Iterator[zipfile.ZipFile]:
    with _intact(path), zipfile.ZipFile(path) as archive:
        check_size(
            path, path.stat().st_size, sum(member.file_size for member in archive.infolist())
        )
        if any(member.flag_bits & 1 for member in archive.infolist()):
            raise InputError(f"{path.name} is locked with a password. Unpack it first.")
        yield archive


def check_size(path: Path, packed: int, unpacked: int) -> None:
    _check_expansion(path, packed, unpacked)
    if unpacked > MAX_BYTES:
        raise InputError(
            f"{path.name} holds over {MAX_BYTES >> 30} GB. Split it, or save it as Parquet."
        )


def _check_expansion(path: Path, packed: int, unpacked: int) -> None:
    if unpacked > max(FREE_BYTES, MAX_EXPANSION * packed):
        raise InputError(
            f"{path.name} unpacks to over {MAX_EXPANSION} times its size, which real tables "
            "do not. If you trust it, unpack it first, or save a workbook as CSV."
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
