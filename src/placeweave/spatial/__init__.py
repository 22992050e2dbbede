"""Grids, spatial joins, adjacency, natural breaks and datums."""
