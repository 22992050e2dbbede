"""A release in other forms: exports, dumps, and its description for harvesters."""
