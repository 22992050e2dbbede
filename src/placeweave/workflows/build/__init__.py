"""From a project's sources to a validated release."""

from placeweave.workflows.build.pipeline import build, refresh

__all__ = ["build", "refresh"]
