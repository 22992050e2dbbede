"""A report: headings, prose, tables and plots in one HTML file that asks nothing of the network."""

import math
from base64 import b64encode
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from io import BytesIO
from numbers import Integral, Real
from pathlib import Path
from typing import Any

from jinja2 import Environment, PackageLoader
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from placeweave.files import replacing
from placeweave.reports.style import plot_style

WIDTH_INCHES = 9


@dataclass
class Report:
    """Add blocks in reading order, then `write`. All text is shown as text, never as markup."""

    title: str
    summary: str = ""
    _blocks: list[dict[str, Any]] = field(default_factory=list, init=False)

    def heading(self, text: str) -> None:
        self._add("heading", text=text)

    def prose(self, text: str) -> None:
        self._add("prose", text=text)

    def warning(self, text: str) -> None:
        self._add("warning", text=text)

    def facts(self, values: Mapping[str, object]) -> None:
        """Names and values, such as the settings of a run."""
        self._add("facts", values={name: _cell(value) for name, value in values.items()})

    def table(
        self,
        header: Sequence[str],
        rows: Iterable[Sequence[object]],
        *,
        caption: str = "",
        folded: bool = False,
    ) -> None:
        """Numbers are rounded and set flush right. None and NaN are shown as a dash.

        A `folded` table shows only its caption until it is opened.
        """
        values = [list(row) for row in rows]
        numeric = [any(isinstance(row[i], Real) for row in values) for i in range(len(header))]
        cells = [[_cell(value) for value in row] for row in values]
        self._add(
            "table", header=header, rows=cells, numeric=numeric, caption=caption, folded=folded
        )

    @contextmanager
    def plot(
        self, caption: str, *, rows: int = 1, columns: int = 1, height: float = 3.2
    ) -> Iterator[list[Axes]]:
        """Axes to draw on, row by row. `height` is that of one row, in inches.

        Pass `rasterized=True` to an artist with thousands of marks, to keep the file small.
        """
        picture = BytesIO()
        with plot_style():
            figure = Figure(figsize=(WIDTH_INCHES, height * rows))
            yield list(figure.subplots(rows, columns, squeeze=False).flat)
            figure.savefig(picture, format="svg", metadata={"Date": None, "Creator": None})
        self._add("plot", caption=caption, data=b64encode(picture.getvalue()).decode())

    def html(self) -> str:
        templates = Environment(loader=PackageLoader(__package__, "."), autoescape=True)
        template = templates.get_template("report.html")
        return template.render(title=self.title, summary=self.summary, blocks=self._blocks)

    def write(self, path: Path) -> None:
        with replacing(path) as draft:
            draft.write_text(self.html(), encoding="utf-8")

    def _add(self, kind: str, **content: object) -> None:
        self._blocks.append({"kind": kind, **content})


def _cell(value: object) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, Integral):
        return f"{int(value):,}"
    if not isinstance(value, Real):
        return "–" if value is None else str(value)
    number = float(value)
    if math.isnan(number):
        return "–"
    if abs(number) >= 100:
        return f"{number:,.0f}"
    return f"{number:.1e}" if 0 < abs(number) < 1e-4 else f"{number:.3f}"
