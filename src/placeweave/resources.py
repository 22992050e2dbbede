"""Where the built-in ontology, shapes, mappings and queries are."""

from pathlib import Path
from typing import Literal

Folder = Literal["ontology", "shapes", "mappings", "sparql"]

_PACKAGE = Path(__file__).parent
# A wheel carries the four folders inside the package; a checkout has them at its top.
_ROOT = _PACKAGE / "rdf" if (_PACKAGE / "rdf").is_dir() else _PACKAGE.parent.parent


def built_in(folder: Folder) -> Path:
    return _ROOT / folder
