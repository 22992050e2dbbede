"""The self-contained HTML report, and the plot style, of both model stages."""

from placeweave.reports.report import Report
from placeweave.reports.style import COLOURS, DIVERGING, MUTED, SEQUENTIAL

__all__ = ["COLOURS", "DIVERGING", "MUTED", "SEQUENTIAL", "Report"]
