"""Placeweave: a linked-data toolkit for urban heritage."""

__version__ = "0.1.0"
