"""What validation found: as a frame, grouped by cause, and as SHACL's own report."""

from dataclasses import dataclass, field
from io import BytesIO
from pathlib import Path
from typing import NamedTuple

import polars as pl
import pyoxigraph as ox

from placeweave import triples
from placeweave.files import replacing
from placeweave.validation import paths
from placeweave.validation.shapes import TYPE, Shapes, sh
from placeweave.vocabulary import PREFIXES, XSD

# Each column of a finding, with its property in a SHACL report.
PROPERTIES = {
    "focus": "focusNode",
    "path": "resultPath",
    "value": "value",
    "component": "sourceConstraintComponent",
    "shape": "sourceShape",
    "severity": "resultSeverity",
    "message": "resultMessage",
    "constraint": "sourceConstraint",
}
FINDINGS = pl.Schema(dict.fromkeys(PROPERTIES, pl.String))


class Deferred(NamedTuple):
    """A shape left for pySHACL, less the parameters that have been checked."""

    shape: str
    focus: pl.Series
    handled: set[str]


@dataclass(frozen=True)
class Notice:
    """Something in a shapes file that had no effect."""

    file: Path
    message: str


@dataclass(frozen=True)
class Cause:
    """The findings of one constraint."""

    path: str | None
    component: str
    shape: str
    severity: str
    message: str
    findings: pl.DataFrame = field(repr=False)


@dataclass(frozen=True)
class Report:
    """The outcome of validation.

    In `findings`, `message` is plain text, `path` is in SPARQL's syntax, and the other columns are
    terms in N-Triples syntax. `constraint` is set only by SPARQL constraints.
    """

    findings: pl.DataFrame
    notices: list[Notice]
    shapes: Shapes = field(repr=False)

    @property
    def conforms(self) -> bool:
        """Whether there is no finding of any severity."""
        return self.findings.is_empty()

    @property
    def violations(self) -> int:
        """How many findings are more than a warning or information."""
        return int((~self.findings["severity"].is_in([sh("Warning"), sh("Info")])).sum())

    def causes(self) -> list[Cause]:
        """The findings by constraint, the most frequent first."""
        keys = ("path", "component", "shape", "severity")
        # SPARQL constraints put values into their messages, so those group by the constraint.
        rule = pl.coalesce("constraint", "message").alias("rule")
        causes = [
            Cause(path, component, shape, severity, group["message"][0], group)
            for (path, component, shape, severity, _), group in self.findings.group_by(
                *keys, rule, maintain_order=True
            )
        ]
        return sorted(causes, key=lambda cause: -cause.findings.height)

    def write(self, file: Path) -> None:
        """Save a standard SHACL validation report: Turtle, or what the file's suffix names."""
        lines = BytesIO()
        triples.write(self._triples(), lines)
        quads = ox.parse(lines.getvalue(), ox.RdfFormat.N_TRIPLES, lenient=True)
        prefixes = {name: PREFIXES[name] for name in ("sh", "rdf", "rdfs", "xsd", "pw")}
        with replacing(file) as draft:
            ox.serialize(quads, draft, triples.format_of(file), prefixes=prefixes)

    def _triples(self) -> pl.DataFrame:
        shapes = self.shapes
        involved = self.findings["shape"].unique(maintain_order=True)
        nodes = [node for shape in involved if (node := shapes.one(shape, "path"))]
        given = {shape: shapes.all(shape, "message") for shape in involved}
        messages = pl.DataFrame(
            [(shape, messages) for shape, messages in given.items() if messages],
            {"shape": pl.String, "messages": pl.List(pl.String)},
            orient="row",
        )
        written = pl.concat_list(triples.literal(pl.col("message")))
        results = (
            self.findings.with_row_index()
            .join(messages, on="shape", how="left")
            .with_columns(
                pl.col("path").replace({paths.Path.read(shapes, n).text(): n for n in nodes}),
                s=pl.format("_:result{}", "index"),
                type=pl.lit(sh("ValidationResult")),
                message=pl.when(pl.col("constraint").is_null() & pl.col("messages").is_not_null())
                .then("messages")
                .otherwise(written),
            )
        )
        predicates = {"type": TYPE} | {column: sh(name) for column, name in PROPERTIES.items()}
        details = pl.concat(
            results.select("index", "s", p=pl.lit(predicate), o=pl.concat_list(column)).explode("o")
            for column, predicate in predicates.items()
        )
        head = [
            ("_:report", TYPE, sh("ValidationReport")),
            ("_:report", sh("conforms"), f'"{str(self.conforms).lower()}"^^<{XSD.boolean}>'),
        ]
        return pl.concat(
            [
                pl.DataFrame(head, triples.SCHEMA, orient="row"),
                results.sort("index").select(s=pl.lit("_:report"), p=pl.lit(sh("result")), o="s"),
                details.drop_nulls().sort("index", maintain_order=True).drop("index"),
                pl.DataFrame(self._descriptions([*involved, *nodes]), triples.SCHEMA, orient="row"),
            ]
        )

    def _descriptions(self, nodes: list[str]) -> list[tuple[str, str, str]]:
        """The triples of blank shapes and paths, which mean nothing without them."""
        blank = list(dict.fromkeys(node for node in nodes if node.startswith("_")))
        seen, rows = set(blank), []
        for node in blank:
            for predicate, values in self.shapes.statements.get(node, {}).items():
                rows += [(node, predicate, value) for value in values]
                blank += [value for value in values if value.startswith("_") and value not in seen]
                seen.update(values)
        return rows
