"""Predictions and similarity from trained models, by IRI or by name, without PyTorch.

>>> models = Embeddings.open(Path("my-city"))
>>> models.predict(head="Flatiron Building", relation="architect")
>>> models.similarity("Flatiron Building", "Woolworth Building")
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import count
from pathlib import Path
from typing import Self

import numpy as np

from placeweave.embedding.graph import Ids
from placeweave.embedding.layers import COMBINED, MODELS
from placeweave.embedding.trained import TrainedModel
from placeweave.errors import InputError, suggestion
from placeweave.project import PROJECT_FILE
from placeweave.provenance.runs import RECORD, Run, published_runs, read_run, stored_runs
from placeweave.store.releases import Release, Releases
from placeweave.workflows.embed.names import Names, PlainNames, ReleaseNames

STAGE = "embed"
MOST_ANSWERS = 1000


@dataclass(frozen=True)
class Prediction:
    rank: int
    label: str
    score: float
    """The answer's share of the probability, among all candidates."""
    known: bool
    """Whether it was a fact when the model was trained."""
    iri: str


@dataclass(frozen=True)
class Neighbour:
    rank: int
    label: str
    cosine: float
    iri: str


@dataclass(frozen=True)
class Similarity:
    layer: str
    cosine: float | None
    """None where the model has no vector for one of the two."""
    run: str


@dataclass(frozen=True, eq=False)
class Model:
    """One run's model, loaded when first used."""

    run: Run
    layer: str
    stale: bool
    names: Names

    @cached_property
    def trained(self) -> TrainedModel:
        if self.stale:
            self.run.warn_stale("embed train")
        return TrainedModel.load(self.run.folder)

    @cached_property
    def numbers(self) -> dict[str, int]:
        """The row of each entity."""
        return {iri: number for number, iri in enumerate(self.trained.graph.entities)}

    @cached_property
    def kinds(self) -> dict[str, Ids]:
        """The rows of the entities whose most specific class is each of these."""
        return self.names.kinds(self.trained.graph.entities)

    def rows(self, iris: Iterable[str]) -> Ids:
        """The sorted rows of those entities that the model knows."""
        return np.array(sorted({self.numbers[iri] for iri in iris if iri in self.numbers}), int)

    def row(self, iri: str) -> Ids:
        if iri not in self.numbers:
            [label] = self.names.labels([iri])
            raise InputError(
                f'The {self.layer} model has no vector for "{label}": none of its facts name it.'
            )
        return self.rows([iri])

    def questions(self, relation: str, *, heads: bool) -> list[int]:
        """The questions for a relation's heads or tails: one for each layer that has it."""
        graph = self.trained.graph
        numbers = (n for n, other in enumerate(graph.relations) if other.name == relation)
        return [int(graph.head_questions[n]) if heads else 2 * n for n in numbers]


class Embeddings:
    """The newest model of each layer."""

    def __init__(self, runs: Sequence[Run], names: Names, facts_hash: str) -> None:
        self.names = names
        newest = {run.settings.get("layer", COMBINED): run for run in runs}
        self.models = {
            layer: Model(newest[layer], layer, newest[layer].facts_hash != facts_hash, names)
            for layer in MODELS
            if layer in newest
        }

    @classmethod
    def open(cls, folder: str | Path) -> Self:
        """Those of a project's current release, of a run on triples, or of a folder's newest."""
        folder = Path(folder)
        if (folder / PROJECT_FILE).is_file() or not (run := _run_in(folder)):
            return cls.of(ReleaseNames(Releases.of(folder).current()))
        if release := _release_around(run):
            return cls([run], ReleaseNames(release), release.manifest.facts_hash)
        return cls([run], PlainNames(TrainedModel.load(run.folder).graph), run.facts_hash)

    @classmethod
    def of(cls, names: ReleaseNames) -> Self:
        runs = published_runs(names.release.folder, STAGE)
        return cls(runs, names, names.release.manifest.facts_hash)

    def model(self, layer: str | None = None) -> Model:
        """A layer's model. By default the combined one, or else whichever there is."""
        if layer is not None and layer not in MODELS:
            raise InputError(f'There is no layer "{layer}". {suggestion(layer, MODELS)}')
        if (layer := layer or next(reversed(self.models), COMBINED)) not in self.models:
            raise InputError(f"No {layer} model is trained yet. Run: placeweave embed train")
        return self.models[layer]

    def predict(
        self,
        *,
        relation: str,
        head: str | None = None,
        tail: str | None = None,
        layer: str | None = None,
        top: int = 10,
        new: bool = False,
    ) -> list[Prediction]:
        """The likeliest tails for a head, or heads for a tail. `new` leaves known facts out."""
        if (head is None) == (tail is None):
            raise InputError("Give a head or a tail, and the model predicts the other.")
        model = self.model(layer)
        graph = model.trained.graph
        name, inverse = self.names.relation(relation, {r.name for r in graph.relations})
        asked = model.questions(name, heads=(head is None) != inverse)

        def questions_for(iri: str) -> list[int]:
            row = model.numbers.get(iri, -1)
            return [question for question in asked if row in graph.candidates(question ^ 1)]

        given = head if head is not None else str(tail)
        iri = self.names.resolve(given, suits=lambda iri: bool(questions_for(iri)))
        anchor = model.row(iri)
        if not (questions := questions_for(iri)):
            [label], side = self.names.labels([iri]), "tail" if head is None else "head"
            raise InputError(
                f'Nothing of the kind of "{label}" is a {side} of {relation} in the facts.'
            )
        answers = {
            entity: (score, entity in graph.known(question)[anchor[0]])
            for question in questions
            for ranking in model.trained.predict(anchor, question, checked_top(top), new=new)
            for entity, score in ranking
        }
        best = sorted(answers, key=lambda entity: -answers[entity][0])[:top]
        return [
            Prediction(rank, label, *answers[entity], iri)
            for rank, entity, label, iri in self._named(model, best)
        ]

    def nearest(
        self, entity: str, *, layer: str | None = None, top: int = 10, any_kind: bool = False
    ) -> list[Neighbour]:
        """The entities of the same class, or of any, whose vectors have the largest cosine."""
        model = self.model(layer)
        anchor = model.row(self.names.resolve(entity))
        same_kind = (rows for rows in model.kinds.values() if anchor[0] in rows)
        candidates = np.arange(len(model.numbers)) if any_kind else next(same_kind)
        [ranking] = model.trained.vectors.nearest(anchor, candidates, checked_top(top))
        cosines = dict(iter(ranking))
        named = self._named(model, list(cosines))
        return [Neighbour(rank, label, cosines[row], iri) for rank, row, label, iri in named]

    def similarity(self, first: str, second: str, *, layer: str | None = None) -> list[Similarity]:
        """The cosine of two entities' vectors under each model, or under one."""
        default = self.model(layer)
        iris = [self.names.resolve(first), self.names.resolve(second)]
        found = []
        for model in [default] if layer else self.models.values():
            one, other = (model.rows([iri]) for iri in iris)
            cosine = model.trained.vectors.scores(one, 0, other)
            found.append(
                Similarity(model.layer, cosine.item() if cosine.size else None, model.run.iri)
            )
        return found

    def _named(self, model: Model, rows: list[int]) -> Iterator[tuple[int, int, str, str]]:
        iris = [model.trained.graph.entities[row] for row in rows]
        return zip(count(1), rows, self.names.labels(iris), iris)


def _run_in(folder: Path) -> Run | None:
    """The run whose folder this is, or else the newest inside it."""
    if not (folder / RECORD).is_file():
        return next(reversed(stored_runs(folder, STAGE)), None)
    if (run := read_run(folder)).stage != STAGE:
        raise InputError(f"{folder} is a run of {run.stage}. Name one made by: embed train")
    return run


def _release_around(run: Run) -> Release | None:
    """The current release of the project that the run lies in, if the run is that project's."""
    for above in run.folder.resolve().parents:
        if (above / PROJECT_FILE).is_file() and (releases := Releases.of(above)).current_id():
            release = releases.current()
            return release if run.iri.startswith(release.manifest.base) else None
    return None


def checked_top(top: int) -> int:
    if not 1 <= top <= MOST_ANSWERS:
        raise InputError(f"Ask for 1 to {MOST_ANSWERS:,} answers, not {top:,}.")
    return top
