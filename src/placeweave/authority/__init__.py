"""Matching names of persons, organisations and places against an authority."""
