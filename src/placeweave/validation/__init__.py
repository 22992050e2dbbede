"""SHACL validation of triple frames: Core as Polars joins, and the rest through pySHACL."""

from placeweave.validation.evaluation import validate, validate_files
from placeweave.validation.report import Cause, Notice, Report
from placeweave.validation.shapes import Shapes

__all__ = ["Cause", "Notice", "Report", "Shapes", "validate", "validate_files"]
