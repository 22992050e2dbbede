"""Workflows join the stages, and are the only code that writes into a project."""
