"""How a sheet or project was last linked, so that `review` needs no options."""

import json
from pathlib import Path
from typing import Any

from placeweave.files import cache_folder, digest, replacing

_FORMAT = 1


def remember(path: Path, how: dict[str, Any]) -> None:
    with replacing(_file(path)) as draft:
        draft.write_text(json.dumps(how, default=str))


def recall(path: Path) -> dict[str, Any]:
    file = _file(path)
    return json.loads(file.read_bytes()) if file.exists() else {}


def located(authority: str | Path) -> str:
    """An authority as it can be opened from any folder."""
    return str(Path(authority).resolve() if Path(authority).exists() else authority)


def _file(path: Path) -> Path:
    return cache_folder("linked") / f"{digest(_FORMAT, path.resolve())}.json"
