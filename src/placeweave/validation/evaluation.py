"""Taking each shape to its targets, and gathering what fails."""

import pathlib
from collections.abc import Sequence
from concurrent.futures import Executor, ThreadPoolExecutor
from functools import partial

import polars as pl

from placeweave import triples as frames
from placeweave.progress import progress
from placeweave.validation.constraints import COMPONENTS, Check, UncoveredError
from placeweave.validation.graph import Graph, among, nodes, union
from placeweave.validation.paths import Path, themselves
from placeweave.validation.reading import read_graph
from placeweave.validation.report import FINDINGS, Deferred, Notice, Report
from placeweave.validation.shapes import TARGETS, Shapes, sh, short

DEEPEST_SHAPE = 30
# Each thread holds one predicate's triples in memory.
MOST_THREADS = 4

_Outcome = pl.DataFrame | Deferred


def validate(
    triples: pl.LazyFrame, shapes: Shapes, *, ontology: pl.DataFrame | None = None
) -> Report:
    """Check a triple frame against shapes. All its graphs count as one.

    Only the subclass axioms of `ontology` are used, and they count as part of the data.
    """
    axioms = pl.DataFrame(schema=frames.SCHEMA) if ontology is None else ontology
    graph = Graph(triples, set(shapes.texts), axioms)
    outcomes: list[_Outcome] = [FINDINGS.to_frame()]
    notices = []
    targeted = list(shapes.targeted())
    threads = ThreadPoolExecutor(min(pl.thread_pool_size(), MOST_THREADS))
    with threads, progress("Validating", len(targeted)) as advance:
        evaluation = _Evaluation(shapes, graph, threads)
        for shape in targeted:
            focus = evaluation.targets(shape)
            if shapes.all(shape, "target"):
                outcomes.append(Deferred(shape, focus, handled=set()))
            elif focus.is_empty():
                notices.append(_idle(shapes, shape))
            else:
                outcomes += evaluation.outcomes(shape, focus)
            advance(1)

    found = [outcome for outcome in outcomes if isinstance(outcome, pl.DataFrame)]
    if deferred := [outcome for outcome in outcomes if isinstance(outcome, Deferred)]:
        from placeweave.validation import reference

        found.append(reference.findings(graph, shapes, deferred))
    findings = pl.concat(found, how="diagonal").sort("message", "focus", "path", "value")
    return Report(findings, notices + _unused(shapes, targeted), shapes)


def validate_files(
    data: Sequence[pathlib.Path],
    shapes: Sequence[pathlib.Path],
    *,
    ontology: Sequence[pathlib.Path] = (),
) -> Report:
    """Check RDF files, as one graph, against the shapes in other files or in the same ones."""
    loaded = Shapes.load(shapes)
    return validate(read_graph(data).lazy(), loaded, ontology=read_graph(ontology))


class _Evaluation:
    def __init__(self, shapes: Shapes, graph: Graph, threads: Executor) -> None:
        self.shapes = shapes
        self.graph = graph
        self._threads = threads
        self._for_reference = {sh("sparql"), sh("expression"), *shapes.custom_parameters()}

    def targets(self, shape: str) -> pl.Series:
        named = partial(self.shapes.all, shape)
        classes = named("targetClass") + [shape] * self.shapes.is_class(shape)
        parts = [
            *map(self.graph.instances, classes),
            *(self.graph.pairs(p)["focus"].unique() for p in named("targetSubjectsOf")),
            *(self.graph.pairs(p)["value"].unique() for p in named("targetObjectsOf")),
            *(nodes([node]) for node in named("targetNode")),
        ]
        return parts[0] if len(parts) == 1 else union(parts)

    def outcomes(self, shape: str, focus: pl.Series, outer: tuple[str, ...] = ()) -> list[_Outcome]:
        """Frames of findings, none of them empty, and what is left for pySHACL."""
        if not (check := self._check(shape, focus, outer)):
            return []
        parameters = self.shapes.statements.get(shape, {})
        covered = self._for_reference.isdisjoint(parameters)
        outcomes: list[_Outcome] = []
        handled = set()
        for name in (name for name in (*COMPONENTS, "property") if sh(name) in parameters):
            try:
                is_property = name == "property"
                outcomes += (
                    self._properties(check, outer) if is_property else _findings(check, name)
                )
                handled.add(sh(name))
            except UncoveredError:
                covered = False
        return outcomes if covered else [*outcomes, Deferred(shape, focus, handled)]

    def _check(self, shape: str, focus: pl.Series, outer: tuple[str, ...]) -> Check | None:
        if focus.is_empty() or not self.shapes.is_active(shape):
            return None
        if shape in outer or len(outer) > DEEPEST_SHAPE:
            raise UncoveredError
        path = Path.read(self.shapes, node) if (node := self.shapes.one(shape, "path")) else None
        pairs = path.follow(self.graph, focus) if path else themselves(focus)
        failing = partial(self._failing, (*outer, shape))
        return Check(self.shapes, self.graph, shape, path, focus, pairs, failing)

    def _properties(self, check: Check, outer: tuple[str, ...]) -> list[_Outcome]:
        evaluate = partial(self.outcomes, focus=check.values, outer=(*outer, check.shape))
        # Only the outermost shapes share the threads, so that no thread waits for another.
        groups = (map if outer else self._threads.map)(
            evaluate, self.shapes.properties(check.shape)
        )
        outcomes = [outcome for group in groups for outcome in group]
        if not check.path or not outcomes:
            return outcomes
        # A node is reported once for each focus node that leads to it.
        routes = check.pairs.unique().select(focus="value")
        return [o if isinstance(o, Deferred) else o.join(routes, on="focus") for o in outcomes]

    def _failing(self, outer: tuple[str, ...], shape: str, focus: pl.Series) -> pl.Series:
        """The nodes that do not conform to a shape, which Polars must be able to check in full."""
        if not (check := self._check(shape, focus, outer)):
            return nodes([])
        if not self._for_reference.isdisjoint(self.shapes.statements.get(shape, {})):
            raise UncoveredError
        failed = [
            component(check, parameter)[0]
            for name, component in COMPONENTS.items()
            for parameter in self.shapes.all(shape, name)
        ]
        failed += [
            among(check.pairs, "value", check.failing(inner, check.values))
            for inner in self.shapes.properties(shape)
        ]
        return union(frame["focus"] for frame in failed)


def _findings(check: Check, name: str) -> list[_Outcome]:
    shapes, shape, path = check.shapes, check.shape, check.path
    findings: list[_Outcome] = []
    for parameter in shapes.all(shape, name):
        failed, rule = COMPONENTS[name](check, parameter)
        if failed.is_empty():
            continue
        label = shapes.one(shape, "name")
        subject = shapes.texts[label] if label else path.text(short) if path else "The node"
        message = shapes.one(shape, "message")
        constants = {
            "path": path.text() if path else None,
            "value": None,
            "component": sh(f"{name[0].upper()}{name[1:]}ConstraintComponent"),
            "shape": shape,
            "severity": shapes.one(shape, "severity") or sh("Violation"),
            "message": shapes.texts[message] if message else f"{subject} {rule}.",
        }
        columns = (
            key if key in failed.columns else pl.lit(constant, pl.String).alias(key)
            for key, constant in constants.items()
        )
        findings.append(failed.unique().select("focus", *columns))
    return findings


def _idle(shapes: Shapes, shape: str) -> Notice:
    targets = [target for name in TARGETS for target in shapes.all(shape, name)] or [shape]
    name = short(shape) if shape.startswith("<") else "A shape"
    listed = " or ".join(map(short, targets))
    return Notice(shapes.files[shape], f"{name} checks nothing, as the data has no {listed}.")


def _unused(shapes: Shapes, targeted: list[str]) -> list[Notice]:
    """Shapes that no target or other shape leads to, and what is never run."""
    used = {*targeted, *shapes.texts}
    notices = [
        Notice(shapes.files[node], f"{short(node)} checks nothing, as it has no target.")
        for node in shapes.statements
        if node not in used
        and shapes.is_active(node)
        and any(shapes.all(node, name) for name in (*COMPONENTS, "property", "sparql"))
    ]
    return notices + [
        Notice(shapes.files[node], f"The sh:{name} of {short(node)} is not applied.")
        for name in ("rule", "entailment")
        for node in shapes.having(name)
    ]
