"""The classes that a release uses, shelved by the ontology's layers."""

from dataclasses import dataclass

from placeweave.vocabulary import PW
from placeweave.web.pages.catalogue import Catalogue, Link

_MOST_CLASSES = 500
_LAYERS = {
    PW.HistoricalLayer: "The historical city",
    PW.ContemporaryLayer: "The city today",
    PW.SpatialLayer: "Regions",
}
_PLURALS = {"Person": "People", "Category": "Categories"}
_OTHER = "Other records"
_BROADER = "Broader and aligned classes"


@dataclass(frozen=True)
class Holding:
    kind: Link
    count: int
    definition: str | None

    @property
    def counted(self) -> str:
        """The class's name after its count. Only our own English labels are known to be nouns."""
        label = self.kind.label
        if self.count == 1 or not (self.kind.iri.startswith(PW.iri) and label.isascii()):
            return label
        noun, of, rest = label.partition(" of ")
        return f"{_PLURALS.get(noun, f'{noun}s')}{of}{rest}"


@dataclass(frozen=True)
class Shelf:
    title: str
    holdings: list[Holding]
    """Largest first."""
    prominent: bool


def shelves(catalogue: Catalogue) -> list[Shelf]:
    counts = catalogue.site.release.manifest.classes
    largest = sorted(counts, key=lambda kind: (-counts[kind], kind))[:_MOST_CLASSES]
    catalogue.named(largest)
    shelved: dict[str, list[Holding]] = {name: [] for name in (*_LAYERS.values(), _OTHER, _BROADER)}
    for kind in largest:
        term = catalogue.ontology.terms.get(kind)
        title = _LAYERS[term.layer] if term and term.layer in _LAYERS else _OTHER
        holding = Holding(catalogue.term(kind), counts[kind], catalogue.definition(kind))
        shelved[title if kind in catalogue.entities.kinds else _BROADER].append(holding)
    layered = any(shelved[title] for title in _LAYERS.values())
    return [
        Shelf(title, holdings, prominent=title in _LAYERS.values())
        if layered or title == _BROADER
        else Shelf("Classes", holdings, prominent=True)
        for title, holdings in shelved.items()
        if holdings
    ]
