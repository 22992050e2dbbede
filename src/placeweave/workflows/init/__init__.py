"""Starts a project, proposing a kind, columns and a coordinate system for each file."""

from placeweave.workflows.init.starting import ProposedSource, init

__all__ = ["ProposedSource", "init"]
