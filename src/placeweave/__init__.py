"""Placeweave: a linked-data toolkit for urban heritage."""

from lazy_loader import attach_stub

__version__ = "0.1.0"

# The public names are in __init__.pyi. Each is imported when first used, so that starting is quick.
__getattr__, __dir__, __all__ = attach_stub(__name__, __file__)
