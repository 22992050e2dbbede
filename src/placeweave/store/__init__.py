"""Releases, stored queries and the SPARQL engine."""
