"""Workflows join the stages, and are the only code that writes into a project."""

from lazy_loader import attach

# `placeweave.scenarios` is looked up here, and a subpackage is no attribute until it is imported.
__getattr__, _, _ = attach(__name__, submodules=["scenarios"])
