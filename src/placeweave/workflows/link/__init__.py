"""Linking the names of a sheet, or the persons of a project, to an authority."""
