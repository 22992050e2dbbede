"""Facts that follow from the sources by a rule.

Each rule reads the parts made before it, not the users' tables, so it covers existing RDF and a
project's own mappings too.
"""
