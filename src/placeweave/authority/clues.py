"""The kinds of evidence, and what each weighs. `clues.csv` lists them."""

import csv
from collections.abc import Mapping
from dataclasses import dataclass
from importlib.resources import files

Clues = dict[str, float]
"""How much of each kind of evidence there is."""

Weights = Mapping[str, float]


@dataclass(frozen=True)
class Clue:
    field: str
    prior: float
    """The weight before any fitting. A fitted weight keeps its sign."""
    weight: float
    doubt: bool
    """Whether a person has to look, however strong the other evidence is."""
    words: str


TABLE = files(__package__) / "clues.csv"
CLUES = {
    row["clue"]: Clue(
        row["field"], float(row["prior"]), float(row["weight"]), row["doubt"] == "yes", row["words"]
    )
    for row in csv.DictReader(TABLE.read_text("utf-8").splitlines())
}
WEIGHTS: Weights = {name: clue.weight for name, clue in CLUES.items()}


def total(clues: Clues, weights: Weights = WEIGHTS) -> float:
    """The log of the odds that the clues add up to."""
    return sum([weights[name] * amount for name, amount in clues.items()])
