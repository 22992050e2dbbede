"""Writing files whole, hashing them, and where caches go."""

import hashlib
import json
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from secrets import token_hex

from placeweave.errors import InputError

_SHAPEFILE_SIDECARS = {".shx", ".dbf", ".prj", ".cpg"}
_BULK_SUFFIXES = {".nq", ".parquet", ".sst", ".npy", ".safetensors"}


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A path to write to, which takes the place of `path` only if the block succeeds.

    It has the same suffix, since many writers pick their format by that.
    """
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{token_hex(4)}.{path.name}")
    try:
        yield draft
        flush(draft)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def keep_apart(output: Path, *inputs: Path | None) -> None:
    """Refuse an output that would take the place of what it is made from."""
    if output.exists() and any(it and it.exists() and output.samefile(it) for it in inputs):
        raise InputError(f"{output.name} is also an input. Give the output another name.")


def flush(path: Path) -> None:
    """Wait until the file is on the disk."""
    with path.open("ab") as file:
        os.fsync(file.fileno())


def share(source: Path, target: Path) -> None:
    """Give a file of bulk data a second name, where the disk can, and copy any other.

    Saving over a table or a report would change it under both of its names.
    """
    target.parent.mkdir(parents=True, exist_ok=True)
    if source.suffix in _BULK_SUFFIXES:
        with suppress(OSError):
            target.hardlink_to(source)
            return
    shutil.copyfile(source, target)


def digest(*values: object) -> str:
    """A hash of values that JSON can hold, or that have a stable `str`."""
    return hashlib.sha256(json.dumps(values, default=str).encode()).hexdigest()


def sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def with_sidecars(path: Path) -> list[Path]:
    """The file and, if it is a Shapefile, the others that belong to it."""
    if path.suffix.lower() != ".shp" or not path.exists():
        return [path]
    namesakes = (other for other in path.parent.iterdir() if other.stem == path.stem)
    return [path, *sorted(it for it in namesakes if it.suffix.lower() in _SHAPEFILE_SIDECARS)]


def cache_folder(name: str) -> Path:
    """A folder for files that can be made again, under `$PLACEWEAVE_CACHE` or the user's cache."""
    from platformdirs import user_cache_path

    folder = Path(os.environ.get("PLACEWEAVE_CACHE") or user_cache_path("placeweave")) / name
    folder.mkdir(parents=True, exist_ok=True)
    return folder
